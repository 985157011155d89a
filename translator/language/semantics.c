/* The one table of the macros, options, pragmas and attributes that change a program's meaning.
 *
 * Where the compiler announces a setting in a predefined macro, the macro is read. The options are
 * those that the compiler's driver hands to the compiler proper, so aliases, wrappers, specs and
 * configuration files are already resolved.
 *
 * The other options of GCC and Clang need no row, for one of these reasons:
 * - They only permit something (-fassociative-math, -ffinite-math-only, -fno-signed-zeros, -mrecip,
 *   -fmerge-all-constants, -fstrict-flex-arrays), and device code does without it.
 * - They forbid what device code never does: -fzero-init-padding-bits.
 * - The preprocessor has dealt with them: -finput-charset, -trigraphs, -fdollars-in-identifiers.
 * - They watch the program and leave its results alone: -fsanitize, --coverage, -pg.
 * - They admit syntax that Clang rejects, so a kernel that uses it is refused: -fgnu-tm,
 *   -fcond-mismatch.
 * - They concern the floating-point environment, which the runtime watches: -frounding-math.
 *
 * Clang's own parser applies the attributes and pragmas that both compilers have (packed, aligned,
 * mode, ms_struct, transparent_union, pack, weak, alias), and the front end reads them in its tree.
 */
#include "semantics.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
  MACRO = 1,     /* "NAME VALUE" */
  OPTION = 2,    /* also in GCC's `optimize` attribute and pragma */
  NEGATABLE = 4, /* -fno-... and -mno-... give the opposite value */
  PRAGMA = 8,    /* its words, without punctuation */
  ATTRIBUTE = 16,
  TARGET = 32, /* an argument of the `target` attribute or pragma */
  SWITCH = OPTION | NEGATABLE
};
enum { GCC = 1, CLANG = 2, BOTH = GCC | CLANG };

#define SET(member, value) offsetof(struct semantics, member), value
#define TO_PARSER 0, 0 /* no row sets the first member */

