/* Host loops: their trip counts, and a range of iterations as a vector loop. */
#include "host.h"

#include <stdlib.h>
#include <string.h>

static const char *type_of(const struct loop *loop) { return format("kpar_l%u_type", loop->id); }

void host_trip_counts(struct host *host, const struct parallel *parallel) {
  /* The headers never run as written, but the compiler should still warn about them. */
  host_add(host, "if (0)");
  EACH(loop, parallel->loops) { host_copy(host, loop->header); }
  host_add(host, "{}");
  const char *failure = format("kpar_kernel_fail(&kpar_kernel%u, %%s)", host->kernel->parallel->id);
  EACH(loop, parallel->loops) {
    if (loop->deduced_type)
      host_add(host, "%s %s;", loop->deduced_type, loop->index);
    else if (!loop->outlives)
      host_add(host, "%s;", host_expression(host, loop->declaration));
    host_add(host, "typedef __typeof__(((void)0, %s)) %s;", loop->index, type_of(loop));
    struct loop_text text = {
        .type = type_of(loop),
        .compared_as = loop->compared_as,
        .first = host_expression(host, loop->first),
        .bound = host_expression(host, loop->bound),
        .step = format("%s(long)(%s)", loop->subtracts ? "-" : "",
                       host_expression(host, loop->step_size)),
    };
    host_add(host, "%s",
             trip_count(loop, &text, loop == parallel->loops.items ? NULL : loop - 1, failure));
  }
}

void host_known_starts(struct host *host, const struct parallel *parallel) {
  EACH(loop, parallel->loops) {
    const char *first = source_code(&host->unit->source, loop->first);
    if (!first[strspn(first, "0123456789 ")])
      host_add(host, "%s kpar_l%u_first = %s;", type_of(loop), loop->id, first);
  }
}

void host_final_indices(struct host *host, const struct parallel *parallel) {
  EACH(loop, parallel->loops) {
    if (loop->outlives)
      host_add(host, "if (kpar_l%u_reached) %s = kpar_l%u_last;", loop->id, loop->index, loop->id);
  }
}

static void declare_private(struct host *host, const struct private_variable *variable) {
  const char *name = variable->name;
  const char *buffer = format("kpar_buffer_fit(&kpar_buffers[%u]", variable->buffer);
  if (variable->count) {
    host_add(host, "__typeof__(&%s[0]) kpar_private%u = %s, (unsigned long)(%s) * sizeof %s[0],",
             name, variable->buffer, buffer, variable->count, name);
    host_add(host, "    __alignof__(%s[0]), %s), %s = kpar_private%u - (%s);", name, quoted(name),
             name, variable->buffer, variable->first);
  } else if (variable->pooled) {
    host_add(host, "__typeof__(%s) *%s = %s, sizeof *%s, __alignof__(*%s), %s);", name, name,
             buffer, name, name, quoted(name));
  } else {
    host_add(host, "__typeof__(%s) %s;", name, name);
  }
}

static void body(struct host *host, const struct parallel *parallel) {
  EACH(variable, parallel->privates) { declare_private(host, variable); }
  host_copy(host, parallel->body);
}

/* OpenMP's own idempotent operators start from infinities and ignore how the body treats a NaN. */
static void simd_directive(struct host *host, const struct parallel *parallel) {
  struct text clauses = {0};
  EACH(target, parallel->targets) {
    const char *op = operator_name(target->op);
    if (is_idempotent(target->op)) {
      op = format("%s_join", target->name);
      host_add(host,
               "#pragma omp declare reduction(%s : %s_type : %s) initializer(omp_priv = omp_orig)",
               op, target->name, joined(target, "omp_out", "omp_in", NULL));
    }
    text_add(&clauses, " reduction(%s : %s)", op, target->name);
  }
  host_add(host, "#pragma omp simd%s", text_string(&clauses));
}

/* A 32-bit index made from a 64-bit counter might wrap, for all that the vectoriser can see. */
static bool counts_in_32_bits(const struct loop *loop) {
  if (loop->pointer || loop->bits != 32 || !loop->step || labs(loop->step) > 1L << 20) return false;
  if (loop->relation == UNEQUAL) return !loop->is_unsigned;
  return (loop->step > 0) == (loop->relation == BELOW || loop->relation == AT_MOST);
}

const char *has_negative_zero(const struct target *target, const char *value) {
  const char *test = "(%s == 0 && __builtin_signbit(%s))";
  if (!target->complex) return format(test, value, value);
  const char *real = format("__real__ %s", value), *imaginary = format("__imag__ %s", value);
  return format("(%s || %s)", format(test, real, real), format(test, imaginary, imaginary));
}

