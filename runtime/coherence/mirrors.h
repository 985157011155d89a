/* Makes mirrors, and ends them. Needs the memory lock. */
#ifndef KPAR_COHERENCE_MIRRORS_H
#define KPAR_COHERENCE_MIRRORS_H

#include "coherence/pages.h"

/* Counts the mirrors that have ended. */
extern unsigned long kpar_mirrors_ended;

/* The mirror that holds `needed`. A new one holds the `span` too, where the device has the room.
 * Null if the device is full, or if a mirror would have to move whose address the program has. */
struct kpar_mirror *kpar_mirror_for(struct kpar_extent needed, struct kpar_extent span,
                                    const char *text);

/* From now on, an object of that size or more is mirrored only where it is needed. */
void kpar_mirrors_economise(size_t bytes);

/* Its pages go back to the host. */
void kpar_mirror_end(struct kpar_mirror *mirror, enum kpar_host_use use);

/* Ends all whose address the program does not have. */
void kpar_mirrors_clear(void);

/* Ends the least recently used, other than those of this turn. Returns whether there was one. */
bool kpar_mirrors_evict(void);

/* Evicts as need be. When nothing is left to, it declines in the name of `text`, and returns null.
 */
void *kpar_device_allocate(size_t bytes, const char *text);

/* Keeps one block of any size for reuse, until it is the first to be evicted, or grows old. */
void kpar_device_keep(void *memory, size_t bytes);

/* Once for each launch. */
void kpar_device_age(void);

/* That block and its size, if it has at least so many bytes; else it is freed. */
void *kpar_device_reuse(size_t *bytes);

/* The device has been reset without the runtime's knowledge. */
void kpar_mirrors_lose(void);

/* Device memory for a call of the program's, which does not hold the lock; null if there is none.
 */
void *kpar_device_obtain(size_t bytes, const char *call);

#endif
