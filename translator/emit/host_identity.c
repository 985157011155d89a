/* A custom operator's identity, which every partial result starts from, must leave a value as it
 * is. Each launch tries that on the target's own value, and runs in order if it fails. */
#include "host.h"

enum { MOST_MEMBERS = 64 };

/* A test for each scalar in the type, as far as `left` allows. Rounding is no change, and a NaN may
 * come from joining two empty results. */
static void add_changes(struct text *test, const struct type *type, const char *path,
                        size_t *left) {
  const char *before = format("kpar_before%s", path), *after = format("kpar_after%s", path);
  if (is_record(type) && !type->record->is_union) {
    EACH (field, type->record->fields)
      if (*field->name) add_changes(test, field->type, format("%s.%s", path, field->name), left);
  } else if (is_array(type)) {
    for (size_t i = 0; i < type->count && *left; i++)
      add_changes(test, type->element, format("%s[%zu]", path, i), left);
  } else if (*left && (--*left, type->kind == TYPE_REAL)) {
    text_add(test,
             " || (%s != %s && __builtin_fabsl(%s - %s) > 1e-4 * (__builtin_fabsl(%s) < "
             "__builtin_fabsl(%s) ? __builtin_fabsl(%s) : __builtin_fabsl(%s)))",
             after, before, after, before, after, before, after, before);
  } else if (is_integer(type)) {
    text_add(test, " || %s != %s", after, before);
  }
}

/* The value may lie in device memory, which is read in small pieces. */
static void try_identity(struct host *host, const struct target *target, size_t value) {
  const char *name = target->name;
  struct text changes = {0};
  add_changes(&changes, target->element, "", &(size_t){MOST_MEMBERS});
  host_add(
      host,
      "if (%s_count) { %s_type kpar_before, kpar_after, kpar_identity = %s_start; unsigned long "
      "kpar_at;\n"
      "for (kpar_at = 0; kpar_at < sizeof kpar_before; kpar_at += 16) {\n"
      "  const unsigned long kpar_n = sizeof kpar_before - kpar_at < 16 ? sizeof kpar_before - "
      "kpar_at : 16;\n"
      "  __builtin_memcpy((char *)&kpar_before + kpar_at, %s((char *)%s_where + kpar_at%s), "
      "kpar_n); }",
      name, name, name, target->addressable ? "kpar_readable" : "", name,
      target->addressable ? ", kpar_n" : "");
  host_add(host, "kpar_after = kpar_before; %s(&kpar_after, &kpar_identity);",
           target->host.function);
  host_add(host, "if (0%s) kpar_tested[%zu] = (long)%s; }", text_string(&changes), value,
           quoted(format("the identity that its directive gives changes '%s'", target->text)));
}

void host_identity_tests(struct host *host, const struct kernel *kernel) {
  EACH (target, kernel->test->custom_targets)
    try_identity(host, *target, kernel->test->values.count - 1);
}
