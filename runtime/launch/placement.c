/* Decides where on the device each access of a launch lies.
 *
 * Pointers may alias, so accesses that overlap on the host form a cluster, which is laid out on the
 * device as on the host. A cluster with pages that can be guarded goes in a mirror. Of the others,
 * a small one that is only read has a copy that stays for later launches, and the rest share one
 * temporary allocation. */
#include "coherence/exports.h"
#include "coherence/mirrors.h"
#include "coherence/read_only.h"
#include "core/backend.h"
#include "core/lock.h"
#include "launch/steps.h"

#include <kpar.h>

static const char *text_of(const struct kpar_launch_context *context,
                           const struct kpar_cluster *cluster) {
  return kpar_access_text(context, kpar_access_by_address(context, cluster->first));
}

static void merge_accesses(struct kpar_launch_context *context) {
  context->by_address.count = context->clusters.count = 0;
  KPAR_EACH (access, context->accesses)
    if (kpar_ordinary(access->object.kind))
      KPAR_APPEND(context->by_address) =
          (struct kpar_ranked){access->object.at.start, (size_t)(access - context->accesses.items)};
  KPAR_SORT(context->by_address, kpar_by_address);
  for (size_t rank = 0; rank < context->by_address.count;) {
    struct kpar_cluster cluster = {.at = kpar_access_by_address(context, rank)->object.at,
                                   .first = rank};
    do {
      const struct kpar_access *access = kpar_access_by_address(context, rank);
      struct kpar_extent span = access->object.span;
      cluster.at = kpar_hull(cluster.at, access->object.at);
      cluster.flags |= access->flags;
      if (kpar_length(span) && !access->restless) kpar_widen(&cluster.span, span);
    } while (++rank < context->by_address.count &&
             context->by_address.items[rank].key < cluster.at.end);
    cluster.end = rank;
    KPAR_APPEND(context->clusters) = cluster;
  }
}

/* A restless cluster is only read, so its pages may be guarded for the sake of another. */
static bool wants_mirror(const struct kpar_cluster *cluster) {
  return kpar_length(cluster->span) ||
         kpar_any_page(cluster->at, cluster->flags & KPAR_WRITTEN ? KPAR_GUARDED : KPAR_ON_DEVICE);
}

/* Those that exist are marked first, so that none is evicted to make room for another. */
static bool find_mirrors(struct kpar_launch_context *context) {
  KPAR_EACH (cluster, context->clusters) {
    cluster->home = wants_mirror(cluster) ? KPAR_MIRRORED : KPAR_UNPLACED;
    if (cluster->home == KPAR_MIRRORED)
      KPAR_EACH_MIRROR (mirror, cluster->at) mirror->used = kpar_memory_turn;
  }
  KPAR_EACH (cluster, context->clusters)
    if (cluster->home == KPAR_MIRRORED &&
        !kpar_mirror_for(cluster->at, cluster->span, text_of(context, cluster)))
      return false;
  return true;
}

static bool has_pinned(const struct kpar_launch_context *context) {
  KPAR_EACH (cluster, context->clusters)
    KPAR_EACH_MIRROR (mirror, cluster->at)
      if (mirror->twin && !kpar_covers(mirror->range.at, cluster->at)) return true;
  return false;
}

/* The device may have room for the slices that the kernel uses, if not for their whole blocks. */
static bool economise(const struct kpar_launch_context *context) {
  size_t largest = 0;
  KPAR_EACH (cluster, context->clusters)
    if (kpar_length(cluster->span) > kpar_length(cluster->at) + 2 * kpar_page_bytes())
      largest = kpar_max(largest, kpar_length(cluster->span));
  if (largest) kpar_mirrors_economise(largest);
  if (largest) kpar_mirrors_clear();
  return largest != 0;
}

/* The merging of an exported object would take a device pointer in it for the library's work. */
static bool has_awkward_slot(const struct kpar_launch_context *context) {
  if (kpar_any_exported)
    KPAR_EACH (slot, context->slots.list) {
      const struct kpar_mirror *mirror = kpar_mirror_at(slot->address);
      if (mirror && mirror->twin) return true;
    }
  return context->found.awkward;
}

