/* Serves the host's faults on guarded pages. */
#ifndef KPAR_COHERENCE_FAULTS_H
#define KPAR_COHERENCE_FAULTS_H

#include <stdint.h>

/* Before the first page is guarded; more calls do nothing. Needs the memory lock. */
void kpar_faults_start(void);

/* Counts the launches that were sent their data. */
extern unsigned long kpar_launch_count;

/* An address in the program's innermost call on this thread's stack; 0 if there is none. Slow. */
uintptr_t kpar_calling_place(void);

#endif
