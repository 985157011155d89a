/* Spreads a kernel over OpenMP threads.
 *
 * Iterations are cut into chunks. Where results are joined, the cuts depend on the trip count alone
 * and chunks are joined in order, so neither the thread count nor the schedule changes a bit. */
#include "host.h"

enum {
  MOST_CHUNKS = 1024,
  LIGHT_CHUNK = 512,     /* iterations of a light body that are worth a partial result */
  LIGHT_THREADED = 2048, /* that are worth waking the threads */
  SCAN_CUTS = 16,        /* of a short scan that rounds */
  LIGHT_SCAN_THREADED = 8192,
  SCAN_CHUNK = 32768, /* whose input is still in the cache for the second pass */
  FEW_BYTES = 32768, /* of array copies, which one thread joins sooner than all pass a barrier */
  PADDING = 128      /* keeps threads off each other's cache lines */
};

static bool has_targets(const struct parallel *parallel, bool arrays) {
  EACH(target, parallel->targets) {
    if (target->is_array == arrays) return true;
  }
  return false;
}

static bool rounds(const struct parallel *parallel) {
  EACH(target, parallel->targets) {
    if (target->floating) return true;
  }
  return false;
}

/* `into` and `from` are patterns for a target's name. */
static const char *join(const struct target *target, const char *into, const char *from) {
  return joined(target, format(into, target->name), format(from, target->name), target->function);
}

static void join_scalars(struct host *host, const struct parallel *parallel, const char *into,
                         const char *from) {
  EACH(target, parallel->targets) {
    if (target->is_array || target->is_location) continue;
    const char *to = format(into, target->name), *value = format(from, target->name);
    if (has_location(target->op))
      host_add(host, "if (%s) { %s = %s; %s = %s; }", replaces(target, to, value), to, value,
               format(into, target[1].name), format(from, target[1].name));
    else
      host_add(host, "%s;", join(target, into, from));
  }
}

static void each_scalar(struct host *host, const struct parallel *parallel, const char *pattern) {
  EACH(target, parallel->targets) {
    const char *name = target->name;
    if (!target->is_array) host_add(host, "%s", format(pattern, name, name, name));
  }
}

static void each_element(struct host *host, const struct target *target, const char *statement) {
  host_add(host, "{ unsigned long kpar_e; for (kpar_e = 0; kpar_e < %s_count; kpar_e++) %s; }",
           target->name, statement);
}

/* A thread has one copy of each array target. Small ones of a reduction lie in the caller's frame.
 */
static void declare_arrays(struct host *host, const struct parallel *parallel) {
  EACH(target, parallel->targets) {
    if (!target->is_array) continue;
    const char *name = target->name;
    const char *room = parallel->pattern == KPAR_PATTERN_SCAN
                           ? ""
                           : format("kpar_few ? %s_room[kpar_thread_number()] : ", name);
    host_add(host, "struct kpar_buffer %s_own_buffer = {0, 0};", name);
    host_add(host,
             "%s_type *const %s_own = %skpar_buffer_fit(&%s_own_buffer, %s_count * sizeof(%s_type), "
             "__alignof__(%s_type), %s);",
             name, name, room, name, name, name, name, quoted(target->text));
    host_add(host, "const __auto_type %s = (__typeof__(%s_rows))%s_own - %s_first;", name, name,
             name, name);
  }
}

static void reset_arrays(struct host *host, const struct parallel *parallel, const char *before) {
  EACH(target, parallel->targets) {
    if (!target->is_array) continue;
    const char *start = format(is_idempotent(target->op) ? before : "%s_start", target->name);
    each_element(host, target, format("%s_own[kpar_e] = %s", target->name, start));
  }
}

static void open_threads(struct host *host, const struct kernel *kernel, const char *worthwhile) {
  struct text copied = {0};
  EACH(name, kernel->copied) {
    text_add(&copied, "%s%s", copied.length ? ", " : " firstprivate(", *name);
  }
  host_add(host, "#pragma omp parallel if (kpar_launch.threaded && %s)%s%s", worthwhile,
           text_string(&copied), copied.length ? ")" : "");
  host_add(host, "{ unsigned long kpar_chunk;");
  if (kernel->calls) host_add(host, "kpar_worker_enter();");
  if (kernel->buffers)
    host_add(host, "struct kpar_buffer kpar_buffers[%u] = {{0, 0}};", kernel->buffers);
  declare_arrays(host, kernel->parallel);
}