bool kpar_find_clusters(struct kpar_launch_context *context) {
  merge_accesses(context);
  if (!has_awkward_slot(context) &&
      (find_mirrors(context) ||
       (!has_pinned(context) && economise(context) && find_mirrors(context))))
    return true;
  KPAR_EACH (cluster, context->clusters) {
    cluster->home = KPAR_UNPLACED;
    if (cluster->flags)
      kpar_pages_open(cluster->at, cluster->flags & KPAR_WRITTEN ? KPAR_TO_WRITE : KPAR_TO_READ);
    KPAR_EACH_MIRROR (mirror, cluster->at) mirror->used = 0;
  }
  return false;
}

static bool extend_need(struct kpar_need *need, const struct kpar_access *access) {
  struct kpar_object part = access->object;
  bool adjoins = need->flags == access->flags && need->part.span.start == part.span.start &&
                 kpar_length(part.span) && part.at.start >= need->part.at.start &&
                 kpar_page_of(part.at.start) <= kpar_pages_round(need->part.at).end &&
                 kpar_mirror_at(need->part.at.start)->range.at.end >= part.at.end;
  if (adjoins) need->part.at = kpar_hull(need->part.at, part.at);
  return adjoins;
}

void kpar_add_need(struct kpar_needs *needs, const struct kpar_access *access, const char *text) {
  if (!needs->list.count || !extend_need(&needs->list.items[needs->list.count - 1], access))
    KPAR_APPEND(needs->list) = (struct kpar_need){access->object, access->flags, text, 0};
}

void kpar_meet_need(const struct kpar_need *need) {
  kpar_pages_send(kpar_mirror_at(need->part.at.start), &need->part, need->flags & KPAR_WRITTEN,
                  need->text, KPAR_COPY_AUTOMATIC);
}

/* A kernel that writes over the garbage must be walked again, to notice that it does. */
static void note_table(const struct kpar_access *table) {
  struct kpar_mirror *mirror = kpar_mirror_at(table->object.at.start);
  kpar_widen(&mirror->tables, table->object.at);
  if (!kpar_length(table->garbage) || kpar_covers(mirror->garbage, table->garbage)) return;
  kpar_widen(&mirror->garbage, table->garbage);
  kpar_mirror_renew(mirror);
}

static void send_pages(struct kpar_launch_context *context) {
  KPAR_EACH (cluster, context->clusters)
    for (size_t rank = cluster->first; cluster->home == KPAR_MIRRORED && rank < cluster->end;
         rank++) {
      const struct kpar_access *access = kpar_access_by_address(context, rank);
      if (!access->flags) continue;
      kpar_add_need(&context->needs, access, kpar_access_text(context, access));
      if (access->layout && access->layout->pointers) note_table(access);
    }
  KPAR_EACH (need, context->needs.list) kpar_meet_need(need);
}

void kpar_hand_over(const struct kpar_needs *needs) {
  KPAR_EACH (need, needs->list)
    if (need->flags & KPAR_WRITTEN) kpar_pages_hand_over(need->part.at);
}

/* It must also be sent whole, with no hole in it. */
static bool may_stay(const struct kpar_launch_context *context,
                     const struct kpar_cluster *cluster) {
  if (cluster->flags != KPAR_READ || kpar_length(cluster->at) > KPAR_READ_ONLY_BYTES ||
      context->found.stores || context->clusters.count > KPAR_READ_ONLY_SLOTS / 2)
    return false;
  uintptr_t end = cluster->at.start;
  for (size_t rank = cluster->first; rank < cluster->end; rank++) {
    const struct kpar_access *access = kpar_access_by_address(context, rank);
    if (access->flags && access->object.at.start <= end) end = kpar_max(end, access->object.at.end);
  }
  return end == cluster->at.end;
}

/* Written clusters first, so that they come back in one copy; then by root, so that a tool hears of
 * each argument once. */
static struct kpar_ranked packing_rank(const struct kpar_launch_context *context,
                                       const struct kpar_cluster *cluster) {
  enum { ROOT_SHIFT = 40, READ_ONLY_SHIFT = 63 };
  size_t index = (size_t)(cluster - context->clusters.items);
  uintptr_t key =
      (uintptr_t)kpar_access_by_address(context, cluster->first)->root << ROOT_SHIFT | index;
  if (!(cluster->flags & KPAR_WRITTEN)) key |= (uintptr_t)1 << READ_ONLY_SHIFT;
  return (struct kpar_ranked){key, index};
}

