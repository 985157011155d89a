/* The parts of the host emitter. */
#ifndef KPAR_EMIT_HOST_H
#define KPAR_EMIT_HOST_H

#include "shared.h"

struct host {
  const struct unit *unit;
  struct text out;
  const struct line *anchor;   /* generated lines count as this one */
  const struct kernel *kernel; /* being emitted */
  bool repeating;              /* a second copy of the user's text, which must not warn again */
  bool watching;               /* the text gets its probes */
  bool in_stretch;             /* of watched iterations, so that `kpar_stretch` is declared */
  bool is_threaded;            /* the code runs on threads or is watched, and so never in order */
  unsigned depth;              /* of the sites being emitted */
  struct map checked;          /* records whose layout is, and replaceable functions */
  bool *open;                  /* for each site: being emitted */
};

/* host.c */

/* Generated lines. They count as a system header's, so they raise no warning. */
void host_add(struct host *host, const char *format, ...) PRINTF_LIKE(2);

/* The user's text, at its own lines and columns, with the sites in it replaced. */
void host_copy(struct host *host, struct range range);

/* The same for an expression that goes into a generated line. */
const char *host_expression(struct host *host, struct range range);

/* host_loops.c */

void host_trip_counts(struct host *host, const struct nest *nest);
const char *has_negative_zero(const struct target *target, const char *value);
void host_recheck_bounds(struct host *host, const struct nest *nest);
void host_final_indices(struct host *host, const struct nest *nest);

/* Repeats, inside a parallel region, what the compiler would lose sight of there. */
void host_known_starts(struct host *host, const struct nest *nest);

/* Runs the iterations numbered from `begin` up to `end`, which are expressions. */
void host_iterations(struct host *host, const struct nest *nest, const char *begin,
                     const char *end);
void host_plain_iterations(struct host *host, const struct nest *nest, const char *begin,
                           const char *end); /* where the launch is not watched */
void host_inner_loop(struct host *host, const struct site *site);

/* host_hints.c, host_atomic.c, host_data.c */
void host_hints(struct host *host, const struct site *site);
void host_atomic(struct host *host, const struct atomic *atomic);
void host_data(struct host *host, const struct site *site);

/* host_launch_test.c. The first returns the last arguments of kpar_begin_tested. */
const char *host_test_values(struct host *host, const struct kernel *kernel);
void host_test_table(struct host *host, const struct kernel *kernel);

/* host_identity.c */
void host_identity_tests(struct host *host, const struct kernel *kernel);

/* host_watch.c */
const char *host_probe(struct host *host, const struct probe *probe);
void host_watched_code(struct host *host, const struct site *site);
void host_clone(struct host *host, const struct site *site);
void host_clone_table(struct host *host, bool is_defined);
void host_open_watched(struct host *host, const char *first); /* round a stretch of iterations */
void host_close_watched(struct host *host);
void host_watch_private(struct host *host, const struct private_variable *own);
void host_watch_target(struct host *host, const struct target *target); /* before its store */

static inline bool is_watched_on_host(const struct kernel *kernel) {
  return kernel->test && kernel->test->flags & KPAR_WATCHES_ON_HOST;
}

/* host_ranges.c: returns the table's address. */
const char *host_range_table(struct host *host, const struct kernel *kernel);

/* host_kernel.c */
void host_kernel(struct host *host, const struct site *site);

/* host_in_order.c, host_unordered.c, host_scan.c: a kernel's iterations on OpenMP threads. */
void host_in_order(struct host *host, const struct kernel *kernel);
void host_unordered(struct host *host, const struct kernel *kernel);
void host_scan(struct host *host, const struct kernel *kernel);

/* host_tables.c */
void host_prelude(struct host *host);
void host_tables(struct host *host);
void host_layouts(struct host *host, const struct nest *kernel); /* null at the end of the file */

#endif
