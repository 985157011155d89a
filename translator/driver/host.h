/* Commands for the host compiler. */
#ifndef KPARCC_HOST_H
#define KPARCC_HOST_H

#include "process.h"
#include "request.h"

typedef struct {
  bool clang;
  long version; /* the major one */
  bool avx2;    /* and nothing wider */
} Host;

/* One source on its way to one output. */
typedef struct {
  const Request *request;
  Argument source;
  const char *input;  /* a copy of the source, if that came from a stream and is now called "-" */
  const char *stop;   /* -c, -S or -fsyntax-only */
  const char *output; /* null with -fsyntax-only */
  bool linked;        /* the output is temporary, and the same command links it */
  Words imports;      /* the preprocessed text of other files, when a link compiles it again */
} Job;

/* From preprocessed text that has its #define lines. */
Host identify_host(Text macros);

/* Runs the host compiler with these arguments. */
int run_host(const Request *request, Words arguments, Plumbing plumbing);

/* The options that the compiler proper (cc1, or clang -cc1) would get for generated code. */
Words effective_options(const Request *request);

/* Adds __KPAR__ and the folder of kpar.h. */
void add_kpar_definitions(Words *command, const Request *request);

/* Adds -fopenmp, unless the user has, perhaps with a choice of library. */
void add_openmp(Words *command, Arguments arguments);

/* The user's options for a step that reads the job's source, and that source. */
Words source_command(const Job *job, unsigned step);

/* Adds what makes the command stop at the job's output. */
void add_output(Words *command, const Job *job);

/* Compiles the job's source as it stands. */
Words plain_command(const Job *job);
int compile_plain(const Job *job);

/* Where the user's -MD or -MMD writes; null without them. */
const char *dependency_file(const Job *job);

/* Of the files that a compilation for a link leaves beside the program. Null if it cannot be set.
 */
const char *side_file_prefix(const Job *job);

#endif
