/* A kernel's test for dependences: its table, and the values that a launch gives it. */
#include "host.h"

const char *host_test_values(struct host *host, const struct kernel *kernel) {
  const struct launch_test *test = kernel->test;
  /* An empty loop may leave its pointers unset. */
  host_add(host, "long kpar_tested[%zu] = {0};\nif (kpar_trips > 1) {", test->values.count);
  EACH (value, test->values)
    host_add(host, "  kpar_tested[%zu] = (long)%s;", (size_t)(value - test->values.items), *value);
  host_add(host, "}");
  return format("&kpar_test%u, kpar_tested", kernel->nest->id);
}

void host_test_table(struct host *host, const struct kernel *kernel) {
  const struct launch_test *test = kernel->test;
  const char *name = format("kpar_test%u", kernel->nest->id);
  struct text formulas = {0}, accesses = {0}, loops = {0};
  EACH (each, test->formulas) {
    const struct kpar_formula *own = &each->own;
    text_add(&formulas, "{%d, %d, %d, %d, %d, (long)%s}, ", own->operation, own->bytes,
             own->is_signed, own->a, own->b,
             each->global ? format("&%s", each->global)
                          : format("%luUL", (unsigned long)own->number));
  }
  EACH (each, test->accesses)
    text_add(&accesses, "{%s, %u, %u, %u, %u, %u, %u, %u, %u}, ", quoted(each->text), each->line,
             each->uses, each->bytes, each->loops, each->guard, each->address, each->stored,
             each->source);
  EACH (each, test->loops) text_add(&loops, "{%u, %luUL}, ", each->span, each->step);
  host_add(host, "static const struct kpar_formula %s_formulas[] = {%s};", name, formulas.data);
  host_add(host, "static const struct kpar_tested_access %s_accesses[] = {%s};", name,
           accesses.data);
  host_add(host, "static const struct kpar_tested_loop %s_loops[] = {%s{0, 0}};", name,
           text_string(&loops));
  host_add(host,
           "static struct kpar_test %s = {%zu, %zu, %zu, %zu, %s_formulas, %s_accesses, %s_loops, "
           "0, 0, 0};",
           name, test->values.count, test->formulas.count, test->accesses.count, test->loops.count,
           name, name, name);
}