/* Every row that fits applies. A row's patterns are a shell's, with `|` between them. */
static const struct rule {
  unsigned form, compilers;
  const char *patterns;
  size_t member;
  int value;
} rules[] = {
    /* The dialect. frontend/parse/dialect.cpp sets up the parser. */
    {MACRO, BOTH, "__STRICT_ANSI__ *", SET(strict, 1)},
    {MACRO, BOTH, "__GNUC_GNU_INLINE__ *", SET(gnu_inline, 1)},
    {SWITCH, BOTH, "-fasm|-fgnu-keywords", SET(no_gnu_keywords, 0)},
    {SWITCH, BOTH, "-fms-extensions", SET(ms_extensions, 1)},
    {OPTION, GCC, "-fplan9-extensions", SET(ms_extensions, 1)},
    {SWITCH, GCC, "-fsingle-precision-constant", SET(single_constants, 1)},
    {OPTION, CLANG,
     "-fms-compatibility*|-fdeclspec|-fblocks|-fenable-matrix|-ffixed-point|-fpascal-strings|"
     "-fraw-string-literals|-frandomize-layout-seed=*|-fno-bitfield-type-align|-fapple-pragma-pack|"
     "-fxl-pragma-pack|-ffp-eval-method=*",
     TO_PARSER},
    {PRAGMA, GCC, "STDC FLOAT_CONST_DECIMAL64 ON", SET(own_values, 1)},
    {PRAGMA, GCC, "STDC FLOAT_CONST_DECIMAL64 OFF|STDC FLOAT_CONST_DECIMAL64 DEFAULT",
     SET(own_values, 0)},

    /* Types and their layout, which the parser computes and the device code copies. */
    {MACRO, BOTH, "__CHAR_UNSIGNED__ *", SET(unsigned_char, 1)},
    {MACRO, BOTH, "__SIZEOF_WCHAR_T__ 2", SET(short_wchar, 1)},
    {MACRO, BOTH, "__SIZEOF_LONG_DOUBLE__ 8", SET(long_double_bytes, 8)},
    {SWITCH, BOTH, "-fshort-enums", SET(short_enums, 1)},
    {SWITCH, GCC, "-funsigned-bitfields", SET(unsigned_bitfields, 1)},
    {SWITCH, GCC, "-fsigned-bitfields", SET(unsigned_bitfields, 0)},
    {SWITCH, BOTH, "-mms-bitfields", SET(ms_bitfields, 1)},

    /* What Clang cannot express. clang/semantics.cpp refuses it in device code. */
    {PRAGMA | ATTRIBUTE, GCC, "scalar_storage_order big*", SET(reversed, 1)},
    {PRAGMA | ATTRIBUTE, GCC, "scalar_storage_order little-endian|scalar_storage_order default",
     SET(reversed, 0)},
    {ATTRIBUTE, GCC, "gcc_struct", SET(own_layout, 1)},
    {ATTRIBUTE, GCC, "hardbool*", SET(own_values, 1)},
    {MACRO, GCC, "__FLT_EVAL_METHOD__ 1", SET(evaluation, EVALUATE_IN_DOUBLE)},
    {MACRO, GCC, "__FLT_EVAL_METHOD__ 2|__FLT_EVAL_METHOD__ -1",
     SET(evaluation, EVALUATE_IN_LONG_DOUBLE)},
    {TARGET, GCC, "fpmath=*387*|fpmath=both", SET(evaluation, EVALUATE_IN_LONG_DOUBLE)},
    {TARGET, GCC, "fpmath=sse", SET(evaluation, EVALUATE_AS_WRITTEN)},

    /* These would change what generated code shares with the runtime. See semantics_problem. */
    {MACRO, BOTH, "__SIZEOF_POINTER__ 4", SET(short_pointers, 1)},
    {SWITCH, BOTH, "-fpack-struct*", SET(pack_struct, 1)},
    {OPTION, GCC, "-fsso-struct=big-endian", SET(reversed, 1)},
    {OPTION, GCC, "-fsso-struct=little-endian|-fsso-struct=native", SET(reversed, 0)},
    {OPTION, GCC, "-mabi=ms", SET(ms_calls, 1)},
    {OPTION, GCC, "-mabi=sysv", SET(ms_calls, 0)},

    /* Integers and pointers, for which device code calls kpar/device/arithmetic.cuh. In GCC the
     * last of -fwrapv and -ftrapv holds, and in Clang -ftrapv does. */
    {SWITCH, BOTH, "-fwrapv", SET(wraps, 1)},
    {SWITCH, BOTH, "-ftrapv", SET(traps, 1)},
    {OPTION, GCC, "-fwrapv|-fno-strict-overflow", SET(traps, 0)},
    {OPTION, GCC, "-ftrapv", SET(wraps, 0)},
    {SWITCH, GCC, "-fstrict-overflow", SET(wraps, 0)},
    {SWITCH, GCC, "-fstrict-overflow", SET(pointers_wrap, 0)},
    {SWITCH, BOTH, "-fwrapv-pointer", SET(pointers_wrap, 1)},
    {OPTION, CLANG, "-fwrapv", SET(pointers_wrap, 1)},
    {SWITCH, CLANG, "-fstrict-float-cast-overflow", SET(saturates, 0)},
    {OPTION, BOTH, "-ftrivial-auto-var-init=*|-fhardened", SET(zeroes_locals, 1)},
    {OPTION, BOTH, "-ftrivial-auto-var-init=[pu]*", SET(zeroes_locals, 0)},
    /* `copy` takes another function's attributes, so assume those that are safe for any. */
    {ATTRIBUTE, GCC, "copy*", SET(wraps, 1)},
    {ATTRIBUTE, GCC, "copy*", SET(contraction, CONTRACT_LIMITED)},

    /* Whether an object may be used under any type. See aliases_anything. */
    {SWITCH, GCC, "-fstrict-aliasing", SET(ignores_types, 0)},
    {OPTION, CLANG, "-relaxed-aliasing", SET(ignores_types, 1)},

    /* Contraction. See may_contract. Clang's pragmas end with their block, but are taken to last,
     * which is safe since contraction is never required. GCC ignores them. */
    {MACRO, BOTH, "__FAST_MATH__ *", SET(fast_math, 1)},
    {OPTION, GCC, "-fno-fast-math|-fno-unsafe-math-optimizations", SET(fast_math, 0)},
    {MACRO, BOTH, "__FINITE_MATH_ONLY__ 1", SET(finite_math, 1)},
    {ATTRIBUTE, GCC, "optimize*", SET(finite_math, 0)},
    {MACRO, GCC, "__FP_FAST_FMA *", SET(has_fma, 1)},
    {TARGET, GCC, "no-fma*|no-avx|no-sse*|no-ssse3|no-xsave|arch=*", SET(has_fma, 0)},
    {OPTION, GCC, "-O*", SET(optimises, 1)},
    {OPTION, GCC, "-O|-O[01g]|-fno-expensive-optimizations", SET(optimises, 0)},
    {SWITCH, GCC, "-ffloat-store", SET(stores_floats, 1)},
    {OPTION, BOTH, "-ffp-contract=off|-ffp-contract=on|-mno-fused-madd",
     SET(contraction, CONTRACT_LIMITED)},
    {OPTION, BOTH, "-ffp-contract=fast*", SET(contraction, CONTRACT_ANYWHERE)},
    {PRAGMA, CLANG,
     "STDC FP_CONTRACT O*|clang fp *contract o*|float_control precise*|float_control except*|"
     "STDC FENV_ACCESS ON",
     SET(contraction, CONTRACT_LIMITED)},

    /* Complex multiplication and division. CX_LIMITED_RANGE ON only permits. */
    {SWITCH, GCC, "-fcx-limited-range", SET(complex_range, COMPLEX_LIMITED)},
    {SWITCH, GCC, "-fcx-fortran-rules", SET(complex_range, COMPLEX_SCALED)},
    {OPTION, BOTH, "-complex-range=basic|-complex-range=limited|-fcx-method=limited-range",
     SET(complex_range, COMPLEX_LIMITED)},
    {OPTION, BOTH,
     "-complex-range=improved|-complex-range=promoted|-complex-range=fortran|"
     "-fcx-method=fortran",
     SET(complex_range, COMPLEX_SCALED)},
    {OPTION, BOTH, "-complex-range=full|-fcx-method=stdc", SET(complex_range, COMPLEX_FULL)},
    {PRAGMA, CLANG, "STDC CX_LIMITED_RANGE OFF", SET(complex_range, COMPLEX_FULL)},

    /* Whether the dynamic linker may replace a function. Clang inlines it unless it is told. */
    {MACRO, BOTH, "__PIC__ *", SET(shared_code, 1)},
    {MACRO, BOTH, "__PIE__ *", SET(shared_code, 0)},
    {MACRO, GCC, "__PIC__ *", SET(interposes, 1)},
    {SWITCH, BOTH, "-fsemantic-interposition", SET(interposes, 1)},
    {OPTION, BOTH, "-fvisibility=*", TO_PARSER},

    /* Where static variables go. */
    {SWITCH, BOTH, "-flto|-flto=*", SET(links_whole, 1)},
    {SWITCH, BOTH, "-fcommon", SET(has_commons, 1)},
    {OPTION, BOTH, "-fsanitize=*address*", SET(has_red_zones, 1)},
    {OPTION, BOTH, "-mcmodel=medium|-mcmodel=large", SET(has_far_data, 1)},
};

