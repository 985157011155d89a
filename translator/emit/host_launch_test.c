/* A kernel's test for dependences: its tables, and the values that a launch gives it. */
#include "host.h"

/* An empty loop may leave its pointers unset. */
const char *host_test_values(struct host *host, const struct kernel *kernel) {
  const struct launch_test *test = kernel->test;
  host_add(host, "if (kpar_trips) {");
  EACH (value, test->values)
    if (*value)
      host_add(host, "  kpar_tested[%zu] = (long)%s;", (size_t)(value - test->values.items),
               *value);
  host_identity_tests(host, kernel);
  host_add(host, "}");
  return format("&kpar_test%u, kpar_tested", kernel->nest->id);
}

static const char *formula_rows(const struct launch_test *test) {
  struct text rows = {0};
  EACH (each, test->formulas) {
    const struct kpar_formula *own = &each->own;
    text_add(&rows, "{%d, %d, %d, %d, %d, (long)%s}, ", own->operation, own->bytes, own->is_signed,
             own->a, own->b,
             each->global ? format("((const char *)&%s + %ld)", each->global, own->number)
                          : format("%luUL", (unsigned long)own->number));
  }
  return rows.data;
}

/* Returns its name; 0 if it has no rows. */
static const char *table(struct host *host, const char *test, const char *type, const char *rows) {
  if (!rows) return "0";
  host_add(host, "static const struct kpar_%s %s_%s[] = {%s};", type, test, type, rows);
  return format("%s_%s", test, type);
}

static void add_test(struct host *host, const struct launch_test *test, const char *name) {
  const char *proof = format("%s_proof", name);
  if (test->proof) add_test(host, test->proof, proof);
  struct text rows = {0}, accesses = {0}, loops = {0}, extents = {0}, watched = {0};
  EACH (each, test->accesses)
    text_add(&accesses, "{%s, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u}, ", quoted(each->text),
             each->line, each->uses, each->bytes, each->loops, each->address, each->root,
             each->source, each->value, each->header, each->guard, each->rows);
  EACH (each, test->rows)
    text_add(&rows, "{%u, %u, %u, %u, %u, %u, %u, %u}, ", each->uses, each->bytes, each->base,
             each->scale, each->offsets, each->slots, each->parent, each->end);
  EACH (each, test->loops)
    text_add(&loops, "{%u, %d, %luUL}, ", each->span, each->is_parallel, each->step);
  EACH (each, test->extents)
    text_add(&extents, "{%s, %d, %u, %u}, ", quoted(each->text), each->kind, each->value,
             each->grain);
  EACH (each, test->watched)
    text_add(&watched, "{%s, %u, %u, %u, %u}, ", quoted(each->text), each->line, each->number,
             each->always, each->at_times);
  const char *tables[] = {table(host, name, "formula", formula_rows(test)),
                          table(host, name, "tested_access", accesses.data),
                          table(host, name, "tested_loop", loops.data),
                          table(host, name, "tested_extent", extents.data),
                          table(host, name, "watched_access", watched.data),
                          table(host, name, "tested_rows", rows.data)};
  host_add(host,
           "static struct kpar_test %s = {%u, %zu, %zu, %zu, %zu, %zu, %zu, %zu, %s, %s, %s, %s, "
           "%s, {0}, %s%s, %u, %u, %zu, %s};",
           name, test->flags, test->values.count, test->formulas.count, test->accesses.count,
           test->loops.count, test->extents.count, test->watched.count,
           host->unit->access_numbers.count, tables[0], tables[1], tables[2], tables[3], tables[4],
           test->proof ? "&" : "", test->proof ? proof : "0", test->period, test->periodic,
           test->rows.count, tables[5]);
}

void host_test_table(struct host *host, const struct kernel *kernel) {
  add_test(host, kernel->test, format("kpar_test%u", kernel->nest->id));
}
