/* The way of a source with directives: preprocess, translate, add the device code, compile. */
#ifndef KPARCC_TRANSLATE_H
#define KPARCC_TRANSLATE_H

#include "host.h"

typedef struct {
  int status;
  const char *path;
  Text text;
  Text diagnostics; /* not yet shown */
} Preprocessed;

Preprocessed preprocess(const Job *job);

/* Returns an exit status. Also reports a failure of `flat`. */
/* `calls_out` is set if a loop calls a function of another file. */
int translate(const Job *job, Preprocessed flat, bool *calls_out);

#endif
