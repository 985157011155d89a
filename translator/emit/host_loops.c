/* Host loops: their trip counts, and a range of iterations as a vector loop. */
#include "host_as_written.h"
#include "host_tiles.h"

#include <stdlib.h>
#include <string.h>

static const char *type_of(const struct loop *loop) { return format("kpar_l%u_type", loop->id); }

static bool rechecks_bound(const struct nest *nest, const struct loop *loop) {
  EACH_NODE (node, nest->outer || is_vouched_for(nest) ? NULL : loop->bound)
    if (node->kind == NODE_CALL && !calls_library(node)) return true;
  return false;
}

static const char *compared_type(const struct loop *loop) {
  return loop->pointer ? type_of(loop) : host_name(loop->compared_as);
}

void host_trip_counts(struct host *host, const struct nest *nest) {
  /* The headers never run as written, but the compiler should still warn about them. */
  host_add(host, "if (0)");
  EACH (loop, nest->loops)
    host_copy(host, (struct range){offset_of(loop->node), loop->node->header_end});
  host_add(host, "{}");
  const char *failure = format("kpar_kernel_fail(&kpar_kernel%u, %%s)", host->kernel->nest->id);
  EACH (loop, nest->loops) {
    const char *first = host_expression(host, loop->first->range);
    struct range declaration = {offset_of(child(loop->node, LOOP_START)),
                                loop->index->declarator_end};
    if (!loop->outlives && loop->index->is_deduced)
      host_add(host, "__typeof__(((void)0, %s)) %s;", first, loop->index->name);
    else if (!loop->outlives)
      host_add(host, "%s;", host_expression(host, declaration));
    host_add(host, "typedef __typeof__(((void)0, %s)) %s;", loop->index->name, type_of(loop));
    struct loop_text text = {
        .type = type_of(loop),
        .compared_as = host_name(loop->compared_as),
        .first = first,
        .bound = host_expression(host, loop->bound->range),
        .step_size = loop->step_size ? host_expression(host, loop->step_size->range) : NULL,
    };
    if (rechecks_bound(nest, loop)) {
      host_add(host, "%s kpar_l%u_bound = 0;", compared_type(loop), loop->id);
      text.bound = format("kpar_l%u_bound = (%s)(%s)", loop->id, compared_type(loop), text.bound);
    }
    host_add(host, "%s",
             trip_count(loop, &text, loop == nest->loops.items ? NULL : loop - 1, failure));
  }
}

void host_known_starts(struct host *host, const struct nest *nest) {
  EACH (loop, nest->loops) {
    const char *first = source_code(&host->unit->source, loop->first->range);
    if (!first[strspn(first, "0123456789 ")])
      host_add(host, "%s kpar_l%u_first = %s;", type_of(loop), loop->id, first);
  }
}

/* The other checks cannot follow all that a function reads. The serial loop too evaluates its bound
 * after the last iteration, so that is safe. */
void host_recheck_bounds(struct host *host, const struct nest *nest) {
  EACH (loop, nest->loops) {
    if (!rechecks_bound(nest, loop)) continue;
    host_add(host, "if (kpar_trips && kpar_l%u_bound != (%s)(%s))", loop->id, compared_type(loop),
             host_expression(host, loop->bound->range));
    host_add(host, "  kpar_kernel_fail(&kpar_kernel%u, %s);", nest->id,
             quoted(format("the body changes the bound '%s'; a parallel loop needs its trip count "
                           "before it starts, so remove the directive",
                           code_of(host->unit, loop->bound))));
  }
}

void host_final_indices(struct host *host, const struct nest *nest) {
  EACH (loop, nest->loops) {
    if (loop->outlives)
      host_add(host, "if (kpar_l%u_reached) %s = kpar_l%u_last;", loop->id, loop->index->name,
               loop->id);
  }
}

