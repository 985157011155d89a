/* What each argument of a cc command line is, and which steps of a build need it. */
#include "classify.h"

#include "files.h"

#include <string.h>

enum {
  ALONE = 1,    /* -c */
  JOINED = 2,   /* -O2; the value may be empty */
  SEPARATE = 4, /* -Xlinker word */
  EITHER = JOINED | SEPARATE,
  LONG = SEPARATE | 8 /* --sysroot folder, --sysroot=folder */
};

enum {
  NO_STEP = 0,
  PREPROCESSING = TO_PLAIN | TO_PREPROCESSOR,
  COMPILING = TO_PLAIN | TO_GENERATED,
  HOST = PREPROCESSING | COMPILING
};

/* A row holds names that are treated alike, each followed by a space. The longest name that fits a
 * word wins. An option that is not here goes to every run of the host compiler. */
static const struct Option {
  const char *names;
  unsigned form, steps;
  Role role;
} options[] = {
    {"-o ", EITHER, NO_STEP, ROLE_OUTPUT},
    {"--output ", LONG, NO_STEP, ROLE_OUTPUT},
    {"-x ", EITHER, NO_STEP, ROLE_LANGUAGE},
    {"--language ", LONG, NO_STEP, ROLE_LANGUAGE},
    {"-c -S -fsyntax-only --compile --assemble ", ALONE, NO_STEP, ROLE_STOP},
    {"-E -M -MM -### --preprocess --dependencies --user-dependencies --version --target-help "
     "--analyze -emit-ast -dumpversion -dumpfullversion -dumpmachine -dumpspecs -cc1 -cc1as ",
     ALONE, HOST, ROLE_PASS_THROUGH},
    {"--help -print- --print- ", JOINED, HOST, ROLE_PASS_THROUGH},

    {"-MD -MMD ", ALONE, PREPROCESSING, ROLE_DEPENDENCIES},
    {"-MF ", EITHER, PREPROCESSING, ROLE_DEPENDENCY_FILE},
    {"-MT -MQ ", EITHER, PREPROCESSING, ROLE_DEPENDENCY_TARGET},
    {"-MJ ", EITHER, TO_PLAIN, ROLE_NONE},
    {"-D ", EITHER, PREPROCESSING, ROLE_DEFINE},
    {"--define-macro ", LONG, PREPROCESSING, ROLE_DEFINE},
    {"-Wp,-D -Wp,-U ", JOINED, PREPROCESSING, ROLE_DEFINE},
    {"-include ", EITHER, PREPROCESSING, ROLE_FORCED_HEADER},
    {"-I -iquote ", EITHER, PREPROCESSING, ROLE_HEADER_FOLDER},
    {"--include-directory ", LONG, PREPROCESSING, ROLE_HEADER_FOLDER},
    {"-isystem -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -isystem-after "
     "-iwithsysroot ",
     EITHER, PREPROCESSING, ROLE_SYSTEM_FOLDER},
    {"--include-directory-after --include-prefix --include-with-prefix ", LONG, PREPROCESSING,
     ROLE_SYSTEM_FOLDER},
    {"--sysroot ", LONG, HOST, ROLE_SYSTEM_FOLDER},
    {"-U -A -imacros -imultilib -imultiarch -cxx-isystem -ivfsoverlay ", EITHER, PREPROCESSING,
     ROLE_NONE},
    {"--undefine-macro --include --imacros --assert ", LONG, PREPROCESSING, ROLE_NONE},
    {"-MP -MG -H -undef -nostdinc -trigraphs -traditional-cpp ", ALONE, PREPROCESSING, ROLE_NONE},
    {"-Wp, -finput-charset= ", JOINED, PREPROCESSING, ROLE_OPAQUE},
    {"-Xpreprocessor -include-pch ", SEPARATE, PREPROCESSING, ROLE_OPAQUE},
    {"-Winvalid-pch --write-dependencies --write-user-dependencies ", ALONE, PREPROCESSING,
     ROLE_OPAQUE},
    {"-Xclang ", SEPARATE, HOST, ROLE_OPAQUE},
    /* These change the form of preprocessed text. */
    {"-P -C -CC -dD -dM -dN -dI -dU -fdirectives-only -fpch-preprocess -fdebug-cpp "
     "-frewrite-includes -fuse-line-directives ",
     ALONE, TO_PLAIN, ROLE_NONE},

    {"--std ", LONG, HOST, ROLE_NONE},
    {"-fopenmp -fno-openmp ", ALONE, HOST, ROLE_OPENMP},
    {"-fopenmp= ", JOINED, HOST, ROLE_OPENMP},
    {"-fopenmp-simd -fno-openmp-simd ", ALONE, HOST, ROLE_OPENMP_SIMD},
    {"-g -g0 -g1 -g2 -g3 -gline-tables-only ", ALONE, HOST, ROLE_DEBUG},
    {"-ggdb -gdwarf ", JOINED, HOST, ROLE_DEBUG},
    {"--coverage -coverage -ftest-coverage -fbranch-probabilities -fstack-usage ", ALONE, HOST,
     ROLE_SIDE_FILES},
    {"-fprofile-arcs -fprofile-generate -fprofile-use -fdump- -fcallgraph-info "
     "-fsave-optimization-record ",
     JOINED, HOST, ROLE_SIDE_FILES},
    {"-gsplit-dwarf -save-temps --save-temps -ftime-trace ", JOINED, COMPILING, ROLE_SIDE_FILES},
    {"-Wa, ", JOINED, COMPILING, ROLE_NONE},
    {"-Xassembler -mllvm -aux-info -dumpbase -dumpbase-ext -dumpdir --serialize-diagnostics "
     "-serialize-diagnostics ",
     SEPARATE, COMPILING, ROLE_NONE},
    {"-v -emit-llvm ", ALONE, COMPILING, ROLE_NONE},
    {"-B ", EITHER, HOST, ROLE_NONE},
    {"-target -arch -wrapper -gcc-toolchain -Xanalyzer ", SEPARATE, HOST, ROLE_NONE},
    {"--param -specs --specs --config -resource-dir --prefix ", LONG, HOST, ROLE_NONE},

    {"-l ", EITHER, NO_STEP, ROLE_LIBRARY},
    {"-L ", EITHER, NO_STEP, ROLE_LIBRARY_FOLDER},
    {"--library-directory ", LONG, NO_STEP, ROLE_LIBRARY_FOLDER},
    {"-Wl, ", JOINED, NO_STEP, ROLE_LINKER_LIST},
    {"-Xlinker ", SEPARATE, NO_STEP, ROLE_LINKER_WORD},
    {"--for-linker ", LONG, NO_STEP, ROLE_LINKER_WORD},
    {"-static --static -static-pie ", ALONE, NO_STEP, ROLE_STATIC},
    {"-r ", ALONE, NO_STEP, ROLE_PARTIAL_LINK},
    {"-T -z ", EITHER, NO_STEP, ROLE_NONE},
    {"-u -e -rpath -Ttext -Tdata -Tbss ", SEPARATE, NO_STEP, ROLE_NONE},
    {"--entry --force-link --rtlib ", LONG, NO_STEP, ROLE_NONE},
    {"-s -shared --shared -pie -no-pie -nopie -rdynamic -symbolic -nostdlib -nostartfiles "
     "-nodefaultlibs -nolibc ",
     ALONE, NO_STEP, ROLE_NONE},
    {"-static- -shared- -fuse-ld= --ld-path= -rtlib= -unwindlib= --unwindlib= ", JOINED, NO_STEP,
     ROLE_NONE},
};

