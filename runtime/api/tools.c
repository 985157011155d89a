/* The calls of the tools and tuning interfaces that start the runtime. The others need no start,
 * and are defined in tools/. */
#include "api/life.h"
#include "tools/contexts.h"
#include "tools/events.h"
#include "tools/sections.h"
#include "tools/spans.h"
#include "tools/variables.h"

/* For a call that only tools care about, which is harmless after kpar_finalize. */
static bool anyone_listens(const char *caller) {
  if (kpar_finalized()) return false;
  kpar_start(caller);
  return kpar_hooked();
}

void kpar_push_region(const char *name) {
  if (anyone_listens(__func__)) kpar_tools_begin_region(name);
}

void kpar_mark_event(const char *name) {
  if (anyone_listens(__func__)) kpar_tools_event(name);
}

void kpar_declare_metadata(const char *key, const char *value) {
  if (anyone_listens(__func__)) kpar_tools_metadata(key, value);
}

uint32_t kpar_section_create(const char *name) {
  return anyone_listens(__func__) ? kpar_sections_add(name) : 0;
}

size_t kpar_declare_input(const char *name, const kpar_variable_info *info) {
  kpar_start(__func__);
  return kpar_variables_declare(__func__, name, info, false);
}

size_t kpar_declare_output(const char *name, const kpar_variable_info *info) {
  kpar_start(__func__);
  return kpar_variables_declare(__func__, name, info, true);
}

size_t kpar_context_begin(void) {
  kpar_start(__func__);
  return kpar_tuning_begin();
}

void kpar_context_set_inputs(size_t context, size_t n, const kpar_value *values) {
  kpar_start(__func__);
  kpar_tuning_set_inputs(__func__, context, n, values);
}

void kpar_context_request(size_t context, size_t n, kpar_value *values) {
  kpar_start(__func__);
  kpar_tuning_request(__func__, context, n, values);
}

void kpar_context_goal(size_t context, size_t id, kpar_goal goal) {
  kpar_start(__func__);
  kpar_tuning_goal(__func__, context, id, goal);
}