static void close_threads(struct host *host, const struct kernel *kernel) {
  EACH(target, kernel->parallel->targets) {
    if (target->is_array) host_add(host, "kpar_buffer_release(&%s_own_buffer);", target->name);
  }
  for (unsigned i = 0; i < kernel->buffers; i++)
    host_add(host, "kpar_buffer_release(&kpar_buffers[%u]);", i);
  if (kernel->calls) host_add(host, "kpar_worker_leave();");
  host_add(host, "}");
}

static void declare_chunks(struct host *host, const char *size) {
  host_add(host,
           "const unsigned long kpar_size = %s, kpar_chunks = (kpar_trips - 1) / kpar_size + 1;",
           size);
}

static void chunk_iterations(struct host *host, const struct parallel *parallel) {
  host_add(host,
           "const unsigned long kpar_from = kpar_chunk * kpar_size,\n"
           "  kpar_to = kpar_trips - kpar_from < kpar_size ? kpar_trips : kpar_from + kpar_size;");
  host_iterations(host, parallel, "kpar_from", "kpar_to");
}

static void cut_for_threads(struct host *host, const struct kernel *kernel) {
  const struct parallel *parallel = kernel->parallel;
  if (kernel->dynamic && !has_targets(parallel, false)) {
    declare_chunks(host, "kpar_chunk_size");
    return;
  }
  if (has_targets(parallel, false)) {
    /* A power of two, so that the usual thread counts get equal shares. */
    host_add(host,
             "unsigned long kpar_cuts = 1;\n"
             "while (kpar_cuts < %d && kpar_cuts * %d < kpar_trips) kpar_cuts *= 2;",
             MOST_CHUNKS, parallel->light ? 2 * LIGHT_CHUNK : 1);
  } else {
    host_add(host,
             "const unsigned long kpar_cuts = kpar_launch.threaded ? kpar_thread_limit() : 1;");
  }
  /* Whole vectors and cache lines. */
  declare_chunks(host, parallel->light ? "((kpar_trips - 1) / kpar_cuts | 15) + 1"
                                       : "(kpar_trips - 1) / kpar_cuts + 1");
}

static void declare_array_room(struct host *host, const struct parallel *parallel) {
  host_add(host, "const unsigned long kpar_most = kpar_launch.threaded ? kpar_thread_limit() : 1;\n"
                 "int kpar_used = 0; const int kpar_few = (0");
  EACH(target, parallel->targets) {
    if (target->is_array) host_add(host, "  + %s_count * sizeof(%s_type)", target->name, target->name);
  }
  host_add(host, "  ) <= %d / kpar_most;", FEW_BYTES);
  EACH(target, parallel->targets) {
    const char *name = target->name;
    if (target->is_array)
      host_add(host,
               "%s_type *%s_copies[kpar_most],\n"
               "  %s_room[kpar_most][kpar_few ? %s_count + %d / sizeof(%s_type) + 1 : 1];",
               name, name, name, name, PADDING, name);
  }
}

