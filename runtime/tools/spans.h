/* Spans are the events that begin and end: kernels, copies, fences and regions. */
#ifndef KPAR_TOOLS_SPANS_H
#define KPAR_TOOLS_SPANS_H

#include "tools/clients.h"

/* All of these need the tools' lock. */

/* The kernel that this thread is running, or null. It tells a client more than its callback does.
 */
const struct kpar_launch *kpar_current_launch(void);

/* Why the copy that this thread is reporting is made. */
enum kpar_copy_cause kpar_current_copy_cause(void);

/* Ends the open spans of every thread. */
void kpar_spans_close(void);

#endif
