/* Declares tuning variables, and makes their candidates and values. */
#include "tools/variables.h"

#include "support/dictionary.h"
#include "support/error.h"
#include "support/quote.h"
#include "tools/clients.h"
#include "tools/events.h"
#include "tools/lock.h"

#include <math.h>
#include <string.h>

const kpar_string kpar_kernel_types[3] = {[KPAR_PATTERN_FOR] = "parallel_for",
                                          [KPAR_PATTERN_REDUCE] = "parallel_reduce",
                                          [KPAR_PATTERN_SCAN] = "parallel_scan"};

/* Never freed, since tools keep pointers into them. A variable's id is its position plus one. */
static KPAR_LIST(struct kpar_variable *) variables;

static void copy_string(char *to, const char *from) {
  strncpy(to, kpar_or_empty(from), sizeof(kpar_string) - 1);
  to[sizeof(kpar_string) - 1] = '\0';
}

kpar_candidates kpar_candidate_set_int64(size_t n, const int64_t *values) {
  return (kpar_candidates){.set = {n, {.int64 = values}}};
}

kpar_candidates kpar_candidate_set_double(size_t n, const double *values) {
  return (kpar_candidates){.set = {n, {.real = values}}};
}

/* Nobody can free the copy, so equal sets share one. */
kpar_candidates kpar_candidate_set_string(size_t n, const char *const *values) {
  static struct kpar_dictionary sets;
  if (n == 0 || !values) return (kpar_candidates){.set = {n, {.string = NULL}}};
  struct kpar_text key = {0};
  for (size_t i = 0; i < n; i++) kpar_text_quote(&key, kpar_or_empty(values[i]), KPAR_FOR_FILE);
  kpar_tools_lock();
  bool known = kpar_dictionary_find(&sets, key.bytes) != NULL;
  kpar_string *strings = kpar_dictionary_get(&sets, key.bytes, n * sizeof *strings);
  for (size_t i = 0; i < n && !known; i++) copy_string(strings[i], values[i]);
  kpar_tools_unlock();
  kpar_text_free(&key);
  return (kpar_candidates){.set = {n, {.string = (const kpar_string *)strings}}};
}

kpar_candidates kpar_candidate_range_int64(int64_t lower, int64_t upper, int64_t step,
                                           bool open_lower, bool open_upper) {
  return (kpar_candidates){
      .range = {{.int64 = lower}, {.int64 = upper}, {.int64 = step}, open_lower, open_upper}};
}

kpar_candidates kpar_candidate_range_double(double lower, double upper, double step,
                                            bool open_lower, bool open_upper) {
  return (kpar_candidates){
      .range = {{.real = lower}, {.real = upper}, {.real = step}, open_lower, open_upper}};
}

static bool is_ordered(const kpar_value_range *range, kpar_value_type type) {
  if (type == KPAR_INT64) return range->lower.int64 <= range->upper.int64 && range->step.int64 >= 0;
  return range->lower.real <= range->upper.real &&
         isfinite(range->upper.real - range->lower.real) && range->step.real >= 0 &&
         isfinite(range->step.real);
}

/* Returns null for a sound declaration. */
static const char *fault_of(const kpar_variable_info *info) {
  if (!info) return "its kpar_variable_info is null";
  if ((unsigned)info->type > KPAR_STRING || (unsigned)info->category > KPAR_RATIO ||
      (unsigned)info->quantity > KPAR_UNBOUNDED)
    return "its type, category or quantity is not one of the enumerators";
  if (info->quantity == KPAR_SET && info->candidates.set.size && !info->candidates.set.values.int64)
    return "its set of candidates is null";
  if (info->quantity != KPAR_RANGE) return NULL;
  if (info->type == KPAR_STRING) return "strings have no ranges; give it a set";
  if (!is_ordered(&info->candidates.range, info->type))
    return "its range must be finite, with lower <= upper and step >= 0";
  return NULL;
}

