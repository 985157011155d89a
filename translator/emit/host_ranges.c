/* The table of the ranges that a kernel's launches may touch. */
#include "host.h"

const char *host_range_table(struct host *host, const struct kernel *kernel) {
  const struct launch_ranges *ranges = &kernel->ranges;
  if (!ranges->count) return "0";
  const char *name = format("kpar_ranges%u", kernel->nest->id);
  struct text formulas = {0}, values = {0}, accesses = {0}, loops = {0};
  EACH (each, ranges->table->formulas) {
    const struct kpar_formula *own = &each->own;
    text_add(&formulas, "{%d, %d, %d, %d, %d, (long)%luUL}, ", own->operation, own->bytes,
             own->is_signed, own->a, own->b, (unsigned long)own->number);
  }
  EACH (each, ranges->values)
    text_add(&values, "{%u, %d, %d}, ", each->argument, each->bytes, each->is_signed);
  EACH (each, ranges->accesses)
    text_add(&accesses, "{%u, %u, %lu}, ", each->range, each->offset, each->bytes);
  EACH (each, ranges->table->loops) text_add(&loops, "{%u, 0, %luUL}, ", each->span, each->step);
  host_add(host, "static const struct kpar_formula %s_formulas[] = {%s};", name, formulas.data);
  host_add(host, "static const struct kpar_range_value %s_values[] = {%s};", name, values.data);
  host_add(host, "static const struct kpar_ranged_access %s_accesses[] = {%s};", name,
           accesses.data);
  host_add(host, "static const struct kpar_tested_loop %s_loops[] = {%s{0, 0, 0}};", name,
           text_string(&loops));
  host_add(host,
           "static const struct kpar_ranges %s = {%u, %zu, %zu, %zu, %s_formulas, %s_values, "
           "%s_accesses, "
           "%s_loops};",
           name, ranges->count, ranges->values.count, ranges->table->formulas.count,
           ranges->accesses.count, name, name, name, name);
  return format("&%s", name);
}
