/* Loops and reductions on OpenMP threads.
 *
 * Iterations are cut into chunks. Where scalars are joined, the cuts depend on the trip count alone
 * and chunks are joined in order, so neither the thread count nor the schedule changes a bit. */
#include "host_threads.h"

enum {
  MOST_CHUNKS = 1024, /* fewer would share out unevenly among 48 or 96 threads */
  LIGHT_CHUNK = 512,  /* iterations of a light body that are worth a partial result */
  FEW_BYTES = 32768,  /* of array copies, which one thread joins sooner than all pass a barrier */
  PADDING = 1024      /* keeps threads off each other's cache lines */
};

static bool has_targets(const struct nest *nest, bool arrays) {
  EACH (target, nest->targets) {
    if (target->is_array == arrays) return true;
  }
  return false;
}

/* A light body gets whole vectors and cache lines. */
static const char *chunk_size(const struct nest *nest, const char *cuts) {
  return format(nest->light ? "((kpar_trips - 1) / %s | 15) + 1" : "(kpar_trips - 1) / %s + 1",
                cuts);
}

/* Scalar targets: a partial result for each chunk. */

static void declare_parts(struct host *host, const struct nest *nest) {
  /* A power of two, so that the usual thread counts get equal shares. */
  host_add(host,
           "unsigned long kpar_cuts = 1;\n"
           "while (kpar_cuts < %d && kpar_cuts * %d < kpar_trips) kpar_cuts *= 2;",
           MOST_CHUNKS, nest->light ? 2 * LIGHT_CHUNK : 1);
  declare_chunks(host, chunk_size(nest, "kpar_cuts"));
  host_add(host, "struct kpar_buffer kpar_parts_buffer = {0, 0};");
  open_struct(host, nest, "kpar_partials");
  each_scalar(host, nest, "  %s_type %s;");
  close_struct(host);
  host_add(host,
           "struct kpar_partials *const kpar_parts = kpar_buffer_fit(&kpar_parts_buffer,\n"
           "  kpar_chunks * sizeof *kpar_parts, __alignof__(*kpar_parts), \"partial results\");");
}

static void join_parts(struct host *host, const struct nest *nest) {
  each_scalar(host, nest, "%s_type %s = *%s_where;");
  host_add(host,
           "unsigned long kpar_part;\nfor (kpar_part = 0; kpar_part < kpar_chunks; kpar_part++) {");
  join_scalars(host, nest, "%s", "kpar_parts[kpar_part].%s");
  host_add(host, "}");
  each_scalar(host, nest, "*%s_where = %s;");
  host_add(host, "kpar_buffer_release(&kpar_parts_buffer);");
}

/* Array targets: a copy for each thread. If those take few bytes, they lie in the caller's frame.
 */

static void declare_array_room(struct host *host, const struct nest *nest) {
  struct text bytes = {0};
  declare_thread_limit(host);
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (!target->is_array) continue;
    host_add(host, "const unsigned long %s_stride = %s_count + %d / sizeof(%s_type) + 1;", name,
             name, PADDING - 1, name);
    text_add(&bytes, " + %s_stride * sizeof(%s_type)", name, name);
  }
  host_add(host, "int kpar_used = 0; const int kpar_few = 0%s <= %d / kpar_most;", bytes.data,
           FEW_BYTES);
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (target->is_array)
      host_add(host,
               "%s_type *%s_copies[kpar_most], %s_room[kpar_few ? kpar_most * %s_stride : 1];",
               name, name, name, name);
  }
}

/* Threads share out the elements, and join each one's copies in order. */
static void join_large_copies(struct host *host, const struct nest *nest) {
  host_add(host, "const int kpar_threads = kpar_thread_count();\n"
                 "if (kpar_few) { if (!kpar_thread_number()) kpar_used = kpar_threads; }\n"
                 "else { unsigned long kpar_e; int kpar_t;");
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (target->is_array)
      host_add(host,
               "%s_copies[kpar_thread_number()] = %s_own;\n#pragma omp barrier\n"
               "#pragma omp for schedule(static)\n"
               "for (kpar_e = 0; kpar_e < %s_count; kpar_e++)\n"
               "  for (kpar_t = 0; kpar_t < kpar_threads; kpar_t++) %s;",
               name, name, name, join(target, "%s_where[kpar_e]", "%s_copies[kpar_t][kpar_e]"));
  }
  host_add(host, "}");
}

static void join_small_copies(struct host *host, const struct nest *nest) {
  host_add(host, "{ int kpar_t; for (kpar_t = 0; kpar_t < kpar_used; kpar_t++) {");
  join_arrays(host, nest, "%s_where[kpar_e]", "%s_room[kpar_t * %s_stride + kpar_e]");
  host_add(host, "} }");
}

/* The loop. */

/* Each thread works out its own, since all that it must be told costs a cache miss. */
static void one_chunk_each(struct host *host, const struct nest *nest) {
  host_add(host, "const unsigned long kpar_chunk = kpar_thread_number(), kpar_size = %s;",
           chunk_size(nest, "kpar_thread_count()"));
  host_add(host, "if (kpar_chunk * kpar_size < kpar_trips) {");
  chunk_iterations(host, nest);
  host_add(host, "}");
}

static void share_chunks(struct host *host, const struct kernel *kernel) {
  host_add(host, "unsigned long kpar_chunk;\n#pragma omp for schedule(%s) nowait",
           kernel->dynamic ? "dynamic" : "static");
  host_add(host, "for (kpar_chunk = 0; kpar_chunk < kpar_chunks; kpar_chunk++) {");
  each_scalar(host, kernel->nest, "%s_type %s = %s_start;");
  chunk_iterations(host, kernel->nest);
  each_scalar(host, kernel->nest, "kpar_parts[kpar_chunk].%s = %s;");
  host_add(host, "}");
}

/* Even a region of one thread costs a system call, which is far more than a short loop does. */
static void bypass_if_short(struct host *host, const struct nest *nest) {
  host_add(host, "if (!kpar_caller%s) {",
           is_watched_on_host(host->kernel) ? " && !kpar_watch" : "");
  bool repeating = host->repeating;
  host->repeating = true;
  host_plain_iterations(host, nest, "0", "kpar_trips");
  host->repeating = repeating;
  host_add(host, "} else");
  host->is_threaded = true;
}

void host_unordered(struct host *host, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  bool scalars = has_targets(nest, false), arrays = has_targets(nest, true);
  if (scalars)
    declare_parts(host, nest);
  else if (kernel->dynamic)
    declare_chunks(host, "kpar_chunk_size");
  if (arrays) declare_array_room(host, nest);

  if (nest->light && nest->vectorize && !nest->targets.count && !kernel->buffers)
    bypass_if_short(host, nest);
  open_threads(host, kernel, "kpar_caller != 0",
               "kpar_few ? %s_room + kpar_thread_number() * %s_stride :");
  reset_arrays(host, nest, "%s_where[kpar_e]");
  if (scalars || kernel->dynamic)
    share_chunks(host, kernel);
  else
    one_chunk_each(host, nest);
  if (arrays) join_large_copies(host, nest);
  close_threads(host, kernel);
  host->is_threaded = false;

  if (arrays) join_small_copies(host, nest);
  if (scalars) join_parts(host, nest);
}
