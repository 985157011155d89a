/* The host code that replaces a kernel: it tells the runtime, then launches or runs the loop. */
#include "host_schedules.h"

static void scalar_target(struct host *host, const struct target *target) {
  const char *name = target->name, *lvalue = target->host.lvalue;
  host_add(host, "typedef __typeof__(((void)0, %s)) %s_type;", lvalue, name);
  /* A plain variable goes through a copy, so that its address is never taken. */
  if (target->host.exists)
    host_add(host, "%s_type %s_unused = {0}, *%s_where = %s ? (%s_type *)&(%s) : &%s_unused;", name,
             name, name, target->host.exists, name, lvalue, name);
  else if (target->addressable)
    host_add(host, "%s_type *%s_where = (%s_type *)&(%s);", name, name, name, lvalue);
  else
    host_add(host, "%s_type %s_copy = %s, *%s_where = &%s_copy;", name, name, lvalue, name, name);
  host_add(host, "const unsigned long %s_count = 1;", name);
}

/* A loop that never updates its target may reach it through a null pointer. It is then empty. */
static const char *if_it_exists(const struct target *target, const char *value) {
  return target->host.exists ? format("%s ? %s : 0", target->host.exists, value) : value;
}

static void array_target(struct host *host, const struct target *target) {
  const char *name = target->name;
  struct text element = {0};
  for (unsigned i = 0; i < target->dimensions; i++) text_add(&element, "[0]");
  host_add(host, "const __auto_type %s_rows = %s;", name,
           if_it_exists(target, format("&(%s)[0]", target->host.lvalue)));
  host_add(host, "typedef __typeof__(((void)0, %s_rows%s)) %s_type;", name, element.data, name);
  host_add(host, "const long %s_first = %s;", name,
           target->host.count ? if_it_exists(target, format("(%s)", target->host.first)) : "0");
  host_add(host, "%s_type *%s_where = (%s_type *)(%s_rows + %s_first);", name, name, name, name,
           name);
  if (!target->host.count) {
    host_add(
        host, "const unsigned long %s_count = %s;", name,
        if_it_exists(target, format("sizeof(%s) / sizeof(%s_type)", target->host.lvalue, name)));
    return;
  }
  host_add(host, "const long %s_length = %s;", name,
           if_it_exists(target, format("(%s)", target->host.count)));
  host_add(host, "if (%s_length < 0) kpar_kernel_fail(&kpar_kernel%u, %s);", name,
           host->kernel->nest->id,
           quoted(format("the section %s has a negative length", target->text)));
  host_add(host, "const unsigned long %s_count = %s_length * (sizeof *%s_rows / sizeof(%s_type));",
           name, name, name, name);
}

static void declare_target(struct host *host, const struct target *target) {
  if (target->is_array)
    array_target(host, target);
  else
    scalar_target(host, target);
  if (!is_idempotent(target->op))
    host_add(host, "%s_type %s_start = %s;", target->name, target->name,
             identity(target, format("%s_type", target->name), NULL, target->host.identity));
}

static void check_apart(struct host *host, const struct target *a, const struct target *b) {
  if (!a->addressable || !b->addressable || b->is_nan_flag) return;
  host_add(host,
           "if ((char *)%s_where < (char *)(%s_where + %s_count) && (char *)%s_where < (char "
           "*)(%s_where + %s_count))",
           a->name, b->name, b->name, b->name, a->name, a->name);
  host_add(
      host, "  kpar_kernel_fail(&kpar_kernel%u, %s);", host->kernel->nest->id,
      quoted(format("its targets %s and %s overlap; name one array or section that covers both",
                    a->text, b->text)));
}

static void operands(struct host *host, const struct kernel *kernel) {
  struct text list = {0};
  EACH (argument, kernel->arguments) {
    size_t number = (size_t)(argument - kernel->arguments.items);
    if (argument->kind == KPAR_ARGUMENT_VALUE) {
      host_add(host, "  __auto_type kpar_value%zu = (%s);", number, argument->host);
      host_add(host, "  _Static_assert(sizeof kpar_value%zu == %zu, %s);", number, argument->size,
               quoted(format("kpar and the compiler disagree on the size of %s", argument->text)));
      text_add(&list, "{&kpar_value%zu, 0}, ", number);
    } else if (argument->kind == KPAR_ARGUMENT_PATH) {
      text_add(&list, "{0, 0}, ");
    } else {
      text_add(&list, "{%s, %s}, ", argument->host, argument->bytes);
    }
  }
  host_add(host, "  const struct kpar_operand kpar_operands[] = {%s{0, 0}};", text_string(&list));
  host_add(host, "  kpar_launch.operands = kpar_operands;");
}

static void scratch_requests(struct host *host, const struct kernel *kernel) {
  host_add(host, "  kpar_launch.scratch = 0; kpar_launch.scratch_count = 0;");
  if (!kernel->symbol || !kernel->scratch.count) return;
  host_add(host, "  struct kpar_scratch kpar_scratch[] = {");
  EACH (scratch, kernel->scratch) {
    host_add(host, "    {%s, %s, %zu, %d, %d, 0, 0},", quoted(scratch->text), scratch->bytes,
             scratch->alignment, scratch->owner, scratch->level);
  }
  host_add(host, "  };\n  kpar_launch.scratch = kpar_scratch; kpar_launch.scratch_count = %zu;",
           kernel->scratch.count);
}