/* The last loop of the nest, from iteration `begin` up to `end`. */
static void counted_loop(struct host *host, const struct parallel *parallel, const char *begin,
                         const char *end, bool in_lanes) {
  const struct loop *loop = &parallel->loops.items[parallel->loops.count - 1];
  const char *k = format("kpar_k%u", parallel->id), *index = index_at(loop, type_of(loop), k);
  const char *type = "unsigned long", *advance = "< %s_end; %s++";
  if (counts_in_32_bits(loop)) {
    type = loop->is_unsigned ? "unsigned" : "int";
    begin = index_at(loop, type, begin);
    end = index_at(loop, type, end);
    index = k;
    advance = format(loop->step > 0 ? "< %%s_end; %%s += %ld" : "> %%s_end; %%s -= %ld",
                     labs(loop->step));
  }
  host_add(host, "{ %s %s; const %s %s_begin = %s, %s_end = %s;", type, k, type, k, begin, k, end);
  if (in_lanes) simd_directive(host, parallel);
  host_add(host, "for (%s = %s_begin; %s %s) {\n%s %s = %s;", k, k, k, format(advance, k, k),
           type_of(loop), loop->index, index);
  body(host, parallel);
  host_add(host, "} }");
}

/* A body that vectorises has no label and no static variable, so it can be copied. */
static void second_copy(struct host *host, const struct parallel *parallel, const char *begin,
                        const char *end, bool in_lanes) {
  bool repeating = host->repeating;
  host->repeating = true;
  counted_loop(host, parallel, begin, end, in_lanes);
  host->repeating = repeating;
}

/* Lanes start from 0.0, so a sum that is -0.0 so far stays out of them. An `else` must follow. */
static void keep_negative_zeros(struct host *host, const struct parallel *parallel,
                                const char *begin, const char *end) {
  struct text test = {0};
  EACH(target, parallel->targets) {
    if (is_floating_sum(target)) text_add(&test, " || %s", has_negative_zero(target, target->name));
  }
  if (!test.length) return;
  host_add(host, "if (__builtin_expect(0%s, 0))", test.data);
  second_copy(host, parallel, begin, end, false);
  host_add(host, "else");
}

static void innermost(struct host *host, const struct parallel *parallel, const char *begin,
                      const char *end) {
  if (!parallel->vectorize || parallel->pattern != KPAR_PATTERN_SCAN) {
    if (parallel->vectorize) keep_negative_zeros(host, parallel, begin, end);
    counted_loop(host, parallel, begin, end, parallel->vectorize);
    return;
  }
  /* Only the first pass is a plain sum. */
  host_add(host, "if (!kpar_final) { const int kpar_final = 0;");
  keep_negative_zeros(host, parallel, begin, end);
  second_copy(host, parallel, begin, end, true);
  host_add(host, "} else");
  counted_loop(host, parallel, begin, end, false);
}

static const char *position_in(const struct loop *loop) { return format("kpar_l%u_at", loop->id); }

static void declare_index(struct host *host, const struct loop *loop) {
  host_add(host, "%s %s = %s;", type_of(loop), loop->index,
           index_at(loop, type_of(loop), position_in(loop)));
}

/* The nest's position in iteration number `begin`. */
static void find_position(struct host *host, const struct parallel *parallel, const char *begin) {
  const struct loop *first = parallel->loops.items, *last = first + parallel->loops.count - 1;
  host_add(host, "unsigned long kpar_rest = %s;", begin);
  for (const struct loop *loop = last; loop > first; loop--)
    host_add(host, "unsigned long %s = kpar_rest %% kpar_l%u_count; kpar_rest /= kpar_l%u_count;",
             position_in(loop), loop->id, loop->id);
  host_add(host, "unsigned long %s = kpar_rest;", position_in(first));
}

/* Takes part of a row, or whole rows up to the end of their plane, and then counts on like an
 * odometer. Rows of one length get a loop of their own, so a short one's set-up is done once. */
static void rows(struct host *host, const struct parallel *parallel, const char *begin,
                 const char *end) {
  const struct loop *first = parallel->loops.items, *last = first + parallel->loops.count - 1;
  const struct loop *across = last - 1;
  const char *column = position_in(last), *row = position_in(across);
  host_add(host, "{ unsigned long kpar_left = (%s) - (%s);", end, begin);
  find_position(host, parallel, begin);
  host_add(host,
           "while (kpar_left) {\n"
           "unsigned long kpar_run = kpar_l%u_count - %s, kpar_rows = 1;\n"
           "if (kpar_run >= kpar_left) kpar_run = kpar_left;\n"
           "else if (!%s) kpar_rows = kpar_left / kpar_run;",
           last->id, column, column);
  host_add(host, "if (kpar_rows > kpar_l%u_count - %s) kpar_rows = kpar_l%u_count - %s;",
           across->id, row, across->id, row);
  host_add(host, "kpar_left -= kpar_rows * kpar_run;");
  for (const struct loop *loop = first; loop < across; loop++) declare_index(host, loop);
  host_add(host, "for (; kpar_rows; kpar_rows--, %s++) {", row);
  declare_index(host, across);
  innermost(host, parallel, column, format("%s + kpar_run", column));
  host_add(host, "}\n%s = 0;", column);
  for (const struct loop *loop = across; loop > first; loop--)
    host_add(host, "if (%s < kpar_l%u_count) continue; %s = 0; %s++;", position_in(loop), loop->id,
             position_in(loop), position_in(loop - 1));
  host_add(host, "} }");
}

