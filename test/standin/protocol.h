/* What the stand-in driver, in the user's process, and the stand-in device say to each other. */
#ifndef STANDIN_PROTOCOL_H
#define STANDIN_PROTOCOL_H

#include "machine.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* X(cuda.h's name less CUDA_ERROR_, value, description) */
#define STANDIN_ERRORS(X)                                                                          \
  X(INVALID_VALUE, 1, "invalid argument")                                                          \
  X(OUT_OF_MEMORY, 2, "out of memory")                                                             \
  X(NOT_INITIALIZED, 3, "initialization error")                                                    \
  X(DEINITIALIZED, 4, "driver shutting down")                                                      \
  X(NO_DEVICE, 100, "no CUDA-capable device is detected")                                          \
  X(INVALID_DEVICE, 101, "invalid device ordinal")                                                 \
  X(INVALID_IMAGE, 200, "device kernel image is invalid")                                          \
  X(INVALID_CONTEXT, 201, "invalid device context")                                                \
  X(NO_BINARY_FOR_GPU, 209, "no kernel image is available for execution on the device")            \
  X(UNSUPPORTED_PTX_VERSION, 222, "the provided PTX was compiled with an unsupported toolchain.")  \
  X(OPERATING_SYSTEM, 304, "OS call failed or operation not supported on this OS")                 \
  X(INVALID_HANDLE, 400, "invalid resource handle")                                                \
  X(NOT_FOUND, 500, "named symbol not found")                                                      \
  X(NOT_READY, 600, "device not ready")                                                            \
  X(ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered")                              \
  X(LAUNCH_OUT_OF_RESOURCES, 701, "too many resources requested for launch")                       \
  X(LAUNCH_TIMEOUT, 702, "the launch timed out and was terminated")                                \
  X(CONTEXT_IS_DESTROYED, 709, "context is destroyed")                                             \
  X(ASSERT, 710, "device-side assert triggered")                                                   \
  X(ILLEGAL_INSTRUCTION, 715, "an illegal instruction was encountered")                            \
  X(MISALIGNED_ADDRESS, 716, "misaligned address")                                                 \
  X(INVALID_ADDRESS_SPACE, 717, "operation not supported on global/shared address space")          \
  X(LAUNCH_FAILED, 719, "unspecified launch failure")                                              \
  X(UNKNOWN, 999, "unknown error")

#define STANDIN_ERROR_CODE(name, value, text) ERROR_##name = (value),
enum { STANDIN_ERRORS(STANDIN_ERROR_CODE) };

#define IMAGE_MAGIC "kpar-gpu"

/* The header of what the stand-in nvcc writes. An ELF file follows. */
struct image {
  char magic[sizeof IMAGE_MAGIC - 1];
  uint64_t size; /* of the ELF file */
  uint64_t relocatable;
};

enum {
  DEFAULT_SHARED_BYTES = 48 << 10,
  MAX_SHARED_BYTES = 227 << 10,
  MAX_EVENTS = 1 << 16,
  GARBAGE = 0xA5 /* as pointers unmapped, as integers huge */
};

/* Device and pinned memory lie in the arena: one sparse file, at one address in both processes. */
#define ARENA_BYTES ((size_t)32 << 30)

/* The device's descriptors, besides stderr. */
enum { SOCKET_FD = 3, ARENA_FD, CONTROL_FD };

/* Shared by both processes. Apart from `completed`, the driver reads it only while the device is
 * idle or dead. */
struct control {
  char *arena;
  atomic_ulong completed; /* commands */
  int fault;              /* why the device died */
  size_t heap_limit;

  /* The answer to the last command. */
  int result;
  void *handle;
  size_t bytes;
  struct standin_signature signature;

  double event_times[MAX_EVENTS]; /* in milliseconds */
  size_t printed;
  char text[1 << 20]; /* the size of CUDA's printf buffer */
};

enum operation {
  DO_WAIT,     /* the one command that is acknowledged, by a byte */
  DO_MAP,      /* to, bytes, value: whether to fill it with garbage */
  DO_UNMAP,    /* to, bytes */
  DO_COPY,     /* to, from, bytes */
  DO_FILL,     /* to, bytes, value */
  DO_RECORD,   /* value: the event */
  DO_LOAD,     /* from, bytes: an ELF file. Answers a handle. */
  DO_UNLOAD,   /* handle */
  DO_FUNCTION, /* handle, data: a name. Answers a handle, the signature, static shared bytes. */
  DO_MEASURE,  /* handle, data: a variable's name. Answers its bytes. */
  DO_MIRROR,   /* handle, data: a variable's name, to: where it is kept between kernels */
  DO_LAUNCH    /* handle, grid, block, bytes: of dynamic shared memory, data: the parameters */
};

struct command {
  enum operation operation;
  unsigned value;
  void *handle;
  char *to;
  const char *from;
  size_t bytes;
  struct uint3 grid, block;
};

#endif
