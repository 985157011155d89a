/* Lays out a launch's scratch. The device finds it again in <kpar/device/scratch.cuh>. */
#include "gpu/plan_scratch.h"

#include "support/error.h"

static const size_t usual_workspace = 48UL << 20;
static const size_t large_workspace = 1UL << 30; /* rather than leave multiprocessors idle */
static const size_t largest_request = 1UL << 40; /* so that no product below overflows */
static const size_t largest_optional = 32UL << 10;
enum { NATURAL_ALIGNMENT = 16 };

/* A stricter alignment gets room to round up in. */
static size_t stride_of(const struct kpar_launch *launch, const struct kpar_scratch *request) {
  /* The kernel may test a size before it declares the array. */
  if ((long)request->bytes < 0) return 0;
  if (request->bytes > largest_request)
    kpar_fail("kernel %s: the array '%s' would take %lu bytes, which is too large", launch->name,
              request->text, request->bytes);
  size_t unit = request->alignment > NATURAL_ALIGNMENT ? request->alignment : NATURAL_ALIGNMENT;
  return (request->bytes + unit - 1) / unit * unit + (unit > NATURAL_ALIGNMENT ? unit : 0);
}

static size_t owners(const struct kpar_scratch *request, const struct kpar_plan *plan) {
  switch (request->owner) {
  case KPAR_PER_BLOCK: return 1;
  case KPAR_PER_TEAM: return ((plan->threads - 1) >> plan->grid.team_shift) + 1;
  case KPAR_PER_THREAD: return ((plan->threads - 1) >> plan->grid.vector_shift) + 1;
  default: return plan->threads;
  }
}

size_t kpar_team_scratch_bytes(const struct kpar_launch *launch) {
  size_t bytes = 0;
  for (unsigned i = 0; i < launch->scratch_count; i++) {
    const struct kpar_scratch *request = &launch->scratch[i];
    if (request->owner == KPAR_PER_TEAM && request->level != KPAR_LEVEL_GLOBAL)
      bytes += stride_of(launch, request);
  }
  return bytes;
}

size_t kpar_scratch_thread_limit(const struct kpar_launch *launch) {
  size_t bytes = 0;
  for (unsigned i = 0; i < launch->scratch_count; i++)
    if (launch->scratch[i].owner >= KPAR_PER_THREAD)
      bytes += stride_of(launch, &launch->scratch[i]);
  size_t threads = bytes ? large_workspace / 128 / bytes : KPAR_MAX_THREADS;
  return threads ? threads : 1;
}

static void place_demanded(struct kpar_launch *launch, const struct kpar_limits *limits,
                           struct kpar_plan *plan) {
  for (unsigned i = 0; i < launch->scratch_count; i++) {
    struct kpar_scratch *request = &launch->scratch[i];
    request->stride = stride_of(launch, request);
    if (request->level != KPAR_LEVEL_SHARED) continue;
    size_t bytes = request->stride * owners(request, plan);
    size_t room = limits->shared_per_block - plan->shared_bytes;
    if (bytes > room)
      kpar_fail("kernel %s: the level(0) array '%s' needs %zu bytes of shared memory, and this GPU "
                "has %zu left for it; make it smaller, or remove level(0)",
                launch->name, request->text, request->bytes * owners(request, plan), room);
    request->offset = plan->shared_bytes;
    plan->shared_bytes += bytes;
  }
}

size_t kpar_place_shared(struct kpar_launch *launch, const struct kpar_limits *limits,
                         struct kpar_plan *plan) {
  size_t global = 0;
  place_demanded(launch, limits, plan);
  for (unsigned i = 0; i < launch->scratch_count; i++) {
    struct kpar_scratch *request = &launch->scratch[i];
    if (request->level == KPAR_LEVEL_SHARED) continue;
    size_t bytes = request->stride * owners(request, plan);
    /* Arrays that every thread has would soon leave room for one block alone. */
    bool wanted = request->level != KPAR_LEVEL_GLOBAL &&
                  (request->owner == KPAR_PER_TEAM || bytes <= largest_optional);
    if (wanted && plan->shared_bytes + bytes <= limits->shared_per_block) {
      request->level = KPAR_LEVEL_SHARED;
      request->offset = plan->shared_bytes;
      plan->shared_bytes += bytes;
    } else if (request->level != KPAR_LEVEL_OPTIONAL) {
      request->level = KPAR_LEVEL_GLOBAL;
      global += bytes;
    }
  }
  return global;
}

size_t kpar_affordable_blocks(size_t bytes_per_block, const struct kpar_limits *limits) {
  size_t usual = usual_workspace / bytes_per_block, most = large_workspace / bytes_per_block;
  if (usual >= limits->multiprocessors) return usual;
  if (most >= limits->multiprocessors) return limits->multiprocessors;
  return most ? most : 1;
}

void kpar_place_global(struct kpar_launch *launch, struct kpar_plan *plan) {
  for (unsigned i = 0; i < launch->scratch_count; i++) {
    struct kpar_scratch *request = &launch->scratch[i];
    if (request->level != KPAR_LEVEL_GLOBAL) continue;
    size_t bytes;
    if (__builtin_mul_overflow(request->stride * owners(request, plan), plan->blocks, &bytes))
      kpar_fail("kernel %s: the copies of the array '%s' are too large", launch->name,
                request->text);
    request->offset = (plan->workspace_bytes + 255) / 256 * 256;
    plan->workspace_bytes = request->offset + bytes;
  }
}
