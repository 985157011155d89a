/* Runs other programs, without a shell, and stops cleanly on a signal. */
#ifndef KPARCC_PROCESS_H
#define KPARCC_PROCESS_H

#include "base.h"

typedef struct {
  const char *input;  /* a file for standard input; null: kparcc's own */
  const char *output; /* likewise for standard output */
  Text *diagnostics;  /* takes standard error, if set */
} Plumbing;

/* From now on, a signal is passed to the running program, and then ends kparcc after clean_up. */
void start_processes(bool verbose);
void stop_if_signalled(void);

/* Returns the exit status. A program that cannot start, or that crashes, is a fatal error. */
int run(Words command, Plumbing plumbing);

void show_diagnostics(Text diagnostics);

#endif
