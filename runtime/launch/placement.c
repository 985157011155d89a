/* Decides where on the device each access of a launch lies.
 *
 * Pointers may alias, so accesses that overlap on the host form a cluster, which is laid out on the
 * device as on the host. A cluster that is partly resident goes in its mirror. A small one that is
 * only read has a copy that stays for later launches. All others share one temporary allocation. */
#include "coherence/mirrors.h"
#include "coherence/read_only.h"
#include "launch/steps.h"

#include <kpar.h>

static const char *text_of(const struct kpar_launch_context *context,
                           const struct kpar_cluster *cluster) {
  return kpar_access_text(context, kpar_access_by_address(context, cluster->first));
}

static void merge_accesses(struct kpar_launch_context *context) {
  context->by_address.count = context->clusters.count = 0;
  KPAR_EACH (access, context->accesses)
    if (kpar_ordinary(access->kind))
      KPAR_APPEND(context->by_address) =
          (struct kpar_ranked){access->at.start, (size_t)(access - context->accesses.items)};
  KPAR_SORT(context->by_address, kpar_by_address);
  for (size_t rank = 0; rank < context->by_address.count;) {
    struct kpar_cluster cluster = {.at = kpar_access_by_address(context, rank)->at, .first = rank};
    do {
      cluster.at = kpar_hull(cluster.at, kpar_access_by_address(context, rank)->at);
      cluster.flags |= kpar_access_by_address(context, rank)->flags;
    } while (++rank < context->by_address.count &&
             context->by_address.items[rank].key < cluster.at.end);
    cluster.end = rank;
    KPAR_APPEND(context->clusters) = cluster;
  }
}

bool kpar_find_clusters(struct kpar_launch_context *context) {
  merge_accesses(context);
  KPAR_EACH (cluster, context->clusters) {
    if (!kpar_partly_resident(cluster->at)) continue;
    cluster->home = KPAR_MIRRORED;
    if (!kpar_mirrors_cover(&(struct kpar_extent){cluster->at.start, cluster->at.end}, 1,
                            text_of(context, cluster)))
      return false;
  }
  return true;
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
    if (access->flags && access->at.start <= end) end = kpar_max(end, access->at.end);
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