/* GCC ignores these. */
static const char *const pragmas_of_clang =
    "clang *|ms_struct *|options *|align *|float_control *|STDC FENV_ROUND *";

static bool matches(const char *patterns, const char *text) {
  for (;;) {
    char pattern[80] = {0};
    size_t length = strcspn(patterns, "|");
    memcpy(pattern, patterns, length < sizeof pattern ? length : sizeof pattern - 1);
    if (fnmatch(pattern, text, 0) == 0) return true;
    if (!patterns[length]) return false;
    patterns += length + 1;
  }
}

/* "-fwrapv" for "-fno-wrapv". Null if the option is not negative. */
static const char *positive_form(const char *option) {
  return matches("-[fm]no-*", option) ? format("%.2s%s", option, option + strlen("-fno-")) : NULL;
}

static void apply(struct semantics *semantics, unsigned form, const char *text) {
  const char *positive = form == OPTION ? positive_form(text) : NULL;
  for (const struct rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++) {
    if (!(rule->form & form) || !(rule->compilers & (semantics->clang ? CLANG : GCC))) continue;
    bool negated = positive && (rule->form & NEGATABLE) && matches(rule->patterns, positive);
    if (!negated && !matches(rule->patterns, text)) continue;
    if (rule->member)
      *(int *)((char *)semantics + rule->member) = negated ? !rule->value : rule->value;
    else
      *APPEND(semantics->clang_options) = text;
  }
}

