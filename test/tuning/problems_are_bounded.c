// An input that never repeats draws one warning, and fills neither memory nor the file.
// RUN: %cc -O1 %s -lkpar -o %t && rm -f %t.tuning
// RUN: env KPAR_TUNE=%t.tuning %t 2>&1 | FileCheck %s --implicit-check-not=kpar:
// RUN: grep -c '^problem' %t.tuning | grep -x 10000
// CHECK: kpar: the tuner has met 10000 different requests
#include <kpar.h>

int main(void) {
  kpar_variable_info any = {.type = KPAR_INT64, .quantity = KPAR_UNBOUNDED};
  kpar_variable_info digit = {KPAR_INT64, KPAR_RATIO, KPAR_RANGE,
                              kpar_candidate_range_int64(0, 9, 1, false, false), NULL};
  size_t step = kpar_declare_input("step", &any), choice = kpar_declare_output("choice", &digit);
  for (int i = 0; i < 10100; i++) {
    size_t context = kpar_context_begin();
    kpar_value input = kpar_value_int64(step, i), output = kpar_value_int64(choice, 4);
    kpar_context_set_inputs(context, 1, &input);
    kpar_context_request(context, 1, &output);
    kpar_context_end(context);
    if (output.value.int64 != 4) return 1;
  }
  return 0;
}
