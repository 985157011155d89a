/* What kparcc was asked to do: its own options, the host compiler, and that one's arguments. */
#ifndef KPARCC_REQUEST_H
#define KPARCC_REQUEST_H

#include "arguments.h"

/* The device headers need independent thread scheduling. */
enum { OLDEST_ARCHITECTURE = 70 };

typedef enum { EMIT_NOTHING, EMIT_HOST, EMIT_CUDA } Emit;

typedef struct {
  const char *root; /* of the installation */
  /* A folder of links to kpar's headers alone. The installation's include/ may hold other
   * libraries' too, and naming /usr/include would reorder the compiler's own search. */
  const char *headers;
  Words compiler; /* the host compiler, after any launchers */
  Arguments arguments;

  bool cuda, explain, check, verbose, help, version;
  bool openmp, openacc; /* their loops become kernels */
  bool whole_program;
  Words own_options;   /* as they were written */
  bool verify;         /* KPAR_VERIFY=1: the translator checks its IR between passes */
  const char *cc;      /* --kpar-cc or KPAR_CC, which a compiler among the arguments overrides */
  Words architectures; /* without "sm_"; none: any GPU */
  Words nvcc_flags;
  Emit emit;
  const char *keep;
  const char *dump; /* the name of a pass, which only the translator can check */
} Request;

/* Reads the environment too. Leaves `root` and `headers` null. */
Request read_request(Words words);

#endif