static void own_candidates(kpar_variable_info *info) {
  kpar_value_set *set = &info->candidates.set;
  if (info->quantity != KPAR_SET || set->size == 0) return;
  size_t size = info->type == KPAR_STRING ? sizeof(kpar_string) : sizeof(int64_t);
  set->values.int64 = memcpy(kpar_zeroed(set->size * size), set->values.int64, set->size * size);
}

static size_t add(const char *name, const kpar_variable_info *info, bool output) {
  struct kpar_variable *variable = kpar_zeroed(sizeof *variable);
  *variable = (struct kpar_variable){.name = kpar_duplicate(name), .output = output, .info = *info};
  own_candidates(&variable->info);
  kpar_tools_lock();
  KPAR_APPEND(variables) = variable;
  size_t id = variables.count;
  for (int role = 0; role < KPAR_ROLES; role++) {
    const kpar_callbacks *on = &kpar_clients[role].on;
    kpar_declaration_callback *tell = output ? on->declare_output_type : on->declare_input_type;
    if (tell) tell(variable->name, id, &variable->info);
  }
  kpar_tools_unlock();
  return id;
}

size_t kpar_variables_declare(const char *caller, const char *name, const kpar_variable_info *info,
                              bool output) {
  if (!name) kpar_fail("%s: the name is null", caller);
  const char *fault = fault_of(info);
  if (fault) kpar_fail("%s: variable \"%s\": %s", caller, name, fault);
  return add(name, info, output);
}

void kpar_variables_start(void) {
  kpar_variable_info info = {.type = KPAR_STRING, .quantity = KPAR_UNBOUNDED};
  add("kokkos.kernel_name", &info, false);
  info.quantity = KPAR_SET;
  info.candidates.set = (kpar_value_set){3, {.string = kpar_kernel_types}};
  add("kokkos.kernel_type", &info, false);
  info = (kpar_variable_info){
      .type = KPAR_INT64, .category = KPAR_ORDINAL, .quantity = KPAR_UNBOUNDED};
  add("kpar.size_class", &info, false);
}

struct kpar_variable *kpar_variable_of(size_t id, const char *caller) {
  if (id < 1 || id > variables.count)
    kpar_fail("%s: %zu is not the id of a declared variable", caller, id);
  return variables.items[id - 1];
}

void kpar_variables_replay(kpar_declaration_callback *inputs, kpar_declaration_callback *outputs) {
  size_t count = variables.count;
  for (size_t i = 0; i < count; i++) {
    kpar_declaration_callback *tell = variables.items[i]->output ? outputs : inputs;
    if (tell) tell(variables.items[i]->name, i + 1, &variables.items[i]->info);
  }
}

/* All its bytes are zero, so that values compare as memory. */
static kpar_value blank_value(const char *caller, size_t id, kpar_value_type type) {
  static const char *const names[] = {
      [KPAR_DOUBLE] = "KPAR_DOUBLE", [KPAR_INT64] = "KPAR_INT64", [KPAR_STRING] = "KPAR_STRING"};
  kpar_tools_lock();
  struct kpar_variable *variable = kpar_variable_of(id, caller);
  kpar_tools_unlock();
  if (variable->info.type != type)
    kpar_fail("%s: variable \"%s\" was declared as %s", caller, variable->name,
              names[variable->info.type]);
  return (kpar_value){id, {.string = {0}}, &variable->info};
}

kpar_value kpar_value_int64(size_t id, int64_t value) {
  kpar_value result = blank_value(__func__, id, KPAR_INT64);
  result.value.int64 = value;
  return result;
}

kpar_value kpar_value_double(size_t id, double value) {
  kpar_value result = blank_value(__func__, id, KPAR_DOUBLE);
  result.value.real = value;
  return result;
}

kpar_value kpar_value_string(size_t id, const char *value) {
  kpar_value result = blank_value(__func__, id, KPAR_STRING);
  copy_string(result.value.string, value);
  return result;
}

bool kpar_datum_equal(kpar_value_type type, const kpar_datum *a, const kpar_datum *b) {
  if (type == KPAR_STRING) return strncmp(a->string, b->string, sizeof a->string) == 0;
  return a->int64 == b->int64;
}
