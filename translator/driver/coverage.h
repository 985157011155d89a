/* Makes gcov count the lines of kernels. */
#ifndef KPARCC_COVERAGE_H
#define KPARCC_COVERAGE_H

#include "host.h"

/* After GCC has compiled the job's translated text. */
void reveal_kernels_to_gcov(const Job *job);

#endif