/* The words of a pragma or an attribute, with one space for each run of punctuation. */
static const char *plain_words(const char *text) {
  static const char punctuation[] = " \t\r(),\"";
  struct text words = {0};
  while (*(text += strspn(text, punctuation))) {
    int length = (int)strcspn(text, punctuation);
    text_add(&words, "%s%.*s", words.length ? " " : "", length, text);
    text += length;
  }
  return text_string(&words);
}

/* An argument of `optimize` is a level or an option, whose "-" or "-f" may be left out. */
static const char *optimize_option(const char *word) {
  if (*word == '-') return word;
  return format("-%s%s", *word == 'O' ? "" : matches("[0-9]*|s", word) ? "O" : "f", word);
}

/* `words` are plain, and begin with the name of the pragma or attribute. */
static void apply_words(struct semantics *semantics, unsigned form, const char *words) {
  const char *options = after_words(words, "optimize"), *targets = after_words(words, "target");
  if (!options && !targets) apply(semantics, form, words);
  if (semantics->clang) return;
  for (const char *at = options ? options : targets; at && *at; at += *at == ' ') {
    const char *word = copy_string(at, strcspn(at, " "));
    apply(semantics, options ? OPTION : TARGET, options ? optimize_option(word) : word);
    at += strlen(word);
  }
}

void semantics_add_attribute(struct semantics *semantics, const char *words) {
  apply_words(semantics, ATTRIBUTE, plain_words(words));
}

bool is_pragma_of_clang_alone(const struct semantics *semantics, const char *pragma) {
  return !semantics->clang && matches(pragmas_of_clang, plain_words(pragma));
}

static void read_macro(struct semantics *semantics, const char *definition) {
  const char *value;
  if ((value = after_words(definition, "__STDC_VERSION__")) != NULL)
    semantics->standard = strtol(value, NULL, 10);
  if ((value = after_words(definition, semantics->clang ? "__clang_major__" : "__GNUC__")) != NULL)
    semantics->version = strtol(value, NULL, 10);
  apply(semantics, MACRO, definition);
}

/* The predefined macros come first, from a file whose name depends on the user's language. */
static void read_macros(struct semantics *semantics, const struct source *source) {
  const char *built_in = NULL;
  EACH (line, source->lines) {
    if (line->kind != LINE_MACRO) continue;
    if (!built_in) built_in = line->file;
    if (strcmp(line->file, built_in) != 0) return;
    const char *text =
        copy_string(source->text + line->range.begin, line->range.end - line->range.begin);
    const char *definition = after_words(text, "#define");
    if (definition) read_macro(semantics, definition);
  }
}

