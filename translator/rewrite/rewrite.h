/* Translates a file, after rewriting what the passes do not take as it is. */
#ifndef KPAR_REWRITE_REWRITE_H
#define KPAR_REWRITE_REWRITE_H

#include "ir/unit.h"

struct input {
  struct source source;
  struct options options;
  struct semantics host;
  LIST(struct source) others; /* the rest of the program, if that is known */
};

struct translation {
  struct unit *unit;       /* null if the file is best compiled as it is */
  const char *explanation; /* of the OpenMP and OpenACC loops that are no kernels */
  bool calls_out;          /* a loop calls a function whose body is in another file */
};

/* Prints the errors and warnings. */
struct translation rewrite_and_translate(const struct input *input);

/* A text as a tree, unchecked. */
struct unit *parsed(const struct input *input, const char *text, size_t size);

/* in_place.c */
struct unit *with_versions_in_place(const struct input *input, struct unit *unit);

/* missing_bodies.c */
struct unit *with_imports(const struct input *input, struct unit *unit);
bool calls_other_files(struct unit *unit);

#endif