static bool pack_clusters(struct kpar_launch_context *context) {
  context->ranking.count = 0;
  KPAR_EACH (cluster, context->clusters)
    if (cluster->home == KPAR_TEMPORARY)
      KPAR_APPEND(context->ranking) = packing_rank(context, cluster);
  if (!context->ranking.count) return true;
  KPAR_SORT(context->ranking, kpar_by_address);
  struct kpar_packing packing = {.margin = kpar_max(KPAR_MARGIN, 2 * context->largest_element + 1)};
  const struct kpar_cluster *largest = &context->clusters.items[context->ranking.items->index];
  KPAR_EACH (rank, context->ranking) {
    struct kpar_cluster *cluster = &context->clusters.items[rank->index];
    cluster->shift = kpar_pack(&packing, cluster->at, &cluster->padding) - cluster->at.start;
    if (kpar_length(cluster->at) > kpar_length(largest->at)) largest = cluster;
  }
  context->temporary_bytes = kpar_packed_bytes(&packing);
  context->temporary = kpar_device_allocate(context->temporary_bytes, text_of(context, largest));
  KPAR_EACH (rank, context->ranking)
    context->clusters.items[rank->index].shift += (uintptr_t)context->temporary;
  return context->temporary != NULL;
}

static void choose_home(const struct kpar_launch_context *context, struct kpar_cluster *cluster) {
  if (cluster->home == KPAR_MIRRORED) {
    cluster->shift = kpar_mirror_at(cluster->at.start)->shift;
  } else if (may_stay(context, cluster) &&
             (cluster->read_only =
                  kpar_read_only_find(cluster->at, text_of(context, cluster), &cluster->shift))) {
    cluster->home = KPAR_READ_ONLY;
  } else if (cluster->flags) {
    cluster->home = KPAR_TEMPORARY;
  }
}

bool kpar_place_clusters(struct kpar_launch_context *context) {
  context->largest_element = 0;
  if (context->found.stores)
    KPAR_EACH (access, context->accesses)
      if (access->layout && access->layout->open)
        context->largest_element = kpar_max(context->largest_element, access->layout->element);
  KPAR_EACH (cluster, context->clusters) choose_home(context, cluster);
  if (!pack_clusters(context)) return false;
  send_pages(context);
  context->ranking.count = 0; /* kpar_host_pointer ranks them anew, if it is needed */
  KPAR_EACH (cluster, context->clusters)
    for (size_t rank = cluster->first; rank < cluster->end; rank++)
      kpar_access_by_address(context, rank)->shift = cluster->shift;
  return true;
}

static void rank_by_device(struct kpar_launch_context *context) {
  KPAR_EACH (cluster, context->clusters)
    if (cluster->home != KPAR_UNPLACED)
      KPAR_APPEND(context->ranking) = (struct kpar_ranked){
          cluster->at.start + cluster->shift, (size_t)(cluster - context->clusters.items)};
  KPAR_SORT(context->ranking, kpar_by_address);
}

/* A pointer belongs to the nearest cluster, if it is inside it or within an element of it. */
uintptr_t kpar_host_pointer(struct kpar_launch_context *context, uintptr_t device) {
  if (!context->ranking.count) rank_by_device(context);
  size_t low = 0, high = context->ranking.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (context->ranking.items[middle].key <= device)
      low = middle + 1;
    else
      high = middle;
  }
  uintptr_t host = device, nearest = context->largest_element + 1;
  for (size_t i = low ? low - 1 : 0; i <= low && i < context->ranking.count; i++) {
    const struct kpar_cluster *cluster = &context->clusters.items[context->ranking.items[i].index];
    uintptr_t start = context->ranking.items[i].key, end = start + kpar_length(cluster->at);
    uintptr_t distance = device < start ? start - device : device - kpar_min(device, end);
    if (distance >= nearest) continue;
    nearest = distance;
    host = device - cluster->shift;
  }
  return host;
}

void kpar_release_clusters(struct kpar_launch_context *context) {
  kpar_backend->release(KPAR_DEVICE, context->temporary, context->temporary_bytes);
  context->temporary = NULL;
}
