/* Lets kernels call functions of other files that have no directive. */
#ifndef KPARCC_WHOLE_PROGRAM_H
#define KPARCC_WHOLE_PROGRAM_H

#include "translate.h"

/* Adds the preprocessed source to the job's object, if the options ask for that. `calls_out`: a
 * loop calls a function of another file. */
void keep_source(const Job *job, Text flat, bool calls_out);

/* Replaces each object whose loops call out by one that is compiled with the other files in sight.
 * Returns an exit status. */
int complete_objects(const Request *request, Arguments arguments);

#endif
