/* Finds the OpenMP and OpenACC constructs, and answers questions about their clauses. */
#include "constructs.h"

#include <string.h>

static const omp_constructs acc_regions =
    OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_KERNELS) | OMP_SET(OMP_SERIAL);

/* Data constructs are left out, since they change nothing. */
static const omp_constructs with_statement =
    OMP_OFFLOADS | OMP_SHARES_LOOP | OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_KERNELS) |
    OMP_SET(OMP_SERIAL) | OMP_SET(OMP_SIMD) | OMP_SET(OMP_TASKLOOP) | OMP_SET(OMP_SECTIONS) |
    OMP_SET(OMP_SINGLE) | OMP_SET(OMP_MASKED) | OMP_SET(OMP_SCOPE) | OMP_SET(OMP_TASK) |
    OMP_SET(OMP_CRITICAL) | OMP_SET(OMP_TRANSFORM);

struct finder {
  struct unit *unit;
  struct function *function;
  construct_list all;
  struct map seen; /* lines */
};

/* For loops that have no directive. */
static const struct omp_directive acc_loop = {.language = OMP_OPENACC,
                                              .constructs = OMP_SET(OMP_LOOP)};
static const struct omp_directive omp_for = {.language = OMP_OPENMP,
                                             .constructs = OMP_SET(OMP_FOR)};

static struct construct *add_construct(struct finder *finder, const struct line *line,
                                       const struct omp_directive *directive,
                                       struct node *statement, struct construct *outer) {
  struct construct *made = *APPEND(finder->all) = NEW(struct construct);
  *made = (struct construct){
      .unit = finder->unit,
      .line = line,
      .directive = directive,
      .range = {line ? line->range.begin : offset_of(statement), statement->range.end},
      .statement = statement,
      .function = finder->function,
      .outer = outer,
      .plan.edits.source = &finder->unit->source};
  made->names = made->directive->constructs;
  return made;
}

static bool is_wanted(const struct unit *unit, const struct line *line) {
  return has_construct(line, with_statement) &&
         (line->kind == LINE_OPENMP ? unit->options.adopts_openmp : unit->options.adopts_openacc);
}

static bool is_loop_in_kernels(const struct node *node, const struct construct *outer) {
  if (node->kind != NODE_FOR || !outer || !is_openacc(outer)) return false;
  return is_named(region_of(outer), OMP_KERNELS) &&
         !(shares_loop(outer) && outer->statement == node);
}

/* What a directive of kpar's covers is kpar's already. */
static void find_in(struct finder *finder, struct node *node, struct construct *outer) {
  if (node->kind == NODE_DIRECTIVE && is_parallel(pragma_kind(node->pragma))) return;
  line_list lines = pragmas_before(&finder->unit->source, offset_of(node));
  bool has_openmp = false; /* which wins, if a loop has both */
  EACH (line, lines) has_openmp |= (*line)->kind == LINE_OPENMP && is_wanted(finder->unit, *line);
  EACH (line, lines)
    if (!node->type && is_wanted(finder->unit, *line) &&
        ((*line)->kind == LINE_OPENMP) == has_openmp && set_add(&finder->seen, *line))
      outer = add_construct(finder, *line, (*line)->openmp, node, outer);
  if (is_loop_in_kernels(node, outer))
    outer = add_construct(finder, NULL, &acc_loop, node, outer);
  else if (finder->unit->options.adopts_openmp && !repeats_short_loops(outer) &&
           loops_round_short_ones(finder->unit, node))
    outer = add_construct(finder, NULL, &omp_for, node, outer);
  EACH_CHILD (part, node) find_in(finder, part, outer);
}

construct_list find_constructs(struct unit *unit) {
  struct finder finder = {.unit = unit};
  EACH (function, unit->functions) {
    finder.function = *function;
    find_in(&finder, (*function)->body, NULL);
  }
  return finder.all;
}

const char *span_text(const struct construct *construct, struct span span) {
  struct text text = {0};
  for (size_t i = span.begin; i < span.end; i++)
    text_add(&text, "%s%s", i > span.begin ? " " : "", construct->directive->tokens[i]);
  return text_string(&text);
}

bool clause_says(const struct construct *construct, enum omp_clause_kind kind, const char *word) {
  const struct omp_clause *clause = clause_of(construct, kind);
  return clause && clause->values.count &&
         strcmp(span_text(construct, clause->values.items[0]), word) == 0;
}

const struct omp_item *item_naming(const struct construct *construct, enum omp_clause_kind kind,
                                   const struct variable *variable) {
  if (in_range(construct->range, variable->offset)) return NULL;
  EACH (clause, construct->directive->clauses)
    EACH (item, clause->items)
      if (clause->kind == kind && strcmp(item->variable, variable->name) == 0) return item;
  return NULL;
}

const char *reduction_operator(const struct construct *construct, const struct variable *variable) {
  EACH (clause, construct->directive->clauses)
    EACH (item, clause->items)
      if (item == item_naming(construct, OMP_REDUCTION, variable)) return clause->op;
  return "";
}

const struct construct *region_of(const struct construct *loop) {
  omp_constructs wanted = is_openacc(loop) ? acc_regions : OMP_STARTS_THREADS;
  for (const struct construct *each = loop; each; each = each->outer)
    if (is_openacc(each) == is_openacc(loop) && each->names & wanted) return each;
  return NULL;
}

const struct construct *teams_round(const struct construct *loop) {
  while (loop && !is_named(loop, OMP_TEAMS)) loop = loop->outer;
  return loop;
}

bool is_worksharing(const struct construct *loop) {
  const struct construct *region = region_of(loop);
  return !is_openacc(loop) && region != loop && (!region || is_named(region, OMP_PARALLEL));
}

bool has_fixed_shares(const struct construct *loop) {
  return !is_openacc(loop) && is_named(loop, OMP_FOR) &&
         !clause_says(loop, OMP_SCHEDULE, "dynamic") && !clause_says(loop, OMP_SCHEDULE, "guided");
}

bool obstruct(struct construct *loop, size_t offset, const char *format, ...) {
  struct text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&text, format, arguments);
  va_end(arguments);
  if (!loop->obstacle.text) loop->obstacle = (struct note){offset, text.data};
  return false;
}
