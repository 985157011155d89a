/* A loop with hints, in the host compiler's own spelling. */
#include "host.h"
#include "passes/reductions.h"

static const char *sum_clauses(const struct unit *unit, struct range range) {
  struct text clauses = {0};
  struct map seen = {0};
  EACH (loop, unit->hinted_loops)
    EACH_NODE (node, offset_of(*loop) == range.begin ? *loop : NULL)
      if (node->kind == NODE_VARIABLE && node->variable->offset < range.begin &&
          is_store(use_of(node)) && set_add(&seen, node->variable) &&
          is_declared_sum(unit, *loop, node->variable))
        text_add(&clauses, " reduction(+ : %s)", replaced_text(unit, node));
  return text_string(&clauses);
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
static void gcc_hints(struct host *host, const struct hints *hints, struct range range) {
  if (hints->independent && hints->vectorize) {
    host_add(host, "#pragma omp simd%s", sum_clauses(host->unit, range));
    return;
  }
  if (hints->independent) host_add(host, "#pragma GCC ivdep");
  if (hints->unroll)
    host_add(host, "#pragma GCC unroll %ld", hints->unroll_count ? hints->unroll_count : 8);
}

/* Probes would keep the loop out of vector lanes anyway. */
static void hinted_loop(struct host *host, const struct site *site, struct hints hints) {
  if (!host->watching && host->unit->clang_host) clang_hints(host, &hints);
  if (!host->watching && !host->unit->clang_host) gcc_hints(host, &hints, site->range);
  host_copy(host, site->range);
}

void host_hints(struct host *host, const struct site *site) {
  if (!site->text || host->watching) {
    hinted_loop(host, site, site->hints);
    return;
  }
  bool repeating = host->repeating;
  host_add(host, "{ if (__builtin_expect(%s, 1)) {", site->text);
  hinted_loop(host, site, site->hints);
  host_add(host, "} else {");
  host->repeating = true;
  hinted_loop(host, site, (struct hints){0});
  host->repeating = repeating;
  host_add(host, "} }");
}
