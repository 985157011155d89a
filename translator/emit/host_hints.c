/* A loop with hints, in the host compiler's own spelling. */
#include "host.h"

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

/* Probes would keep the loop out of vector lanes anyway. */
static void hinted_loop(struct host *host, const struct site *site, struct hints hints) {
  if (!host->watching) (host->unit->clang_host ? clang_hints : gcc_hints)(host, &hints);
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
