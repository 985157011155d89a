/* The steps that launch.c takes a launch through. One that returns false has declined it; see
 * core/refusal.h. */
#ifndef KPAR_LAUNCH_STEPS_H
#define KPAR_LAUNCH_STEPS_H

#include "launch/context.h"

/* arguments.c: lists the roots, and reads their values. */
void kpar_read_arguments(struct kpar_launch_context *context);

/* Reads ordinary memory as a kernel would see it. */
void kpar_read_current(void *to, struct kpar_extent from);

/* An error if the kernel would change what a path has read. */
void kpar_check_paths(const struct kpar_launch_context *context);

/* ranges.c: works out how far from its pointers the launch may touch memory. */
void kpar_find_ranges(struct kpar_launch_context *context);

/* The two offsets for a pointer to that shape; null if they are unknown. */
static inline const long *kpar_range_of(const struct kpar_launch_context *context,
                                        const struct kpar_shape *shape) {
  const long *range = shape->range ? context->ranges + 2 * (size_t)(shape->range - 1) : NULL;
  return range && range[0] < range[1] ? range : NULL;
}

/* suitability.c: whether the GPU's arithmetic is what the program has asked for. */
bool kpar_computes_alike(const struct kpar_kernel_state *kernel);

/* After a walk: whether a kernel that is better off on the host cannot run there. */
bool kpar_needs_gpu(const struct kpar_launch_context *context);

/* The argument that leads to memory which the host cannot use, or null. */
const char *kpar_gpu_only_argument(const struct kpar_launch_context *context);

/* Whether the kernel takes no table whole for now. */
static inline bool kpar_lacks_room(const struct kpar_launch_context *context) {
  return context->kernel->narrow_work < context->kernel->narrow_until;
}

/* walk.c: follows pointers from the roots, and lists accesses and slots. */
void kpar_walk(struct kpar_launch_context *context, bool with_cache);

/* cache.c: on a hit, adds the footprints of what lies beyond the pointer, and gives its shift. */
bool kpar_cache_find(struct kpar_launch_context *context, struct kpar_cache_key key, unsigned root,
                     uintptr_t *shift);

/* Whether the hits of this walk hold, given what else it found. */
bool kpar_cache_hits_hold(const struct kpar_launch_context *context);

/* Once the kernel is queued: hands over the pages that it writes through the hits, and then stores
 * the groups. */
void kpar_cache_hand_over(const struct kpar_launch_context *context);
void kpar_cache_store(struct kpar_launch_context *context);

/* Before shapes are unloaded. */
void kpar_cache_forget(void);

/* Whether it is small, and the host keeps changing it, so that a copy is cheaper than a guard. */
bool kpar_is_restless(struct kpar_extent at, unsigned flags);

/* Whether the memory can be left on the device for later launches. */
bool kpar_can_stay(const struct kpar_access *access);

/* placement.c: finds the clusters, and their mirrors. If it cannot, it brings all of them to the
 * host, to be copied, and returns false. That does not decline the launch. */
bool kpar_find_clusters(struct kpar_launch_context *context);

/* Accesses in order of address make few needs. Their mirrors must exist. */
void kpar_add_need(struct kpar_needs *needs, const struct kpar_access *access, const char *text);
void kpar_meet_need(const struct kpar_need *need);
void kpar_hand_over(const struct kpar_needs *needs);

/* Gives every access its shift, and sends the pages that can be guarded. */
bool kpar_place_clusters(struct kpar_launch_context *context);

/* The host's pointer for one that the kernel has stored. */
uintptr_t kpar_host_pointer(struct kpar_launch_context *context, uintptr_t device);

void kpar_release_clusters(struct kpar_launch_context *context);

/* pointers.c: an error if the kernel may store a pointer that would outlive what it points to. */
void kpar_check_stored_pointers(const struct kpar_launch_context *context);

/* Puts the device's pointers among the values of the roots. */
void kpar_translate_values(struct kpar_launch_context *context);

/* Gives every other slot the device's pointer. */
void kpar_translate_pointers(struct kpar_launch_context *context);

/* Learns what the kernel has stored in resident slots. Waits for it. */
void kpar_collect_pointers(struct kpar_launch_context *context);

/* copies.c: moves what is not guarded. */
bool kpar_copy_in(struct kpar_launch_context *context);
bool kpar_copy_out(struct kpar_launch_context *context); /* returns whether it waited */

/* aliasing.c: whether no memory is written through one root and reached through another. */
bool kpar_roots_are_distinct(struct kpar_launch_context *context);

/* rows_apart.c: whether the same holds for any two pointers that one root leads to. */
bool kpar_rows_lie_apart(const struct kpar_launch_context *context);
struct kpar_row_gaps kpar_find_row_gaps(const struct kpar_launch_context *context, unsigned root);

/* parameters.c */
void kpar_set_globals(const struct kpar_launch_context *context, struct kpar_gpu_kernel *code);
void kpar_list_parameters(struct kpar_launch_context *context, struct kpar_grid *grid);
void kpar_store_results(const struct kpar_launch_context *context);

/* watched.c: runs launch->watch, and waits. If it finds a
 * collision it undoes the launch, and sets launch->collision. */
bool kpar_run_watched(struct kpar_launch_context *context, struct kpar_gpu_kernel *code,
                      struct kpar_gpu_entry *entry, struct kpar_plan *plan);

/* host_kernels.c: beside a GPU, an error if a host kernel is handed memory that it cannot use. */
void kpar_vet_host_kernel(const struct kpar_launch_context *context);

/* Under KPAR_CHECK on the host: once the loop has run, its data is guarded as if a GPU had run it.
 */
struct kpar_needs *kpar_note_needs(const struct kpar_launch_context *context);
void kpar_pretend_launch(struct kpar_needs *needs);

#endif
