/* Finds out whether an object, an archive, a shared library or a program calls kpar's runtime. */
#ifndef KPARCC_SYMBOLS_H
#define KPARCC_SYMBOLS_H

/* In rising order, so that the use of several files is the largest. */
typedef enum {
  USE_NONE,
  USE_POSSIBLE, /* by code that the linker may leave out */
  USE_CERTAIN   /* by what is already linked */
} RuntimeUse;

/* A file that is missing, damaged or of another format uses nothing; the linker will judge it. */
RuntimeUse runtime_use(const char *path);

#endif