static void declare_private(struct host *host, const struct private_variable *variable) {
  const char *name = variable->variable->name;
  if (!variable->is_declared) return;
  const char *buffer = format("kpar_buffer_fit(&kpar_buffers[%u]", variable->buffer);
  if (variable->count) {
    host_add(host, "__typeof__(&%s[0]) kpar_private%u = %s, (unsigned long)(%s) * sizeof %s[0],",
             name, variable->buffer, buffer, variable->count_text, name);
    host_add(host, "    __alignof__(%s[0]), %s), %s = kpar_private%u - (%s);", name, quoted(name),
             name, variable->buffer, variable->first_text);
  } else if (variable->pooled) {
    host_add(host, "__typeof__(%s) *%s = %s, sizeof *%s, __alignof__(*%s), %s);", name, name,
             buffer, name, name, quoted(name));
  } else {
    host_add(host, "__typeof__(%s) %s;", name, name);
  }
}

/* In order, each iteration is the last so far. */
static const char *is_last_iteration(const struct nest *nest) {
  struct text test = {0};
  if (nest->in_order) return "1";
  EACH (loop, nest->loops)
    text_add(&test, " && %s == %s", loop->index->name,
             index_at(loop, type_of(loop), format("(kpar_l%u_count - 1)", loop->id)));
  return format("1%s", text_string(&test));
}

/* The last iteration works on the original itself, if the body reaches it through a pointer anyway.
 * Else its copy is taken from the original, and given back. */
static void use_original(struct host *host, const struct nest *nest,
                         const struct private_variable *own, bool is_done) {
  const char *name = own->variable->name, *last = is_last_iteration(nest);
  if (!own->count && !own->pooled)
    host_add(host,
             is_done ? "if (%s) __builtin_memcpy((void *)kpar_last_%s, (void *)&%s, sizeof %s);"
                     : "if (%s) __builtin_memcpy((void *)&%s, (void *)kpar_last_%s, sizeof %s);",
             last, name, name, name);
  else if (!is_done)
    host_add(host, "if (%s && kpar_last_%s) %s = kpar_last_%s;", last, name, name, name);
}

static void body(struct host *host, const struct nest *nest) {
  bool keeps_last = false;
  EACH (own, nest->privates) {
    const char *name = own->variable->name;
    if (own->keeps_last)
      host_add(host, "__auto_type kpar_last_%s = %s%s;", name, own->count ? "" : "&", name);
    declare_private(host, own);
    if (own->keeps_last) use_original(host, nest, own, false);
    if (host->watching) host_watch_private(host, own);
    keeps_last |= own->keeps_last;
  }
  if (keeps_last) host_add(host, "do");
  host_copy(host, nest->body->range);
  if (keeps_last) host_add(host, "while (0);");
  EACH (own, nest->privates)
    if (own->keeps_last) use_original(host, nest, own, true);
}

