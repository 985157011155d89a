/* The parallel region of a host kernel, and the partial results in it. */
#include "host_threads.h"

static const char *named(const char *pattern, const struct target *target) {
  return format(pattern, target->name, target->name, target->name);
}

const char *join(const struct target *target, const char *into, const char *from) {
  return joined(target, named(into, target), named(from, target), target->host.function);
}

void each_scalar(struct host *host, const struct nest *nest, const char *statement) {
  EACH (target, nest->targets) {
    if (!target->is_array) host_add(host, "%s", named(statement, target));
  }
}

static void each_element(struct host *host, const struct target *target, const char *statement) {
  host_add(host, "{ unsigned long kpar_e; for (kpar_e = 0; kpar_e < %s_count; kpar_e++) %s; }",
           target->name, statement);
}

void each_array(struct host *host, const struct nest *nest, const char *statement) {
  EACH (target, nest->targets) {
    if (target->is_array) each_element(host, target, named(statement, target));
  }
}

void join_scalars(struct host *host, const struct nest *nest, const char *into, const char *from) {
  EACH (target, nest->targets) {
    if (target->is_array || target->is_location) continue;
    const char *to = named(into, target), *value = named(from, target);
    if (has_location(target->op))
      host_add(host, "if (%s) { %s = %s; %s = %s; }", replaces(target, to, value), to, value,
               named(into, target + 1), named(from, target + 1));
    else
      host_add(host, "%s;", join(target, into, from));
  }
}

void join_arrays(struct host *host, const struct nest *nest, const char *into, const char *from) {
  EACH (target, nest->targets) {
    if (target->is_array) each_element(host, target, join(target, into, from));
  }
}

void reset_arrays(struct host *host, const struct nest *nest, const char *before) {
  EACH (target, nest->targets) {
    if (!target->is_array) continue;
    const char *start = named(is_idempotent(target->op) ? before : "%s_start", target);
    each_element(host, target, format("%s_own[kpar_e] = %s", target->name, start));
  }
}

/* A thread has one copy of each array target. */
static void declare_copy(struct host *host, const struct target *target, const char *room) {
  const char *name = target->name;
  host_add(host, "struct kpar_buffer %s_own_buffer = {0, 0};", name);
  host_add(host, "%s_type *const %s_own = %s", name, name, named(room, target));
  host_add(
      host,
      "  kpar_buffer_fit(&%s_own_buffer, %s_count * sizeof(%s_type), __alignof__(%s_type), %s);",
      name, name, name, name, quoted(target->text));
  host_add(host, "const __auto_type %s = (__typeof__(%s_rows))%s_own - %s_first;", name, name, name,
           name);
}

void declare_thread_limit(struct host *host) {
  host_add(host, "const unsigned long kpar_most = kpar_caller ? kpar_thread_limit() : 1;");
}

void open_threads(struct host *host, const struct kernel *kernel, const char *worthwhile,
                  const char *array_room) {
  struct text copied = {0};
  EACH (argument, kernel->arguments)
    if (argument->is_copied)
      text_add(&copied, "%s%s", copied.length ? ", " : " firstprivate(", argument->text);
  host_add(host, "#pragma omp parallel if (%s)%s%s\n{", worthwhile, text_string(&copied),
           copied.length ? ")" : "");
  host_known_starts(host, kernel->nest);
  host_add(host, "kpar_worker_enter(kpar_caller, kpar_brief);");
  if (kernel->buffers)
    host_add(host, "struct kpar_buffer kpar_buffers[%u] = {{0, 0}};", kernel->buffers);
  EACH (target, kernel->nest->targets) {
    if (target->is_array) declare_copy(host, target, array_room);
  }
}

void close_threads(struct host *host, const struct kernel *kernel) {
  EACH (target, kernel->nest->targets) {
    if (target->is_array) host_add(host, "kpar_buffer_release(&%s_own_buffer);", target->name);
  }
  for (unsigned i = 0; i < kernel->buffers; i++)
    host_add(host, "kpar_buffer_release(&kpar_buffers[%u]);", i);
  host_add(host, "kpar_worker_leave(kpar_caller);");
  host_add(host, "}");
}

void declare_chunks(struct host *host, const char *size) {
  host_add(host,
           "const unsigned long kpar_size = %s, kpar_chunks = (kpar_trips - 1) / kpar_size + 1;",
           size);
}

void chunk_iterations(struct host *host, const struct nest *nest) {
  host_add(host,
           "const unsigned long kpar_from = kpar_chunk * kpar_size,\n"
           "  kpar_to = kpar_trips - kpar_from < kpar_size ? kpar_trips : kpar_from + kpar_size;");
  host_iterations(host, nest, "kpar_from", "kpar_to");
}

void open_struct(struct host *host, const struct nest *nest, const char *tag) {
  bool reversed = semantics_at(&host->unit->semantics, nest->offset)->reversed;
  host_add(host, "#pragma pack(push)\n#pragma pack()\nstruct %s%s {",
           reversed ? "__attribute__((__scalar_storage_order__(\"little-endian\"))) " : "", tag);
}

void close_struct(struct host *host) { host_add(host, "};\n#pragma pack(pop)"); }
