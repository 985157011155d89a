/* The host's end of kpar/report.h. */
#ifndef KPAR_GPU_REPORTS_H
#define KPAR_GPU_REPORTS_H

#include <kpar/report.h>
#include <stdbool.h>

/* Makes the channel, and with `output` its buffer, at first use. Needs the memory lock. */
struct kpar_channel *kpar_reports_channel(bool output);

/* Prints and clears the output. No kernel that prints may be running. Returns false if some did not
 * fit. */
bool kpar_reports_print(void);

/* After a fault: if device code called exit, abort or assert, does the same. If it called
 * kpar::fail, returns the message and the kernel's tag. Otherwise null. */
const char *kpar_reports_obey(const void **kernel);

#endif
