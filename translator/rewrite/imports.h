/* Brings the body of a function from another file into this one. */
#ifndef KPAR_REWRITE_IMPORTS_H
#define KPAR_REWRITE_IMPORTS_H

#include "language/declarations.h"

/* The text to add to the end of `into`; null if `from` has no such function to give. */
const char *import_function(const struct file_scope *into, const struct file_scope *from,
                            const char *name);

/* library_bodies.c: the same for a few functions of the C library. */
bool may_need_library_body(const struct source *source);
const char *library_body(const struct source *into, const char *name);

#endif
