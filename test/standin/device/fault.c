/* How the device dies: a fault ends its process, and stays as the error of every later call. */
#include "device.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct control *control;

void device_stop(int error) {
  control->fault = error;
  _exit(1);
}

void device_fault(int error, const char *format, ...) {
  fputs("stand-in GPU: ", stderr);
  if (current_launch)
    fprintf(stderr, "kernel %s, block (%u,%u,%u), thread (%u,%u,%u): ", current_launch->name,
            blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  device_stop(error);
}

void *required(void *pointer) {
  if (!pointer || pointer == MAP_FAILED) device_fault(ERROR_OPERATING_SYSTEM, "out of host memory");
  return pointer;
}

char *map_guarded(size_t bytes) {
  enum { GUARD = 1 << 16 };
  char *start = required(mmap(NULL, bytes + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return required(mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0 ? start : NULL);
}

/* The signals come from kernels, which hold no lock of the C library. */
static void on_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  if (number == SIGFPE) device_fault(ERROR_LAUNCH_FAILED, "integer division by zero");
  if (number == SIGILL || number == SIGTRAP)
    device_fault(ERROR_MISALIGNED_ADDRESS, "misaligned access");
  device_fault(ERROR_ILLEGAL_ADDRESS, "illegal address %p", info->si_addr);
}

void catch_signals(void) {
  enum { STACK_BYTES = 1 << 17 };
  sigaltstack(&(stack_t){.ss_sp = map_guarded(STACK_BYTES), .ss_size = STACK_BYTES}, NULL);
  static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigemptyset(&action.sa_mask);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &action, NULL);
  sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
}
