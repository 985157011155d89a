/* A directive of kpar's replaces the OpenMP or OpenACC directive before its loop, with its clauses.
 * A scalar that needs a clause is found anyway, but an array would be shared without a word. */
#include "language/openmp.h"
#include "rules.h"

#include <string.h>

/* The arrays and structs from outside that the body changes, and that its iterations share. */
struct changed {
  const struct nest *nest;
  variable_list own_storage; /* changed in place */
  variable_list any;         /* or through pointers */
};

static void add_once(variable_list *list, struct variable *variable) {
  EACH (known, *list)
    if (*known == variable) return;
  *APPEND(*list) = variable;
}

static struct changed find_changed(const struct nest *nest) {
  struct changed changed = {.nest = nest};
  EACH (each, nest->analysis->accesses) {
    const struct access *access = *each;
    size_t pointers;
    struct variable *root =
        access->kind & ACCESS_WRITE ? origin_of(access->address, &pointers) : NULL;
    if (!root || access->is_atomic || root->is_generated || owns(nest, root) ||
        is_own(nest->analysis, access) || (!pointers && is_scalar(root->type)))
      continue;
    add_once(&changed.any, root);
    if (!pointers) add_once(&changed.own_storage, root);
  }
  return changed;
}

static void require_repeated(const struct nest *nest, const struct line *line, const char *how,
                             bool is_private) {
  add_note(error_at(nest->unit, nest->offset,
                    "this directive replaces one that %s; name it here too, in '%s'", how,
                    is_private ? "private" : "reduce"),
           line->range.begin, "the other directive is here");
}

static const struct omp_clause *clause_naming(const struct omp_directive *directive,
                                              const char *name) {
  EACH (clause, directive->clauses)
    EACH (item, clause->items)
      if (strcmp(item->variable, name) == 0) return clause;
  return NULL;
}

/* default(private) and default(firstprivate) cover every variable that no clause lists. */
static void check_default(const struct changed *changed, const struct line *line) {
  const struct omp_clause *clause = omp_find_clause(line->openmp, OMP_DEFAULT);
  if (!clause || !clause->values.count ||
      !strstr(line->openmp->tokens[clause->values.items[0].begin], "private"))
    return;
  EACH (variable, changed->own_storage)
    if (!clause_naming(line->openmp, (*variable)->name))
      require_repeated(changed->nest, line,
                       format("makes '%s' private by default", (*variable)->name), true);
}

static void check_repeated(const struct changed *changed, const struct line *line,
                           bool with_privates) {
  if (line->openmp->error)
    warning_at(
        changed->nest->unit, line->range.begin,
        "kpar cannot read all of this directive, so it may miss a private or reduction clause: %s",
        line->openmp->error);
  EACH (clause, line->openmp->clauses) {
    bool is_private = clause->kind >= OMP_PRIVATE && clause->kind <= OMP_LASTPRIVATE;
    if (is_private ? !with_privates : clause->kind != OMP_REDUCTION) continue;
    EACH (item, clause->items)
      EACH (variable, *(is_private ? &changed->own_storage : &changed->any))
        if (strcmp((*variable)->name, item->variable) == 0)
          require_repeated(changed->nest, line,
                           format("names '%s' in a %s clause", item->variable, clause->name),
                           is_private);
  }
  check_default(changed, line);
}

/* Each thread of an `omp parallel` region has the variables that the region declares. */
static void check_region(const struct changed *changed, const struct node *region,
                         const struct line *line) {
  check_repeated(changed, line, true);
  EACH (variable, changed->own_storage)
    if (is_local(*variable) && in_range(region->range, (*variable)->offset))
      add_note(
          error_at(changed->nest->unit, changed->nest->offset,
                   "under OpenMP each thread has its own '%s', but these iterations would share "
                   "it; name it in 'private' or 'reduce'",
                   (*variable)->name),
          line->range.begin, "the OpenMP directive is here");
}

/* For a directive that only shares out a loop, among the threads of a region round it. */
static void check_regions(const struct changed *changed, enum line_kind language) {
  for (const struct node *node = changed->nest->pragma->node->parent; node; node = node->parent) {
    line_list lines = pragmas_before(&changed->nest->unit->source, offset_of(node));
    EACH (line, lines) {
      if ((*line)->kind != language || !(*line)->openmp) continue;
      if (language == LINE_OPENMP && has_construct(*line, OMP_STARTS_THREADS))
        check_region(changed, node, *line);
      /* What is private to an OpenACC gang may be shared by the iterations of an inner loop. */
      if (language == LINE_OPENACC && !has_construct(*line, OMP_SHARES_LOOP))
        check_repeated(changed, *line, false);
    }
  }
}

void check_replaced_clauses(const struct nest *nest) {
  line_list lines = pragmas_before(&nest->unit->source, nest->range.begin);
  EACH (line, lines) {
    if (!(*line)->openmp) continue;
    struct changed changed = find_changed(nest);
    check_repeated(&changed, *line, true);
    if (has_construct(*line, OMP_SHARES_LOOP) && !has_construct(*line, OMP_STARTS_THREADS))
      check_regions(&changed, (*line)->kind);
  }
}
