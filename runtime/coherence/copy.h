/* Copies between any two memories, after all kernels so far. They are complete on return, and no
 * tool hears of them. Thread-safe. */
#ifndef KPAR_COHERENCE_COPY_H
#define KPAR_COHERENCE_COPY_H

#include <stddef.h>

void kpar_copy_between(void *to, int to_space, const void *from, int from_space, size_t bytes);

/* These find out the spaces. The second copies `rows` runs of `bytes`, whose starts lie a pitch
 * apart. A pitch is `bytes` or more. */
void kpar_quiet_copy(void *dst, const void *src, size_t bytes);
void kpar_quiet_copy_rows(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                          size_t bytes, size_t rows);

#endif