void host_iterations(struct host *host, const struct parallel *parallel, const char *begin,
                     const char *end) {
  if (parallel->loops.count > 1) {
    rows(host, parallel, begin, end);
  } else if (parallel->loops.count == 1) {
    innermost(host, parallel, begin, end);
  } else {
    host_add(host, "{");
    body(host, parallel);
    host_add(host, "}");
  }
}

/* GCC adds the iterations that fill no vector to a lane in memory, and then stalls on loading the
 * lanes. That is much of a short reduction's time, so those iterations get a loop of their own. */
static void inner_row(struct host *host, const struct parallel *parallel, const char *count) {
  enum { LANES = 8 };
  bool splits = parallel->targets.count && !host->unit->clang_host;
  const char *whole = splits ? format("%s / %d * %d", count, LANES, LANES) : count;
  keep_negative_zeros(host, parallel, "0", whole);
  counted_loop(host, parallel, "0", whole, true);
  if (splits) second_copy(host, parallel, whole, count, false);
}

/* Plain loops, so that constant bounds stay in the compiler's sight. */
static void whole_nest(struct host *host, const struct parallel *parallel,
                       const struct loop *loop) {
  const char *count = format("kpar_l%u_count", loop->id), *at = position_in(loop);
  if (loop == &parallel->loops.items[parallel->loops.count - 1]) {
    inner_row(host, parallel, count);
    return;
  }
  host_add(host, "{ unsigned long %s; for (%s = 0; %s < %s; %s++) {", at, at, at, count, at);
  declare_index(host, loop);
  whole_nest(host, parallel, loop + 1);
  host_add(host, "} }");
}

/* On the host a team is one thread, so a loop inside it is a vector loop or stays as it is. */
void host_inner_loop(struct host *host, const struct site *site) {
  const struct parallel *parallel = site->parallel;
  host_add(host, "{");
  if (!parallel->vectorize) {
    EACH(variable, parallel->privates) { declare_private(host, variable); }
    host_copy(host, site->statement);
    host_add(host, "}");
    return;
  }
  host_trip_counts(host, parallel);
  host_add(host, "if (%s != 0) {", total_trips(parallel));
  EACH(target, parallel->targets) {
    host_add(host, "typedef __typeof__(((void)0, %s)) %s_type;", target->lvalue, target->name);
    host_add(host, "%s_type %s = %s ? %s : 0;", target->name, target->name,
             target->exists ? target->exists : "1", target->lvalue);
  }
  whole_nest(host, parallel, parallel->loops.items);
  EACH(target, parallel->targets) {
    host_add(host, "if (%s) %s = %s;", target->exists ? target->exists : "1", target->lvalue,
             target->name);
  }
  host_add(host, "}");
  host_final_indices(host, parallel);
  host_add(host, "}");
}

static void clang_hints(struct host *host, const struct hints *hints) {
  if (hints->independent || hints->vectorize)
    host_add(host, "#pragma clang loop vectorize(%s)",
             hints->independent ? "assume_safety" : "enable");
  if (hints->unroll_count)
    host_add(host, "#pragma clang loop unroll_count(%ld)", hints->unroll_count);
  else if (hints->unroll)
    host_add(host, "#pragma clang loop unroll(enable)");
}

/* GCC takes `omp simd`, its only way to ask for vectors, with no other hint. It also needs a count
 * to unroll by. */
static void gcc_hints(struct host *host, const struct hints *hints) {
  if (hints->independent && hints->vectorize) {
    host_add(host, "#pragma omp simd");
    return;
  }
  if (hints->independent) host_add(host, "#pragma GCC ivdep");
  if (hints->unroll)
    host_add(host, "#pragma GCC unroll %ld", hints->unroll_count ? hints->unroll_count : 8);
}

void host_hints(struct host *host, const struct site *site) {
  if (host->unit->clang_host)
    clang_hints(host, &site->hints);
  else
    gcc_hints(host, &site->hints);
  host_copy(host, site->range);
}
