// A tool's own pointer comes back with each value. Candidates are copies, and strings are cut.
// RUN: %cc %s -lkpar -o %t && %t | FileCheck %s --match-full-lines
// CHECK: noted 0.25
// CHECK-NEXT: noted second
// CHECK-NEXT: 63
#include <kpar.h>
#include <stdio.h>
#include <string.h>

static void declare(const char *name, size_t id, kpar_variable_info *info) {
  info->tool_data = "noted";
}

static void answer(size_t context, size_t input_count, const kpar_value *inputs, size_t count,
                   kpar_value *outputs) {
  const kpar_variable_info *real = outputs[0].info, *text = outputs[1].info;
  printf("%s %g\n", (char *)real->tool_data, real->candidates.set.values.real[1]);
  printf("%s %s\n", (char *)text->tool_data, text->candidates.set.values.string[1]);
  printf("%zu\n", strlen(outputs[1].value.string));
}

static size_t declare_set(const char *name, kpar_value_type type, kpar_candidates set) {
  return kpar_declare_output(name,
                             &(kpar_variable_info){type, KPAR_CATEGORICAL, KPAR_SET, set, NULL});
}

int main(void) {
  kpar_set_callbacks(&(kpar_callbacks){.declare_output_type = declare, .request_values = answer});
  double reals[] = {0.5, 0.25};
  char text[100] = "second";
  const char *texts[] = {"first", text};
  size_t real = declare_set("real", KPAR_DOUBLE, kpar_candidate_set_double(2, reals));
  size_t word = declare_set("word", KPAR_STRING, kpar_candidate_set_string(2, texts));
  reals[1] = -1;
  memset(text, 'x', sizeof text - 1);
  kpar_value values[] = {kpar_value_double(real, 0.5), kpar_value_string(word, text)};
  kpar_context_request(kpar_context_begin(), 2, values);
  return 0;
}
