/* How a file of kernels describes their problems. */
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include "bench.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define D(i) p->data[i]
#define IN(type, count) add_array(p, type, count, INPUT, -1, 1)
#define OUT(type, count) add_array(p, type, count, OUTPUT, -1, 1)
#define PROBLEM(name, call, ...)                                                                   \
  static void run_##name(struct problem *p) { name call; }                                         \
  static void make_##name(struct problem *p) { __VA_ARGS__; }
#define ENTRY(name, kind) {#name, kind, make_##name, run_##name}
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
