/* What kparcc was asked to do: its own options, the host compiler, and that one's arguments. */
#ifndef KPARCC_REQUEST_H
#define KPARCC_REQUEST_H

#include "classify.h"

typedef enum { EMIT_NOTHING, EMIT_HOST, EMIT_CUDA } Emit;

typedef struct {
  const char *root; /* of the installation */
  Words compiler;   /* the host compiler, after any launchers */
  Arguments arguments;

  bool cuda, explain, check, verbose, help, version;
  Words architectures; /* without "sm_"; none: any GPU */
  Words nvcc_flags;
  Emit emit;
  const char *keep;
} Request;

/* Reads the environment too. Leaves `root` null. */
Request read_request(Words words);
void print_help(void);

#endif
