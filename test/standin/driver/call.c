/* The stand-in GPU runs generated CUDA on a CPU. This file opens and closes each driver call.
 *
 * Compile with KPAR_NVCC=<build>/test/standin/nvcc, run with LD_LIBRARY_PATH=<build>/test/standin.
 *
 * The device is a second process. Host code cannot touch device memory, a kernel cannot touch
 * ordinary host memory, and launches, fills and copies of device or pinned memory really are
 * asynchronous. All streams are one queue, and any wait waits for all of it. New device memory and
 * shared memory hold garbage. Faults, deadlocks and misused calls are explained on stderr, after
 * "stand-in GPU: ". The device has two multiprocessors and an H100's limits for a block.
 *
 * KPAR_STANDIN_FAIL=NAME:CODE[:N[+]][,...]
 *                        The Nth use of the function NAME fails with CODE; with +, later uses too;
 *                        without N, every use. NAME leaves out any _v2: cuMemAlloc:2:3.
 * KPAR_STANDIN_MEMORY    Bytes of device memory; 4 GiB by default.
 * KPAR_STANDIN_VERSION   What cuDriverGetVersion answers; 13000 by default.
 * KPAR_STANDIN_DEVICES   How many devices there seem to be; 1 by default.
 * KPAR_STANDIN_PITCH     The largest pitch of a 2-D copy; 2^31 - 1 by default.
 * KPAR_STANDIN_SEED      Changes the order in which a block's threads take turns.
 * KPAR_STANDIN_LOG       A file to append to, or - for stderr. Each call adds a line:
 *                          cuMemAlloc 4096
 *                          cuMemcpyAsync to-device 4096       (or to-host, on-device, on-host)
 *                          cuLaunchKernel NAME grid=8,1,1 block=256,1,1 shared=0
 *                          cuStreamSynchronize
 *                          cuModuleLoadData refused=209
 */
#include "standin.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_RULES = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char line[1024];

unsigned long setting(const char *name, unsigned long otherwise) {
  const char *text = getenv(name);
  return text && *text ? strtoul(text, NULL, 0) : otherwise;
}

/* `terms` is CODE[:N[+]]. */
static cu_result apply_rule(const char *terms, unsigned long use) {
  char *end;
  cu_result code = (cu_result)strtol(terms, &end, 10);
  if (*end != ':') return code;
  unsigned long first = strtoul(end + 1, &end, 10);
  return use == first || (use > first && *end == '+') ? code : CU_OK;
}

static cu_result injected_failure(const char *name) {
  static unsigned long uses[MAX_RULES];
  cu_result result = CU_OK;
  size_t length = strlen(name);
  const char *rule = getenv("KPAR_STANDIN_FAIL");
  for (int i = 0; rule && i < MAX_RULES; i++) {
    if (strncmp(rule, name, length) == 0 && rule[length] == ':') {
      cu_result code = apply_rule(rule + length + 1, ++uses[i]);
      if (code) result = code;
    }
    rule = strchr(rule, ',');
    if (rule) rule++;
  }
  return result;
}

cu_result call_enter(const char *name, enum need need) {
  pthread_mutex_lock(&lock);
  snprintf(line, sizeof line, "%.*s", (int)strcspn(name, "_"), name);
  TRY(injected_failure(line));
  return context_check(need);
}

void call_note(const char *format, ...) {
  size_t used = strlen(line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + used, sizeof line - used, format, arguments);
  va_end(arguments);
}

static void write_log(const char *path) {
  static int file = -1;
  if (file < 0 && strcmp(path, "-") == 0) file = STDERR_FILENO;
  if (file < 0) file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file >= 0) dprintf(file, "%s\n", line);
}

void call_leave(const cu_result *refusal) {
  const char *path = getenv("KPAR_STANDIN_LOG");
  if (*refusal) call_note(" refused=%d", *refusal);
  if (path && *path) write_log(path);
  pthread_mutex_unlock(&lock);
}

cu_result call_misused(cu_result error, const char *format, ...) {
  fprintf(stderr, "stand-in GPU: %s: ", line);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  return error;
}