static void longest(struct host *host, const char *member, string_list trips) {
  host_add(host, "  kpar_launch.%s = 0;", member);
  EACH (count, trips) {
    host_add(
        host,
        "  { const long kpar_n = %s; if (kpar_n > (long)kpar_launch.%s) kpar_launch.%s = kpar_n; }",
        *count, member, member);
  }
}

static void submit(struct host *host, const struct kernel *kernel) {
  struct text counts = {0};
  EACH (loop, kernel->nest->loops) {
    text_add(&counts, "kpar_l%u_count, ", loop->id);
  }
  const char *tested = kernel->test ? format(", %s", host_test_values(host, kernel)) : "";
  host_add(host, "if (kpar_begin%s(&kpar_launch, &kpar_kernel%u, kpar_label, kpar_trips%s)) {",
           *tested ? "_tested" : "", kernel->nest->id, tested);
  host_add(host, "  const unsigned long kpar_counts[] = {%s1}; kpar_launch.counts = kpar_counts;",
           text_string(&counts));
  const struct loop *last = kernel->nest->loops.items;
  if (last) last += kernel->nest->loops.count - 1;
  host_add(host, "  kpar_launch.row_start = %s;",
           last && last->step == 1 && !last->pointer ? format("kpar_l%u_first", last->id) : "0");
  operands(host, kernel);
  scratch_requests(host, kernel);
  host_schedules(host, kernel);
  host_add(
      host,
      "  kpar_launch.team_size = kpar_team_size; kpar_launch.vector_length = kpar_vector_length;");
  longest(host, "thread_trips", kernel->thread_trips);
  longest(host, "vector_trips", kernel->vector_trips);
  host_add(host, "  kpar_submit(&kpar_launch);\n}");
}

static void run_on_host(struct host *host, const struct kernel *kernel) {
  /* Each thread gets these by value, since reading the launch would cost it a cache miss. */
  host_add(host, "struct kpar_caller *const kpar_caller = kpar_launch.caller;\n"
                 "const unsigned long kpar_brief = kpar_launch.brief;\n"
                 "struct kpar_watch *const kpar_watch = kpar_launch.watch;\n"
                 "const int kpar_in_order = kpar_launch.collision != 0;");
  EACH (target, kernel->nest->targets) {
    const char *name = target->name;
    if (!target->is_array && is_idempotent(target->op))
      host_add(host, "const %s_type %s_start = %s;", name, name,
               identity(target, format("%s_type", name), format("*%s_where", name), NULL));
    /* A sum can only end as -0.0 if it starts so; otherwise 0.0 serves, and suits vector lanes. */
    if (!target->is_array && is_floating_sum(target))
      host_add(host, "if (!%s) %s_start = 0;",
               has_negative_zero(target, format("(*%s_where)", name)), name);
  }
  /* Only in order does no partial result start from the identity. */
  if (kernel->test && kernel->test->custom_targets.count) {
    host_add(host, "if (kpar_in_order) {");
    bool repeating = host->repeating;
    host->repeating = true;
    host_in_order(host, kernel);
    host->repeating = repeating;
    host_add(host, "break; }");
  }
  if (kernel->nest->in_order)
    host_in_order(host, kernel);
  else if (kernel->nest->pattern == KPAR_PATTERN_SCAN)
    host_scan(host, kernel);
  else
    host_unordered(host, kernel);
}

static void positive_clause(struct host *host, const char *name, const char *value, int absent) {
  host_add(host, "const long kpar_%s = %s;", name, value ? value : format("%d", absent));
  if (value)
    host_add(host,
             "if (kpar_%s < 1) kpar_kernel_fail(&kpar_kernel%u, \"its %s must be at least 1\");",
             name, host->kernel->nest->id, name);
}

void host_kernel(struct host *host, const struct site *site) {
  const struct kernel *kernel = host->kernel = site->kernel;
  const struct nest *nest = kernel->nest;
  host_add(host, "{ struct kpar_launch kpar_launch; const char *const kpar_label = %s;",
           kernel->label ? kernel->label : "0");
  host_layouts(host, nest);
  /* Clauses come before the loop headers, whose indices may hide the names in them. */
  positive_clause(host, "team_size", kernel->team_size, 0);
  positive_clause(host, "vector_length", kernel->vector_length, 0);
  if (kernel->dynamic) positive_clause(host, "chunk_size", kernel->chunk, 1);
  EACH (target, nest->targets) {
    declare_target(host, target);
    for (const struct target *earlier = nest->targets.items; earlier < target; earlier++)
      check_apart(host, earlier, target);
  }
  host_add(host, "{");
  if (kernel->test)
    host_add(host, "long kpar_tested[%zu] = {0};", larger(kernel->test->values.count, 1));
  if (nest->loops.count) host_trip_counts(host, nest);
  host_add(host, "const unsigned long kpar_trips = %s;", total_trips(nest));
  submit(host, kernel);
  host_add(host, "if (kpar_launch.on_host && kpar_trips) do {");
  run_on_host(host, kernel);
  host_add(host, "} while (%s);\nkpar_end(&kpar_launch);",
           is_watched_on_host(kernel) ? "kpar_launch.watch && kpar_run_again(&kpar_launch)" : "0");
  host_recheck_bounds(host, nest);
  host_final_indices(host, nest);
  host_add(host, "}");
  EACH (target, nest->targets) {
    if (!target->addressable) host_add(host, "%s = %s_copy;", target->host.lvalue, target->name);
  }
  host_add(host, "}");
  host->kernel = NULL;
}
