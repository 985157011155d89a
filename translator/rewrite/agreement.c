/* A kernel reads the launching thread's copy of each variable of which every thread has its own.
 * With a static schedule, the program may count on each iteration seeing its own thread's. With any
 * schedule, it may count on each thread working in its own buffer. So the threads first compare
 * their copies, and share the loop as written if any differ. */
#include "constructs.h"

/* The index of a loop that all threads run alike; that saves the barriers of a comparison. */
static bool is_common_index(const struct construct *loop, const struct variable *variable) {
  struct loop outer;
  for (const struct node *node = loop->statement->parent; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &outer, NULL) && outer.index == variable) {
      EACH_NODE (part, outer.first)
        if (part->kind == NODE_CALL ||
            (part->kind == NODE_VARIABLE && is_threads_own(loop, part->variable)))
          return false;
      return outer.step && !is_changed_in(variable, child(node, LOOP_BODY)->range);
    }
  return false;
}

void compare_copies(struct construct *loop, const struct variable *variable) {
  if (!mentions_in(variable, loop->nest.body->range).count || is_common_index(loop, variable))
    return;
  *APPEND(loop->plan.compared) = (struct variable *)variable;
  if (!is_worksharing(loop) && clause_of(loop, OMP_NUM_THREADS))
    obstruct(loop, loop->range.begin, "each of its threads has its own '%s'", variable->name);
}

/* One thread shows the others its copies. It keeps them until the barrier that ends the launch, or
 * else until one more. A scalar is copied, since its address would burden the analysis. */
const char *comparison_of_copies(const struct construct *loop, const char *flag) {
  struct text copies = {0}, places = {0}, test = {0};
  size_t count = 0;
  EACH (variable, loop->plan.compared) {
    const char *name = (*variable)->name, *copy = name;
    if (map_get(&loop->plan.accounted, *variable)) continue;
    if (is_scalar((*variable)->type)) {
      copy = format("kpar_rw_seen_%s", name);
      text_add(&copies, "__typeof__(%s) %s = %s;\n", name, copy, name);
    }
    text_add(&places, "(const void *)&%s, ", copy);
    text_add(&test, " || __builtin_memcmp(kpar_rw_mine.at[%zu], kpar_rw_shown->at[%zu], sizeof %s)",
             count, count, copy);
    count++;
  }
  if (!count) return NULL;
  const char *comparison =
      format("%sstruct { const void *at[%zu]; int differ; } kpar_rw_mine = {{%s}, 0},\n"
             "  *kpar_rw_shown = &kpar_rw_mine;\n"
             "if (!__atomic_load_n(&%s, %d)) {\n"
             "#pragma omp single copyprivate(kpar_rw_shown)\n{}\n"
             "if (0%s) __atomic_store_n(&kpar_rw_shown->differ, 1, %d);\n"
             "#pragma omp barrier\n"
             "if (kpar_rw_shown->differ) {\n"
             "#pragma omp barrier\n"
             "__atomic_store_n(&%s, 1, %d);\n} }\n",
             text_string(&copies), count, places.data, flag, __ATOMIC_RELAXED, test.data,
             __ATOMIC_RELAXED, flag, __ATOMIC_RELAXED);
  return is_worksharing(loop)
             ? comparison
             : format("#pragma omp parallel\n{\n%s#pragma omp barrier\n}\n", comparison);
}
