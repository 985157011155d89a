/* Why the GPU does not take a kernel or some data. */
#include "core/refusal.h"

#include "core/lock.h"
#include "core/settings.h"
#include "support/error.h"
#include "support/list.h"

#include <stdio.h>

static struct {
  enum kpar_refusal_kind kind;
  const char *format;
  char text[2560];
} latest;

bool kpar_decline(enum kpar_refusal_kind kind, const char *format, ...) {
  latest.kind = kind;
  latest.format = format;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(latest.text, sizeof latest.text, format, arguments);
  va_end(arguments);
  return false;
}

const char *kpar_refusal_text(void) { return latest.text; }

/* A trouble of the machine's is told once, and one of a kernel's once for each kernel. */
void kpar_refusal_report(const char *outcome) {
  static KPAR_LIST(const void *) told;
  if (latest.kind == KPAR_GPU_UNFIT && kpar_setting("KPAR_BACKEND"))
    kpar_task_fail("%s", latest.text);
  const void *subject = latest.format;
  if (latest.kind == KPAR_KERNEL_UNSUITED) subject = kpar_task_launch()->kernel;
  KPAR_EACH (earlier, told)
    if (*earlier == subject) return;
  KPAR_APPEND(told) = subject;
  kpar_task_warn("%s: %s", outcome, latest.text);
}