/* OpenMP's own idempotent operators start from infinities and ignore how the body treats a NaN. */
static void simd_directive(struct host *host, const struct nest *nest) {
  struct text clauses = {0};
  EACH (target, nest->targets) {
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
static void counted_loop(struct host *host, const struct nest *nest, const char *begin,
                         const char *end, bool in_lanes) {
  const struct loop *loop = &nest->loops.items[nest->loops.count - 1];
  const char *k = format("kpar_k%u", nest->id), *index = index_at(loop, type_of(loop), k);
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
  if (in_lanes) simd_directive(host, nest);
  host_add(host, "for (%s = %s_begin; %s %s) {\n%s %s = %s;", k, k, k, format(advance, k, k),
           type_of(loop), loop->index->name, index);
  if (host->in_stretch && !nest->outer)
    host_add(host, "kpar_stretch->id += kpar_stretch->step; if (kpar_stretch->skips) continue;");
  body(host, nest);
  host_add(host, "} }");
}

/* A body that vectorises has no label and no static variable, so it can be copied. */
static void second_copy(struct host *host, const struct nest *nest, const char *begin,
                        const char *end, bool in_lanes) {
  bool repeating = host->repeating;
  host->repeating = true;
  counted_loop(host, nest, begin, end, in_lanes);
  host->repeating = repeating;
}

/* Lanes start from 0.0, so a sum that is -0.0 so far stays out of them. An `else` must follow. */
static void unless_lanes_differ(struct host *host, const struct nest *nest, const char *begin,
                                const char *end) {
  struct text test = {0};
  EACH (target, nest->targets) {
    if (is_floating_sum(target)) text_add(&test, " || %s", has_negative_zero(target, target->name));
  }
  if (!test.length) return;
  host_add(host, "if (__builtin_expect(0%s, 0))", test.data);
  second_copy(host, nest, begin, end, false);
  host_add(host, "else");
}

static void innermost(struct host *host, const struct nest *nest, const char *begin,
                      const char *end) {
  bool in_lanes = nest->vectorize && !host->watching;
  if (!in_lanes || nest->pattern != KPAR_PATTERN_SCAN) {
    host_tiles(host, begin, end);
    if (in_lanes) unless_lanes_differ(host, nest, begin, end);
    counted_loop(host, nest, begin, end, in_lanes);
    return;
  }
  /* Only the first pass is a plain sum. */
  host_add(host, "if (!kpar_final) { const int kpar_final = 0;");
  unless_lanes_differ(host, nest, begin, end);
  second_copy(host, nest, begin, end, true);
  host_add(host, "} else");
  counted_loop(host, nest, begin, end, false);
}

static const char *position_in(const struct loop *loop) { return format("kpar_l%u_at", loop->id); }

static void declare_index(struct host *host, const struct loop *loop) {
  host_add(host, "%s %s = %s;", type_of(loop), loop->index->name,
           index_at(loop, type_of(loop), position_in(loop)));
}

/* The nest's position in iteration number `begin`. */
static void find_position(struct host *host, const struct nest *nest, const char *begin) {
  const struct loop *first = nest->loops.items, *last = first + nest->loops.count - 1;
  host_add(host, "unsigned long kpar_rest = %s;", begin);
  for (const struct loop *loop = last; loop > first; loop--)
    host_add(host, "unsigned long %s = kpar_rest %% kpar_l%u_count; kpar_rest /= kpar_l%u_count;",
             position_in(loop), loop->id, loop->id);
  host_add(host, "unsigned long %s = kpar_rest;", position_in(first));
}

/* Takes part of a row, or whole rows up to the end of their plane, and then counts on like an
 * odometer. Rows of one length get a loop of their own, so a short one's set-up is done once. */
static void rows(struct host *host, const struct nest *nest, const char *begin, const char *end) {
  const struct loop *first = nest->loops.items, *last = first + nest->loops.count - 1;
  const struct loop *across = last - 1;
  const char *column = position_in(last), *row = position_in(across);
  host_add(host, "{ unsigned long kpar_left = (%s) - (%s);", end, begin);
  find_position(host, nest, begin);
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
  innermost(host, nest, column, format("%s + kpar_run", column));
  host_add(host, "}\n%s = 0;", column);
  for (const struct loop *loop = across; loop > first; loop--)
    host_add(host, "if (%s < kpar_l%u_count) continue; %s = 0; %s++;", position_in(loop), loop->id,
             position_in(loop), position_in(loop - 1));
  host_add(host, "} }");
}

static void iterations(struct host *host, const struct nest *nest, const char *begin,
                       const char *end) {
  if (nest->loops.count > 1) {
    rows(host, nest, begin, end);
  } else if (nest->loops.count == 1) {
    innermost(host, nest, begin, end);
  } else {
    host_add(host, "{");
    body(host, nest);
    host_add(host, "}");
  }
}

/* Where the launch has found a dependence, vector lanes get one iteration at a time. */
void host_plain_iterations(struct host *host, const struct nest *nest, const char *begin,
                           const char *end) {
  if (!host->kernel->test || !nest->vectorize || host->is_threaded) {
    iterations(host, nest, begin, end);
    return;
  }
  host_add(host,
           "{ unsigned long kpar_next = %s; do { const unsigned long kpar_now = kpar_next;\n"
           "kpar_next = __builtin_expect(kpar_in_order, 0) ? kpar_now + 1 : %s;",
           begin, end);
  iterations(host, nest, "kpar_now", "kpar_next");
  host_add(host, "} while (kpar_next < %s); }", end);
}

void host_iterations(struct host *host, const struct nest *nest, const char *begin,
                     const char *end) {
  /* In a clone, the kernel runs as a part of the one that has called it. */
  bool is_watched = is_watched_on_host(host->kernel) && !host->watching;
  if (!is_watched || !host->kernel->test->is_in_place) {
    if (is_watched) host_add(host, "if (__builtin_expect(!kpar_watch, 1)) {");
    host_plain_iterations(host, nest, begin, end);
    if (is_watched) host_add(host, "} else");
  }
  if (!is_watched) return;
  host_open_watched(host, begin);
  iterations(host, nest, begin, end);
  host_close_watched(host);
}

/* GCC adds the iterations that fill no vector to a lane in memory, and then stalls on loading the
 * lanes. That is much of a short reduction's time, so those iterations get a loop of their own. */
static void inner_row(struct host *host, const struct nest *nest, const char *count) {
  enum { LANES = 8 };
  bool splits = nest->targets.count && !host->unit->clang_host;
  const char *whole = splits ? format("%s / %d * %d", count, LANES, LANES) : count;
  unless_lanes_differ(host, nest, "0", whole);
  counted_loop(host, nest, "0", whole, true);
  if (splits) second_copy(host, nest, whole, count, false);
}

/* Plain loops, so that constant bounds stay in the compiler's sight. */
static void whole_nest(struct host *host, const struct nest *nest, const struct loop *loop) {
  const char *count = format("kpar_l%u_count", loop->id), *at = position_in(loop);
  if (loop == &nest->loops.items[nest->loops.count - 1]) {
    inner_row(host, nest, count);
    return;
  }
  host_add(host, "{ unsigned long %s; for (%s = 0; %s < %s; %s++) {", at, at, at, count, at);
  declare_index(host, loop);
  whole_nest(host, nest, loop + 1);
  host_add(host, "} }");
}

static void inner_in_order(struct host *host, const struct site *site) {
  host_add(host, "{");
  EACH (variable, site->nest->privates) {
    declare_private(host, variable);
    if (host->watching) host_watch_private(host, variable);
  }
  if (site->nest->vectorize)
    host_as_written(host, site);
  else
    host_copy(host, site->statement);
  host_add(host, "}");
}

/* On the host a team is one thread, so a loop inside it is a vector loop or stays as it is. */
void host_inner_loop(struct host *host, const struct site *site) {
  const struct nest *nest = site->nest;
  if (!nest->vectorize || host->watching) {
    inner_in_order(host, site);
    return;
  }
  host_add(host, "{");
  if (*nest->lane_guard) {
    host_add(host, "if (!(%s))", nest->lane_guard);
    inner_in_order(host, site);
    host_add(host, "else");
  }
  host_add(host, "{");
  host_trip_counts(host, nest);
  host_add(host, "if (%s != 0) {", total_trips(nest));
  EACH (target, nest->targets) {
    host_add(host, "typedef __typeof__(((void)0, %s)) %s_type;", target->host.lvalue, target->name);
    host_add(host, "%s_type %s = %s ? %s : 0;", target->name, target->name,
             target->host.exists ? target->host.exists : "1", target->host.lvalue);
  }
  whole_nest(host, nest, nest->loops.items);
  EACH (target, nest->targets) {
    host_add(host, "if (%s) %s = %s;", target->host.exists ? target->host.exists : "1",
             target->host.lvalue, target->name);
  }
  host_add(host, "}");
  host_final_indices(host, nest);
  host_add(host, "} }");
}
