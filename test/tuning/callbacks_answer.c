// RUN: %ok %s --no-kernel='it asks for the values itself'

/* A tuning tool sees declarations, inputs and candidates, and its choice comes back. Contexts nest.
 */
#include <kpar.h>
#include <stdio.h>

static int wrong, declarations;
static size_t inputs_seen;
static int64_t first_input;

static void on_declare(const char *name, size_t id, kpar_variable_info *info) {
  wrong += name == NULL || id == 0 || info->type != KPAR_INT64;
  declarations += name != NULL && name[0] == 't';
}

static void on_declare_input(const char *name, size_t id, kpar_variable_info *info) {
  if (name[0] == 't') on_declare(name, id, info); /* the runtime may declare inputs of its own */
}

static void on_request(size_t context, size_t input_count, const kpar_value *inputs,
                       size_t output_count, kpar_value *outputs) {
  (void)context;
  inputs_seen = input_count;
  first_input = input_count ? inputs[0].value.int64 : -1;
  wrong += output_count != 1 || outputs[0].info->candidates.set.size != 10;
  outputs[0].value.int64 = outputs[0].info->candidates.set.values.int64[4];
}

int main(void) {
  kpar_callbacks callbacks = kpar_get_callbacks();
  callbacks.declare_input_type = on_declare_input;
  callbacks.declare_output_type = on_declare;
  kpar_set_callbacks(&callbacks);

  int64_t sizes[10] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512};
  kpar_variable_info any = {
      .type = KPAR_INT64, .category = KPAR_CATEGORICAL, .quantity = KPAR_UNBOUNDED};
  kpar_variable_info choice = {.type = KPAR_INT64,
                               .category = KPAR_CATEGORICAL,
                               .quantity = KPAR_SET,
                               .candidates = kpar_candidate_set_int64(10, sizes)};
  size_t problem = kpar_declare_input("test.problem", &any);
  size_t block = kpar_declare_output("test.block", &choice);
  size_t phase = kpar_declare_output("test.phase", &any); /* an output, used as an input below */
  wrong += declarations != 3;

  kpar_value problem_value = kpar_value_int64(problem, 77),
             phase_value = kpar_value_int64(phase, 1);
  kpar_value answer = kpar_value_int64(block, 2);

  size_t context = kpar_context_begin();
  kpar_context_set_inputs(context, 1, &problem_value);
  kpar_context_request(context, 1, &answer);
  wrong += answer.value.int64 != 2; /* nobody answers: the default stays */
  callbacks.request_values = on_request;
  kpar_set_callbacks(&callbacks);
  kpar_context_request(context, 1, &answer);
  wrong += answer.value.int64 != 16 || inputs_seen != 1 || first_input != 77;
  kpar_context_end(context);

  size_t outer = kpar_context_begin(), inner = kpar_context_begin();
  kpar_context_set_inputs(outer, 1, &problem_value);
  kpar_context_request(outer, 1, &answer);
  wrong += inputs_seen != 1;
  kpar_context_set_inputs(inner, 1, &phase_value);
  kpar_context_request(inner, 1, &answer);
  wrong += inputs_seen != 2;
  kpar_context_end(inner);
  kpar_context_request(outer, 1, &answer);
  wrong += inputs_seen != 1;

  puts(wrong ? "WRONG" : "ok");
  return wrong != 0; /* the outer context is left open on purpose */
}
