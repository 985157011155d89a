/* What scans and the other kernels share on OpenMP threads: the parallel region, chunks of
 * iterations, and each thread's partial results.
 *
 * A "pattern" is text in which each %s stands for a target's name. */
#ifndef KPAR_EMIT_HOST_THREADS_H
#define KPAR_EMIT_HOST_THREADS_H

#include "host.h"

/* Declares kpar_most: how many threads the region may get. */
void declare_thread_limit(struct host *host);

/* `worthwhile` is the condition for more than one thread. `array_room` is empty, or a pattern that
 * begins a choice, `condition ? memory :`, of where a thread's copy of an array target lies. */
void open_threads(struct host *host, const struct kernel *kernel, const char *worthwhile,
                  const char *array_room);
void close_threads(struct host *host, const struct kernel *kernel);

/* Declares kpar_size and kpar_chunks. */
void declare_chunks(struct host *host, const char *size);

/* Runs the iterations of chunk number kpar_chunk. */
void chunk_iterations(struct host *host, const struct nest *nest);

/* The members of a struct go between these, which keep the user's open pragmas from changing its
 * layout. */
void open_struct(struct host *host, const struct nest *nest, const char *tag);
void close_struct(struct host *host);

/* These take patterns. `statement` may name kpar_e, an element's number. */
void each_scalar(struct host *host, const struct nest *nest, const char *statement);
void each_array(struct host *host, const struct nest *nest, const char *statement);
void join_scalars(struct host *host, const struct nest *nest, const char *into, const char *from);
void join_arrays(struct host *host, const struct nest *nest, const char *into, const char *from);
const char *join(const struct target *target, const char *into, const char *from);

/* Starts a thread's copies of the array targets. `before` is an element before the loop. */
void reset_arrays(struct host *host, const struct nest *nest, const char *before);

#endif
