/* The classified arguments of a cc command line, and the questions that kparcc asks of them. */
#ifndef KPARCC_ARGUMENTS_H
#define KPARCC_ARGUMENTS_H

#include "base.h"

/* The link takes every option. These are the steps before it. */
enum {
  TO_PLAIN = 1,        /* the compilation of a source as it stands */
  TO_PREPROCESSOR = 2, /* the preprocessing that feeds the translator */
  TO_GENERATED = 4     /* the compilation of the translated text */
};

/* What kparcc itself learns from an argument. */
typedef enum {
  ROLE_NONE,
  ROLE_INPUT,
  ROLE_OUTPUT,
  ROLE_LANGUAGE,
  ROLE_STOP,         /* -c, -S, -fsyntax-only */
  ROLE_PASS_THROUGH, /* the command makes no code, or is malformed */
  ROLE_DEPENDENCIES,
  ROLE_DEPENDENCY_FILE,
  ROLE_DEPENDENCY_TARGET,
  ROLE_DEFINE,
  ROLE_FORCED_HEADER,
  ROLE_HEADER_FOLDER,
  ROLE_SYSTEM_FOLDER,
  ROLE_OPAQUE,     /* a dependency file may not tell what such a compilation read */
  ROLE_SIDE_FILES, /* the compiler names further files after the output */
  ROLE_OPENMP,
  ROLE_OPENMP_SIMD,
  ROLE_DEBUG,
  ROLE_LIBRARY,
  ROLE_LIBRARY_FOLDER,
  ROLE_LINKER_LIST, /* -Wl, */
  ROLE_LINKER_WORD, /* -Xlinker */
  ROLE_STATIC,
  ROLE_PARTIAL_LINK
} Role;

typedef enum {
  INPUT_LINKER,
  INPUT_HEADER,
  INPUT_C,
  INPUT_PREPROCESSED_C,
  INPUT_OTHER_WITH_MACROS, /* C++, or assembly that is preprocessed */
  INPUT_OTHER
} InputKind;

typedef struct {
  const char *word;
  const char *next;  /* the following word, if it belongs to this option */
  const char *value; /* of an option: `next`, or what follows the option's name in `word` */
  unsigned steps;
  Role role;
  InputKind kind;
  const char *language; /* of an input: the -x in force, or null */
} Argument;

typedef struct {
  Argument *items;
  size_t count;
} Arguments;

bool is_source(const Argument *argument);
/* Whether it is C, preprocessed or not. */
bool is_c_source(const Argument *argument);

size_t count_where(Arguments arguments, bool (*holds)(const Argument *));
bool has_input(Arguments arguments, InputKind kind);
bool has_word(Arguments arguments, const char *word);
/* Null if there is none. */
const Argument *last_with(Arguments arguments, Role role);
/* The value of the last one, or `otherwise` if there is none. */
const char *last_value(Arguments arguments, Role role, const char *otherwise);
/* Whether there is one, and the last is no -fno-... */
bool switched_on(Arguments arguments, Role role);

void add_argument(Words *command, const Argument *argument);
void add_options(Words *command, Arguments arguments, unsigned step);

#endif
