// RUN: %cc %s -lkpar -o %t
// RUN: for case in 0 1 2 3 4 5 6; do not %t $case 2>&1 || exit; done | FileCheck %s

#include <kpar.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  kpar_variable_info text = {.type = KPAR_STRING, .quantity = KPAR_UNBOUNDED};
  kpar_variable_info range = {KPAR_INT64, KPAR_RATIO, KPAR_RANGE,
                              kpar_candidate_range_int64(2, 1, 1, false, false), NULL};
  size_t name = kpar_declare_input("name", &text), context = kpar_context_begin();
  switch (atoi(argv[argc - 1])) {
  // CHECK: kpar: error: kpar_value_int64: variable "name" was declared as KPAR_STRING
  case 0: kpar_value_int64(name, 1); break;
  // CHECK: kpar: error: kpar_context_request: 999 is not the id of a declared variable
  case 1: kpar_context_request(context, 1, &(kpar_value){.id = 999}); break;
  // CHECK: kpar: error: kpar_context_end: context 2 is not open
  case 2: kpar_context_end(context + 1); break;
  // CHECK: kpar: error: kpar_context_goal: variable "name" is a string
  case 3: kpar_context_goal(context, name, KPAR_MINIMIZE); break;
  // CHECK: kpar: error: kpar_declare_output: variable "backwards": its range must be finite, with lower <= upper
  case 4: kpar_declare_output("backwards", &range); break;
  // CHECK: kpar: error: kpar_declare_output: variable "bare": its kpar_variable_info is null
  case 5: kpar_declare_output("bare", NULL); break;
  // CHECK: kpar: error: kpar_context_set_inputs: the values are null
  case 6: kpar_context_set_inputs(context, 1, NULL); break;
  default: break;
  }
  return 0;
}
