/* Asks for the shape of a launch through the public tuning interface. */
#include "tools/launch_tuning.h"

#include "support/dictionary.h"
#include "tools/clients.h"
#include "tools/contexts.h"
#include "tools/lock.h"
#include "tools/variables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local size_t open_context;

static bool is_legal(const struct kpar_knob *knob, int64_t value) {
  return value >= knob->least && value <= knob->most && value > 0 && (value & (value - 1)) == 0;
}

/* Tools know a variable by its name, so each set of candidates has a name of its own. */
static size_t variable_for(const struct kpar_knob *knob) {
  static const char *const kinds[] = {[KPAR_KNOB_BLOCK_SIZE] = "block_size",
                                      [KPAR_KNOB_PER_THREAD] = "per_thread",
                                      [KPAR_KNOB_TEAM_SIZE] = "team_size"};
  static struct kpar_dictionary declared;
  kpar_string name;
  (void)snprintf(name, sizeof name, "kpar.%s.%u-%u", kinds[knob->kind], knob->least, knob->most);
  size_t *id = kpar_dictionary_get(&declared, name, sizeof *id);
  if (*id) return *id;

  int64_t values[32];
  size_t count = 0;
  for (int64_t value = 1; value <= knob->most; value *= 2)
    if (is_legal(knob, value)) values[count++] = value;
  kpar_variable_info info = {KPAR_INT64, KPAR_ORDINAL, KPAR_SET,
                             kpar_candidate_set_int64(count, values), NULL};
  *id = kpar_variables_declare(__func__, name, &info, true);
  return *id;
}

/* A name that is too long for a value ends in its hash, so that it stays unlike the others. */
static kpar_value name_value(const char *name) {
  kpar_value value = kpar_value_string(KPAR_INPUT_KERNEL_NAME, name);
  size_t length = strlen(name);
  enum { TAIL = sizeof "~0123456789abcdef" };
  if (length >= sizeof(kpar_string))
    (void)snprintf(value.value.string + sizeof(kpar_string) - TAIL, TAIL, "~%016" PRIx64,
                   kpar_hash(name, length));
  return value;
}

bool kpar_tune_launch(const struct kpar_launch *launch, size_t count, struct kpar_knob *knobs) {
  if (!atomic_load_explicit(&kpar_tools_answering, memory_order_relaxed)) return false;
  kpar_tools_lock();
  kpar_value *outputs = kpar_zeroed(count * sizeof *outputs);
  for (size_t i = 0; i < count; i++)
    outputs[i] = kpar_value_int64(variable_for(&knobs[i]), knobs[i].value);
  int bits = launch->trips ? 64 - __builtin_clzl(launch->trips) : 0;
  kpar_value inputs[] = {
      name_value(launch->name),
      kpar_value_string(KPAR_INPUT_KERNEL_TYPE, kpar_kernel_types[launch->kernel->pattern]),
      kpar_value_int64(KPAR_INPUT_SIZE_CLASS, bits),
  };
  size_t context = kpar_tuning_begin();
  kpar_tuning_set_inputs(__func__, context, sizeof inputs / sizeof *inputs, inputs);
  kpar_tuning_request(__func__, context, count, outputs);
  open_context = context;
  for (size_t i = 0; i < count; i++)
    if (is_legal(&knobs[i], outputs[i].value.int64))
      knobs[i].value = (unsigned)outputs[i].value.int64;
  free(outputs);
  kpar_tools_unlock();
  return true;
}

void kpar_tune_launch_end(void) { kpar_context_end(open_context); }
