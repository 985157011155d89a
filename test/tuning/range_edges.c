// The tuner reaches both ends of a range, and never steps outside it.
// RUN: %cc %s -lkpar -o %t
// RUN: rm -f %t.tuning
// RUN: env KPAR_TUNE=%t.tuning %t | FileCheck %s --match-full-lines

#include <kpar.h>
#include <stdio.h>

static double settle(kpar_value_type type, kpar_candidates range, kpar_goal goal) {
  kpar_variable_info info = {type, KPAR_RATIO, KPAR_RANGE, range, NULL};
  size_t id = kpar_declare_output(goal == KPAR_MINIMIZE ? "least" : "most", &info);
  kpar_value value;
  for (int round = 0; round < 1000; round++) {
    size_t context = kpar_context_begin();
    value = type == KPAR_INT64 ? kpar_value_int64(id, 5) : kpar_value_double(id, 5);
    kpar_context_request(context, 1, &value);
    kpar_context_set_inputs(context, 1, &value);
    kpar_context_goal(context, id, goal);
    kpar_context_end(context);
  }
  return type == KPAR_INT64 ? (double)value.value.int64 : value.value.real;
}

static void show(kpar_value_type type, kpar_candidates range) {
  printf("%g to %g\n", settle(type, range, KPAR_MINIMIZE), settle(type, range, KPAR_MAXIMIZE));
}

int main(void) {
  // CHECK: -9.22337e+18 to 9.22337e+18
  show(KPAR_INT64, kpar_candidate_range_int64(INT64_MIN, INT64_MAX, 0, false, false));
  // CHECK-NEXT: -7 to 8
  show(KPAR_INT64, kpar_candidate_range_int64(-10, 10, 3, true, true));
  // CHECK-NEXT: 7 to 7
  show(KPAR_INT64, kpar_candidate_range_int64(7, 7, 1, false, false));
  // No candidates, so the default stays.
  // CHECK-NEXT: 5 to 5
  show(KPAR_INT64, kpar_candidate_range_int64(0, 1, 1, true, true));
  // CHECK-NEXT: 0.1 to 0.3
  show(KPAR_DOUBLE, kpar_candidate_range_double(0.1, 0.3, 0.1, false, false));
  // CHECK-NEXT: 0.04995 to 0.94905
  show(KPAR_DOUBLE, kpar_candidate_range_double(0, 0.999, 0.04995, true, true));
  // CHECK-NEXT: -1 to 1
  show(KPAR_DOUBLE, kpar_candidate_range_double(-1, 1, 0, false, false));
  // CHECK-NEXT: 2 to 2
  show(KPAR_DOUBLE, kpar_candidate_range_double(2, 2, 0, false, false));
  return 0;
}