/* Null for the encoding that the parser uses anyway. */
static const char *other_charset(const char *option, const char *const *usual) {
  const char *name = strchr(option, '=') + 1;
  for (; *usual; usual++)
    if (strcasecmp(name, *usual) == 0) return NULL;
  return name;
}

static void read_option(struct semantics *semantics, const char *option) {
  static const char *const narrow[] = {"UTF-8", "UTF8", NULL};
  static const char *const wide[] = {"UTF-32LE", "UCS-4LE", NULL};
  static const char *const short_wide[] = {"UTF-16LE", "UCS-2LE", NULL};
  if (matches("-fexec-charset=*", option)) semantics->charset = other_charset(option, narrow);
  if (matches("-fwide-exec-charset=*", option))
    semantics->wide_charset = other_charset(option, semantics->short_wchar ? short_wide : wide);
  apply(semantics, OPTION, option);
}

struct semantics semantics_read(const struct source *source, bool clang, const char *const *options,
                                size_t count) {
  struct semantics semantics = {.clang = clang};
  read_macros(&semantics, source);
  semantics.no_gnu_keywords = semantics.strict;
  for (size_t i = 0; i < count; i++) read_option(&semantics, options[i]);
  return semantics;
}

const char *semantics_problem(const struct semantics *semantics) {
  const char *option = semantics->short_pointers ? "-m32 or -mx32; build it for 64 bits"
                       : semantics->pack_struct  ? "-fpack-struct; use '#pragma pack' instead"
                       : semantics->reversed
                           ? "-fsso-struct; use the attribute scalar_storage_order instead"
                       : semantics->ms_calls ? "-mabi=ms; use the attribute ms_abi instead"
                                             : NULL;
  return option ? format("a file with kpar directives shares structs and calls with the runtime, "
                         "so it cannot be compiled with %s",
                         option)
                : NULL;
}

/* nvcc fuses across statements or not at all. So it may only if the user has allowed that much, or
 * if GCC does the same unasked: outside the ISO modes, from -O2 on, and if its target can. */
bool may_contract(const struct semantics *semantics) {
  if (semantics->stores_floats) return false;
  if (semantics->contraction != CONTRACT_UNASKED)
    return semantics->contraction == CONTRACT_ANYWHERE;
  return semantics->fast_math || (!semantics->strict && semantics->optimises && semantics->has_fma);
}

bool infers_auto(const struct semantics *semantics) {
  const long c17 = 201710;
  return semantics->standard > c17 && semantics->version >= (semantics->clang ? 18 : 13);
}

/* GCC saves and restores only the settings that options give. */
static struct semantics restored(struct semantics saved, const struct semantics *now) {
  saved.reversed = now->reversed;
  saved.own_values = now->own_values;
  return saved;
}

semantics_timeline semantics_by_offset(const struct source *source, struct semantics start) {
  semantics_timeline timeline = {0};
  LIST(struct semantics) stack = {0};
  struct semantics now = start;
  *APPEND(timeline) = (struct semantics_change){0, start};
  EACH (line, source->lines) {
    if (line->kind != LINE_OTHER || !line->words) continue;
    const char *words = plain_words(line->words), *of_gcc = after_words(words, "GCC");
    if (!of_gcc)
      apply(&now, PRAGMA, words);
    else if (after_words(of_gcc, "push_options"))
      *APPEND(stack) = now;
    else if (after_words(of_gcc, "pop_options") && stack.count && !start.clang)
      now = restored(stack.items[--stack.count], &now);
    else if (after_words(of_gcc, "reset_options") && !start.clang)
      now = restored(start, &now);
    else
      apply_words(&now, PRAGMA, of_gcc);
    *APPEND(timeline) = (struct semantics_change){line->range.begin, now};
  }
  return timeline;
}

const struct semantics *semantics_at(const semantics_timeline *timeline, size_t offset) {
  size_t low = 0, high = timeline->count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (timeline->items[middle].offset <= offset)
      low = middle;
    else
      high = middle;
  }
  return &timeline->items[low].semantics;
}