/* Threads share out the elements of large arrays, and join each one's copies in order. */
static void merge_large_arrays(struct host *host, const struct parallel *parallel) {
  host_add(host, "if (kpar_few) { if (!kpar_thread_number()) kpar_used = kpar_thread_count(); }\n"
                 "else { const int kpar_threads = kpar_thread_count(); unsigned long kpar_e; int kpar_t;");
  EACH(target, parallel->targets) {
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

static void merge_small_arrays(struct host *host, const struct parallel *parallel) {
  host_add(host, "{ int kpar_t; for (kpar_t = 0; kpar_t < kpar_used; kpar_t++) {");
  EACH(target, parallel->targets) {
    if (target->is_array)
      each_element(host, target, join(target, "%s_where[kpar_e]", "%s_room[kpar_t][kpar_e]"));
  }
  host_add(host, "} }");
}

static void unordered(struct host *host, const struct kernel *kernel) {
  const struct parallel *parallel = kernel->parallel;
  bool scalars = has_targets(parallel, false), arrays = has_targets(parallel, true);
  cut_for_threads(host, kernel);
  if (arrays) declare_array_room(host, parallel);
  if (scalars) {
    host_add(host, "struct kpar_buffer kpar_parts_buffer = {0, 0};\nstruct {");
    each_scalar(host, parallel, "  %s_type %s;");
    host_add(host, "} *const kpar_parts = kpar_buffer_fit(&kpar_parts_buffer, kpar_chunks * sizeof "
                   "*kpar_parts,\n"
                   "    __alignof__(*kpar_parts), \"partial results\");");
  }
  open_threads(host, kernel,
               parallel->light ? format("kpar_trips >= %d", LIGHT_THREADED) : "kpar_chunks > 1");
  reset_arrays(host, parallel, "%s_where[kpar_e]");
  host_add(host, "#pragma omp for schedule(%s) nowait", kernel->dynamic ? "dynamic" : "static");
  host_add(host, "for (kpar_chunk = 0; kpar_chunk < kpar_chunks; kpar_chunk++) {");
  each_scalar(host, parallel, "%s_type %s = %s_start;");
  chunk_iterations(host, parallel);
  each_scalar(host, parallel, "kpar_parts[kpar_chunk].%s = %s;");
  host_add(host, "}");
  if (arrays) merge_large_arrays(host, parallel);
  close_threads(host, kernel);
  if (arrays) merge_small_arrays(host, parallel);
  if (!scalars) return;
  each_scalar(host, parallel, "%s_type %s = *%s_where;");
  host_add(host,
           "unsigned long kpar_part;\nfor (kpar_part = 0; kpar_part < kpar_chunks; kpar_part++) {");
  join_scalars(host, parallel, "%s", "kpar_parts[kpar_part].%s");
  host_add(host, "}");
  each_scalar(host, parallel, "*%s_where = %s;");
  host_add(host, "kpar_buffer_release(&kpar_parts_buffer);");
}

/* Copies each target between patterns for its name. Those for arrays get a subscript. */
static void copy_targets(struct host *host, const struct parallel *parallel,
                         const char *const to[2], const char *const from[2]) {
  EACH(target, parallel->targets) {
    const char *left = format(to[target->is_array], target->name),
               *right = format(from[target->is_array], target->name);
    if (target->is_array)
      each_element(host, target, format("%s[kpar_e] = %s[kpar_e]", left, right));
    else
      host_add(host, "%s = %s;", left, right);
  }
}

static const char *const in_target[] = {"*%s_where", "%s_where"}, *const in_body[] = {"%s",
                                                                                      "%s_own"};
static const char *const in_start[] = {"kpar_before.%s", "kpar_before.%s"}, *const in_prefix[] = {
                                                                                "kpar_prefix.%s",
                                                                                "kpar_prefix.%s"};
static const char *const in_slot[] = {"kpar_sums[kpar_chunk].%s", "kpar_sums[kpar_chunk].%s"};

/* A cache line for each chunk's sum, so that threads wait for each other all at once, not in turn.
 */
static void declare_sums(struct host *host, const struct parallel *parallel) {
  host_add(host, "struct kpar_buffer kpar_sums_buffer = {0, 0}; unsigned long kpar_slot;\nstruct "
                 "__attribute__((__aligned__(64))) kpar_sum { unsigned long kpar_ready;");
  EACH(target, parallel->targets) {
    host_add(host, "  %s_type %s%s;", target->name, target->name,
             target->is_array ? format("[%zu]", target->elements) : "");
  }
  host_add(host, "} kpar_before, *const kpar_sums = kpar_buffer_fit(&kpar_sums_buffer, kpar_chunks "
                 "* sizeof *kpar_sums, __alignof__(*kpar_sums), \"partial results\");\n"
                 "for (kpar_slot = 0; kpar_slot < kpar_chunks; kpar_slot++) "
                 "kpar_sums[kpar_slot].kpar_ready = 0;");
  copy_targets(host, parallel, in_start, in_target);
}

static void publish_sum(struct host *host, const struct parallel *parallel) {
  copy_targets(host, parallel, in_slot, in_body);
  host_add(host, "__atomic_store_n(&kpar_sums[kpar_chunk].kpar_ready, 1, 3);");
}

/* Starts the chunk from the join of all earlier ones. */
static void take_prefix(struct host *host, const struct parallel *parallel) {
  host_add(host, "for (; kpar_joined < kpar_chunk; kpar_joined++) {\n"
                 "  kpar_await_turn(&kpar_sums[kpar_joined].kpar_ready, 1);");
  join_scalars(host, parallel, in_prefix[0], "kpar_sums[kpar_joined].%s");
  EACH(target, parallel->targets) {
    if (target->is_array)
      each_element(host, target,
                   join(target, "kpar_prefix.%s[kpar_e]", "kpar_sums[kpar_joined].%s[kpar_e]"));
  }
  host_add(host, "}");
  copy_targets(host, parallel, in_body, in_prefix);
}

/* The fewest iterations that are worth two passes on several threads. */
static int shortest_cut_scan(const struct parallel *parallel) {
  if (!parallel->light) return 2;
  return rounds(parallel) && !parallel->vectorize ? SCAN_CUTS * LIGHT_THREADED : LIGHT_SCAN_THREADED;
}

/* Where nothing rounds, the chunks may suit the threads; one thread then needs only one pass.
 * Otherwise a thread takes a batch of neighbours, so that few threads seldom wait for each other. */
static void cut_for_scan(struct host *host, const struct parallel *parallel) {
  host_add(host, "const unsigned long kpar_most = kpar_launch.threaded ? kpar_thread_limit() : 1;");
  host_add(host, "unsigned long kpar_cuts = kpar_trips < %d ? 1 : %s;", shortest_cut_scan(parallel),
           rounds(parallel) ? format("%d", parallel->light ? SCAN_CUTS : 4 * SCAN_CUTS)
                            : "kpar_most");
  host_add(host, "if (kpar_cuts > 1) kpar_cuts *= (kpar_trips - 1) / kpar_cuts / %d + 1;",
           SCAN_CHUNK);
  declare_chunks(host, "(kpar_trips - 1) / kpar_cuts + 1");
  host_add(host,
           "unsigned long kpar_batch = (kpar_chunks - 1) / kpar_most + 1;\n"
           "while (kpar_batch > 1 && kpar_batch * kpar_size > %d) kpar_batch /= 2;\n"
           "const unsigned long kpar_batches = (kpar_chunks - 1) / kpar_batch + 1;",
           SCAN_CHUNK);
}

/* One pass over one chunk. Nothing comes after the last, so its sum is not needed. */
static void scan_chunk(struct host *host, const struct parallel *parallel) {
  host_add(host, "if (!kpar_final && kpar_chunk == kpar_chunks - 1) break;");
  each_scalar(host, parallel, "%s_type %s = %s_start;");
  host_add(host, "if (kpar_final) {");
  take_prefix(host, parallel);
  host_add(host, "} else {");
  reset_arrays(host, parallel, "kpar_before.%s[kpar_e]");
  host_add(host, "}");
  chunk_iterations(host, parallel);
  host_add(host, "if (!kpar_final) {");
  publish_sum(host, parallel);
  /* The total is the last inclusive value, to the bit. */
  host_add(host, "} else if (kpar_chunk == kpar_chunks - 1) {");
  copy_targets(host, parallel, in_target, in_body);
  host_add(host, "}");
}

/* A thread sums its chunks, waits for the sums of the chunks before, and runs them again for their
 * final statements. Memory is read once. */
static void scan(struct host *host, const struct kernel *kernel) {
  const struct parallel *parallel = kernel->parallel;
  cut_for_scan(host, parallel);
  declare_sums(host, parallel);
  open_threads(host, kernel, "kpar_batches > 1");
  host_add(host, "struct kpar_sum kpar_prefix = kpar_before;\n"
                 "unsigned long kpar_joined = 0, kpar_turn;\n"
                 "#pragma omp for schedule(static, 1) nowait\n"
                 "for (kpar_turn = 0; kpar_turn < kpar_batches; kpar_turn++) {\n"
                 "const unsigned long kpar_stop = kpar_turn + 1 < kpar_batches ?\n"
                 "  (kpar_turn + 1) * kpar_batch : kpar_chunks;\n"
                 "int kpar_final;");
  /* Unrolling takes the test for the pass out of the body. It would spoil a vector loop, which has
   * its own copy anyway. */
  if (!parallel->vectorize)
    host_add(host, "#pragma %s",
             host->unit->clang_host ? "clang loop unroll(full)" : "GCC unroll 2");
  host_add(host, "for (kpar_final = 0; kpar_final < 2; kpar_final++)\n"
                 "for (kpar_chunk = kpar_turn * kpar_batch; kpar_chunk < kpar_stop; kpar_chunk++) {");
  scan_chunk(host, parallel);
  host_add(host, "} }");
  close_threads(host, kernel);
  host_add(host, "kpar_buffer_release(&kpar_sums_buffer);");
}

void host_threads(struct host *host, const struct kernel *kernel) {
  const struct parallel *parallel = kernel->parallel;
  EACH(target, parallel->targets) {
    if (!target->is_array && is_idempotent(target->op))
      host_add(host, "const %s_type %s_start = *%s_where;", target->name, target->name,
               target->name);
  }
  if (parallel->pattern == KPAR_PATTERN_SCAN)
    scan(host, kernel);
  else
    unordered(host, kernel);
}
