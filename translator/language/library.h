/* The C library functions and compiler builtins that a kernel may call on a GPU. */
#ifndef KPAR_LANGUAGE_LIBRARY_H
#define KPAR_LANGUAGE_LIBRARY_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct library_function {
  const char *name;
  const char *device; /* the C++ callee, from CUDA or <kpar/device/library.cuh> */
  /* A letter for each argument: '-' reaches no memory, 'w' writes one element, 'R' reads a range,
   * 'W' writes a range. Empty if no argument is a pointer. A function that returns a pointer
   * returns its first argument. */
  const char *pointers;
  bool costly; /* a loop, or tens of instructions */
};

/* Also finds a library function by its `__builtin_` spelling. Null if there is no such function. */
const struct library_function *library_find(const char *name);

#ifdef __cplusplus
}
#endif

#endif
