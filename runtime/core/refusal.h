/* Why the GPU does not take a kernel or some data. Needs the memory lock. */
#ifndef KPAR_CORE_REFUSAL_H
#define KPAR_CORE_REFUSAL_H

#include <stdbool.h>

enum kpar_refusal_kind {
  KPAR_GPU_UNFIT,      /* for now, or on this machine: an error under KPAR_BACKEND=cuda */
  KPAR_KERNEL_UNSUITED /* on any GPU, so never an error */
};

/* Notes the reason, and returns false for the caller to pass up. */
bool kpar_decline(enum kpar_refusal_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

const char *kpar_refusal_text(void);

/* Prints the latest reason with its `outcome`, unless that would repeat an earlier line. */
void kpar_refusal_report(const char *outcome);

#endif
