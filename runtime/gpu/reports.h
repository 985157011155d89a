/* The host's end of kpar/report.h. */
#ifndef KPAR_GPU_REPORTS_H
#define KPAR_GPU_REPORTS_H

#include <kpar/report.h>
#include <stdbool.h>
#include <stddef.h>

/* Makes the channel, and with `output` its buffer, at first use. Needs the memory lock. */
struct kpar_channel *kpar_reports_channel(bool output);

struct kpar_output {
  unsigned long long *words;
  size_t count;
  bool overflowed;
};

/* Empties the channel. No kernel that prints may be running. */
struct kpar_output kpar_reports_take(void);

/* Prints and frees it. Returns what went wrong, or null. It waits for the streams' locks, whose
 * holders may be waiting for the memory lock. */
const char *kpar_reports_print(struct kpar_output output);

/* After a fault: if device code called exit, abort or assert, does the same. If it called
 * kpar::fail, returns the message and the kernel's tag. Otherwise null. */
const char *kpar_reports_obey(const void **kernel);

#endif
