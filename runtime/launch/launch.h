/* One launch of a kernel, once generated code has listed its arguments. */
#ifndef KPAR_LAUNCH_LAUNCH_H
#define KPAR_LAUNCH_LAUNCH_H

#include <kpar/launch.h>

/* What is left to do after a loop has run on the host. Zeroed, there is nothing. */
struct kpar_host_run {
  struct kpar_needs *needs;
};

/* Runs the kernel on the GPU; or else sets launch->on_host, and prepares the host's memory. */
void kpar_launch_submit(struct kpar_launch *launch, struct kpar_host_run *run);

/* After the host has run it. */
void kpar_launch_finish(struct kpar_launch *launch, struct kpar_host_run *run);

#endif
