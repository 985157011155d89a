/* Finds out whether an object, an archive, a shared library or a program calls kpar's runtime, and
 * whether it brings an allocator. */
#ifndef KPARCC_SYMBOLS_H
#define KPARCC_SYMBOLS_H

#include "base.h"

/* In rising order, so that the use of several files is the largest. */
typedef enum {
  USE_NONE,
  USE_POSSIBLE, /* by code that the linker may leave out */
  USE_CERTAIN   /* by what is already linked */
} RuntimeUse;

/* A file that is missing, damaged or of another format uses nothing; the linker will judge it. */
RuntimeUse runtime_use(const char *path);

typedef enum {
  ALLOCATOR_NONE,
  ALLOCATOR_SHARED,
  ALLOCATOR_SEPARATE, /* in an object, or a member of an archive, that holds nothing of the program
                       */
  ALLOCATOR_MINGLED   /* with code whose calls of it no linker can redirect */
} Allocator;

/* Whether the file defines malloc, and how. */
Allocator allocator_in(const char *path);

bool is_elf_file(const char *path);

/* Whether the string is among the file's bytes. */
bool mentions(const char *path, const char *string);

typedef struct {
  Text bytes;
  Text section;      /* the one that was asked for; may be empty */
  Words definitions; /* the names that it gives other files, but for kpar's own */
} Object;
typedef LIST(Object) Objects;

/* The file itself, or the members of an archive. None unless all are ELF objects. */
Objects objects_in(const char *path, const char *section, bool *is_archive);

/* Those of the functions that a linked program defines itself. */
Words defined_by(const char *path, Words functions);

#endif
