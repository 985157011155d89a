/* Scans on OpenMP threads.
 *
 * A thread sums a batch of chunks, waits for the sums of the chunks before, and runs its own again
 * for their final statements, while they are still in the cache. Where results round, the chunks
 * depend on the trip count alone, and only the batches on the number of threads. */
#include "host_threads.h"

enum {
  ROUNDING_CUTS = 16, /* of a short scan */
  LIGHT_SCAN_THREADED = 8192,
  CACHED_TRIPS = 32768,
  CACHE_LINE = 64
};

static bool rounds(const struct nest *nest) {
  EACH (target, nest->targets) {
    if (target->floating) return true;
  }
  return false;
}

/* The fewest iterations that are worth two passes. A scan that rounds makes both even on one
 * thread, so its first must be cheap. */
static int fewest_to_cut(const struct nest *nest) {
  if (!nest->light) return 2;
  return rounds(nest) && !nest->vectorize ? CACHED_TRIPS : LIGHT_SCAN_THREADED;
}

static void declare_batches(struct host *host, const struct nest *nest) {
  const char *cuts =
      rounds(nest) ? format("%d", (nest->light ? 1 : 4) * ROUNDING_CUTS) : "kpar_most";
  declare_thread_limit(host);
  host_add(host,
           "unsigned long kpar_cuts = kpar_trips < %d || kpar_in_order ? 1 : %s;\n"
           "if (kpar_cuts > 1) kpar_cuts *= (kpar_trips - 1) / kpar_cuts / %d + 1;",
           fewest_to_cut(nest), cuts, CACHED_TRIPS);
  declare_chunks(host, "(kpar_trips - 1) / kpar_cuts + 1");
  host_add(host,
           "unsigned long kpar_batch = (kpar_chunks - 1) / kpar_most + 1;\n"
           "while (kpar_batch > 1 && kpar_batch * kpar_size > %d) kpar_batch /= 2;\n"
           "const unsigned long kpar_batches = (kpar_chunks - 1) / kpar_batch + 1;",
           CACHED_TRIPS);
}

/* Where the targets' values lie, as patterns. */
struct place {
  const char *scalar, *element;
};

static const struct place in_target = {"*%s_where", "%s_where[kpar_e]"};
static const struct place in_body = {"%s", "%s_own[kpar_e]"};

static struct place in_struct(const char *name) {
  return (struct place){format("%s.%%s", name), format("%s.%%s[kpar_e]", name)};
}

static void copy_targets(struct host *host, const struct nest *nest, struct place to,
                         struct place from) {
  each_scalar(host, nest, format("%s = %s;", to.scalar, from.scalar));
  each_array(host, nest, format("%s = %s", to.element, from.element));
}

/* The sums of one batch share cache lines, and those of two batches do not. */
static const char *sum_of(const char *chunk) {
  return format("kpar_sums[%s + %s / kpar_batch * (%d / sizeof *kpar_sums + 1)]", chunk, chunk,
                CACHE_LINE);
}

static void declare_sums(struct host *host, const struct nest *nest) {
  host_add(host, "struct kpar_buffer kpar_sums_buffer = {0, 0}; unsigned long kpar_slot;");
  open_struct(host, nest, "kpar_sum");
  host_add(host, "  unsigned long kpar_ready;");
  EACH (target, nest->targets) {
    host_add(host, "  %s_type %s%s;", target->name, target->name,
             target->is_array ? format("[%zu]", target->elements) : "");
  }
  close_struct(host);
  host_add(host,
           "struct kpar_sum kpar_before, *const kpar_sums = kpar_buffer_fit(&kpar_sums_buffer,\n"
           "  (kpar_chunks + kpar_batches) * sizeof *kpar_sums + kpar_batches * %d,\n"
           "  __alignof__(*kpar_sums), \"partial results\");\n"
           "for (kpar_slot = 0; kpar_slot < kpar_chunks; kpar_slot++) %s.kpar_ready = 0;",
           CACHE_LINE, sum_of("kpar_slot"));
  copy_targets(host, nest, in_struct("kpar_before"), in_target);
}

static void publish_sum(struct host *host, const struct nest *nest) {
  host_add(host, "struct kpar_sum *const kpar_sum = &%s;", sum_of("kpar_chunk"));
  copy_targets(host, nest, in_struct("(*kpar_sum)"), in_body);
  host_add(host, "__atomic_store_n(&kpar_sum->kpar_ready, 1, %d);", __ATOMIC_RELEASE);
}

/* Starts the chunk from the join of all earlier ones. */
static void take_prefix(struct host *host, const struct nest *nest) {
  struct place prefix = in_struct("kpar_prefix"), sum = in_struct("(*kpar_sum)");
  host_add(host,
           "for (; kpar_joined < kpar_chunk; kpar_joined++) {\n"
           "  struct kpar_sum *const kpar_sum = &%s;\n"
           "  if (!__atomic_load_n(&kpar_sum->kpar_ready, %d)) kpar_await(&kpar_sum->kpar_ready);",
           sum_of("kpar_joined"), __ATOMIC_ACQUIRE);
  join_scalars(host, nest, prefix.scalar, sum.scalar);
  join_arrays(host, nest, prefix.element, sum.element);
  host_add(host, "}");
  copy_targets(host, nest, in_body, prefix);
}

/* One pass over one chunk. Nothing comes after the last, so its sum is not needed. */
static void scan_chunk(struct host *host, const struct nest *nest) {
  host_add(host, "if (!kpar_final && kpar_chunk == kpar_chunks - 1) break;");
  each_scalar(host, nest, "%s_type %s = %s_start;");
  host_add(host, "if (kpar_final) {");
  take_prefix(host, nest);
  host_add(host, "} else {");
  reset_arrays(host, nest, in_struct("kpar_before").element);
  host_add(host, "}");
  chunk_iterations(host, nest);
  host_add(host, "if (!kpar_final) {");
  publish_sum(host, nest);
  /* The total is the last inclusive value, to the bit. */
  host_add(host, "} else if (kpar_chunk == kpar_chunks - 1) {");
  copy_targets(host, nest, in_target, in_body);
  host_add(host, "}");
}

void host_scan(struct host *host, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  declare_batches(host, nest);
  declare_sums(host, nest);
  open_threads(host, kernel, "kpar_caller && kpar_batches > 1", "");
  host_add(host, "struct kpar_sum kpar_prefix = kpar_before;\n"
                 "unsigned long kpar_joined = 0, kpar_turn;\n"
                 "#pragma omp for schedule(static, 1) nowait\n"
                 "for (kpar_turn = 0; kpar_turn < kpar_batches; kpar_turn++) {\n"
                 "const unsigned long kpar_stop =\n"
                 "  kpar_turn + 1 < kpar_batches ? (kpar_turn + 1) * kpar_batch : kpar_chunks;\n"
                 "unsigned long kpar_chunk; int kpar_final;");
  /* Unrolling takes the test for the pass out of the body. It would spoil a vector loop, which has
   * its own copy anyway. */
  if (!nest->vectorize)
    host_add(host, "#pragma %s",
             host->unit->clang_host ? "clang loop unroll(full)" : "GCC unroll 2");
  host_add(host,
           "for (kpar_final = 0; kpar_final < 2; kpar_final++)\n"
           "for (kpar_chunk = kpar_turn * kpar_batch; kpar_chunk < kpar_stop; kpar_chunk++) {");
  scan_chunk(host, nest);
  host_add(host, "} }");
  close_threads(host, kernel);
  host_add(host, "kpar_buffer_release(&kpar_sums_buffer);");
}
