/* Compiles a source on the guess that it has no directive. */
#ifndef KPARCC_TRIAL_H
#define KPARCC_TRIAL_H

#include "host.h"

typedef struct {
  bool made;   /* the source was compiled, and the output is marked as unfinished */
  bool stands; /* it compiled, and nothing that it read can hold a directive */
  int status;
  Text diagnostics; /* not yet shown */
} Trial;

/* `source` is the text of the job's source. */
Trial try_plain(const Job *job, Text source);

#endif
