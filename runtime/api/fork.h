/* What the runtime does round a fork. */
#ifndef KPAR_API_FORK_H
#define KPAR_API_FORK_H

/* Once, after the driver has started: its own handlers then run inside these. */
void kpar_prepare_for_fork(void);

/* Once, before the wrappers start their work. */
void kpar_prepare_loans_for_fork(void);

#endif
