/* The parts of the stand-in libcuda. One lock covers all of them. */
#ifndef STANDIN_DRIVER_H
#define STANDIN_DRIVER_H

#include "cuda/driver.h"
#include "protocol.h"

#include <sys/types.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a function */
#define EXPORT(member, symbol, parameters)                                                         \
  __attribute__((visibility("default"))) cu_result symbol parameters;
KPAR_CUDA_FUNCTIONS(EXPORT)
EXPORT(, cuDevicePrimaryCtxReset_v2, (cu_device device))

#define TRY(call)                                                                                  \
  do {                                                                                             \
    cu_result failure = (call);                                                                    \
    if (failure) return failure;                                                                   \
  } while (0)

/* call.c */

enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT };

/* Opens every exported function: takes the lock until it returns, and fails it if it should. */
#define ENTER(need)                                                                                \
  __attribute__((cleanup(call_leave))) cu_result refusal = call_enter(__func__, need);             \
  if (refusal) return refusal

cu_result call_enter(const char *name, enum need need);
void call_leave(const cu_result *refusal);
/* Adds to the call's line in the log. */
void call_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Explains a misuse on stderr, and returns `error`. */
cu_result call_misused(cu_result error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
unsigned long setting(const char *name, unsigned long otherwise);

/* context.c */

enum { DEFAULT_HEAP_BYTES = 8 << 20 };

cu_result context_check(enum need need);
/* Of the current context. What was made in another cannot be used. */
unsigned long long context_id(void);
/* From now on the heap cannot be resized, as the CUDA Programming Guide has it. */
void context_note_module(void);

/* channel.c */

extern struct control *control;
extern int arena_file;

cu_result channel_open(void);
/* Queues a command. Returns its number, which `control->completed` will reach. */
unsigned long channel_send(struct command command, const void *data, size_t bytes);
/* Waits for all commands, and prints what kernels printed. */
cu_result channel_wait(void);
/* CU_NOT_READY until the command of that number is complete. */
cu_result channel_query(unsigned long number);
unsigned long channel_last(void);
/* The fault that a wait or query has found, if any. */
cu_result channel_fault(void);
/* Starts a program of the stand-in's with `count` of our descriptors as its 1, 2, ... */
pid_t spawn(char *const *words, const int *files, int count);

/* memory.c */

enum memory_kind { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_INTERNAL };

cu_result memory_allocate(void **address, size_t bytes, enum memory_kind kind);
cu_result memory_release(void *address, enum memory_kind kind);
void memory_release_all(unsigned long long context);
cu_result memory_copy(void *to, const void *from, size_t bytes);

/* module.c */

const struct standin_signature *signature_of(cu_function function);

/* Reads the header of `bytes`, which need not be aligned. */
cu_result image_header(const void *bytes, struct image *header);

#endif