/* Any other -x is INPUT_OTHER, and any other suffix is for the linker. */
static const struct {
  InputKind kind;
  const char *languages, *suffixes;
} input_kinds[] = {
    {INPUT_C, "c ", ".c "},
    {INPUT_PREPROCESSED_C, "cpp-output ", ".i "},
    {INPUT_HEADER, "c-header c++-header ", ".h .H .hh .hp .hpp .hxx .h++ .HPP .tcc "},
    {INPUT_OTHER_WITH_MACROS, "c++ assembler-with-cpp objective-c objective-c++ ",
     ".cc .cp .cpp .cxx .c++ .C .CPP .S .sx .m .mm .M "},
    {INPUT_OTHER, "", ".s .ii .ll .f .for .f90 .f95 .f03 .f08 .F .F90 .F95 .F03 .F08 "},
};

static bool is_listed(const char *list, const char *word) {
  for (const char *name = list; *name; name = strchr(name, ' ') + 1) {
    size_t length = strcspn(name, " ");
    if (strncmp(name, word, length) == 0 && !word[length]) return true;
  }
  return false;
}

static InputKind kind_of(const char *path, const char *language) {
  for (size_t i = 0; i < COUNT(input_kinds); i++)
    if (language ? is_listed(input_kinds[i].languages, language)
                 : is_listed(input_kinds[i].suffixes, suffix_of(path)))
      return input_kinds[i].kind;
  return language ? INPUT_OTHER : INPUT_LINKER;
}

bool has_input_suffix(const char *path) {
  return kind_of(path, NULL) != INPUT_LINKER || strstr(base_name(path), ".so.") ||
         is_listed(".o .obj .lo .os .a .so .bc .ld .lds ", suffix_of(path));
}

static bool fits(unsigned form, const char *rest) {
  return !*rest || (form & JOINED) || (form == LONG && *rest == '=');
}

/* Null if no row fits. Otherwise `rest` is what follows the name. */
static const struct Option *find_row(const char *word, const char **rest) {
  const struct Option *best = NULL;
  *rest = word;
  for (const struct Option *row = options; row < options + COUNT(options); row++)
    for (const char *name = row->names; *name; name = strchr(name, ' ') + 1) {
      size_t length = strcspn(name, " ");
      if (strncmp(name, word, length) != 0 || !fits(row->form, word + length)) continue;
      if (word + length > *rest) best = row, *rest = word + length;
    }
  return best;
}

bool takes_next_word(const char *word) {
  const char *rest;
  const struct Option *row = word[0] == '-' ? find_row(word, &rest) : NULL;
  return row && (row->form & SEPARATE) && !*rest;
}

/* `next` is null at the end of the line, where the host compiler reports a missing value. */
static Argument classify_option(const char *word, const char *next) {
  const char *rest;
  const struct Option *row = find_row(word, &rest);
  if (!row) return (Argument){.word = word, .value = "", .steps = HOST};
  Argument option = {.word = word, .value = rest, .steps = row->steps, .role = row->role};
  if (*rest || !(row->form & SEPARATE))
    option.value += row->form == LONG;
  else if (next)
    option.value = option.next = next;
  else
    option.role = ROLE_PASS_THROUGH;
  return option;
}

Arguments classify(Words words) {
  Arguments arguments = {allocate(words.count * sizeof(Argument)), 0};
  const char *language = NULL;
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    Argument *argument = &arguments.items[arguments.count++];
    if (word[0] != '-' || !word[1]) {
      *argument = (Argument){.word = word, .role = ROLE_INPUT, .language = language};
      argument->kind = kind_of(word, language);
      continue;
    }
    *argument = classify_option(word, words.items[i + 1]);
    if (argument->next) i++;
    if (argument->role == ROLE_LANGUAGE)
      language = equal(argument->value, "none") ? NULL : argument->value;
  }
  return arguments;
}
