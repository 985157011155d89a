/* What keeps an OpenMP or OpenACC loop from being a kernel: its clauses, its place, and what its
 * iterations do that needs real threads. kpar's own checks find the rest, on the rewritten text. */
#include "check/rules.h"
#include "constructs.h"

#include <stdlib.h>
#include <string.h>

static bool is_listed(const char *names, const char *name) {
  return strstr(names, format(" %s ", name)) != NULL;
}

static bool is_understood_clause(const struct construct *loop, const struct omp_clause *clause) {
  static const char hints[] =
      " proc_bind order dist_schedule device defaultmap aligned nontemporal self attach ";
  switch (clause->kind) {
  case OMP_OTHER_CLAUSE:
    if (strcmp(clause->name, "bind") != 0) return is_listed(hints, clause->name);
    return clause->values.count && strcmp(span_text(loop, clause->values.items[0]), "thread") != 0;
  case OMP_DEPEND: return is_openacc(loop) || is_named(loop, OMP_TARGET);
  case OMP_DEFAULT: return !strstr(span_text(loop, clause->values.items[0]), "private");
  case OMP_REDUCTION:
    return strcmp(clause->name, "reduction") == 0 && !clause->modifiers.count &&
           is_listed(" + - * & | ^ && || min max ", clause->op);
  case OMP_NUM_THREADS: return !clause_says(loop, OMP_NUM_THREADS, "1");
  case OMP_THREAD_COPYIN: /* see copies_for_threads */
    return !clause_of(loop, OMP_THREAD_COPYIN) ||
           (!clause_of(loop, OMP_NUM_THREADS) && !clause_of(loop, OMP_IF));
  case OMP_IN_ORDER:
  case OMP_SEQ: return false;
  default: return true;
  }
}

static bool check_clauses(struct construct *loop, const struct construct *construct) {
  if (construct->directive->error)
    return obstruct(loop, construct->range.begin, "kpar cannot read the directive: %s",
                    construct->directive->error);
  EACH (clause, construct->directive->clauses) {
    bool is_the_regions = construct != loop && clause->kind == OMP_REDUCTION;
    if (!is_the_regions && !is_understood_clause(construct, clause))
      return obstruct(loop, construct->range.begin, "the clause '%s' rules out a kernel",
                      clause->name);
  }
  return true;
}

static bool check_place(struct construct *loop) {
  const struct construct *region = region_of(loop);
  size_t at = loop->range.begin;
  if (is_openacc(loop) && (region ? is_named(region, OMP_SERIAL) : !clause_of(loop, OMP_GANG)))
    return obstruct(loop, at, "it stands in no 'parallel' or 'kernels' construct");
  if (!region && !is_openacc(loop) && !is_named(loop, OMP_FOR))
    return obstruct(loop, at, "it stands in no 'parallel' or 'teams' construct");
  if (is_worksharing(loop) && !loop->unit->options.cuda)
    return obstruct(loop, at, "its region has threads already; --kpar-cuda adds a kernel");
  for (const struct construct *outer = loop->outer; outer; outer = outer->outer) {
    bool is_its_team =
        outer == region && (outer->names & ~OMP_SET(OMP_TARGET)) == OMP_SET(OMP_PARALLEL);
    bool gives_way = is_openacc(outer) || shares_loop(outer) || !(outer->names & ~OMP_OFFLOADS);
    if (!is_its_team && !gives_way)
      return obstruct(loop, outer->range.begin, "it stands in a construct that kpar leaves alone");
    if (!shares_loop(outer) && !check_clauses(loop, outer)) return false;
  }
  return true;
}

static size_t collapsed_count(const struct construct *loop) {
  const struct omp_clause *tile = clause_of(loop, OMP_TILE);
  const struct omp_clause *collapse = clause_of(loop, OMP_COLLAPSE);
  if (repeats_short_loops(loop)) return loops_round_short_ones(loop->unit, loop->statement);
  if (!collapse) return tile ? tile->values.count : 1;
  const char *text = span_text(loop, collapse->values.items[0]);
  return strtoul(text + strspn(text, "( "), NULL, 0);
}

/* The loops of a triangle stay inside the iteration, but their indices are private all the same. */
static void add_inner_indices(struct construct *loop, size_t collapsed) {
  struct loop inner;
  size_t count = loop->nest.loops.count;
  EACH_NODE (node, loop->nest.body)
    if (node->kind == NODE_FOR && count++ < collapsed && read_loop(node, &inner, NULL))
      *APPEND(loop->inner_indices) = inner.index;
}

static bool read_nest(struct construct *loop) {
  struct nest *nest = &loop->nest;
  const struct node *node = loop->statement;
  size_t wanted = smaller(collapsed_count(loop), KPAR_MAX_COLLAPSE);
  *nest = (struct nest){.unit = loop->unit, .function = loop->function, .range = node->range};
  EACH_IN_TEXT (part, node)
    if (part->is_broken) return obstruct(loop, offset_of(part), "Clang cannot read this code");
  do {
    struct loop_problem problem = {node, "no 'for' loop follows the directive"};
    if (!read_loop(node, APPEND(nest->loops), &problem))
      return obstruct(loop, offset_of(problem.at), "%s", problem.text);
    nest->body = child(node, LOOP_BODY);
  } while (nest->loops.count < wanted && (node = next_collapsed_loop(nest)));
  add_inner_indices(loop, wanted);
  add_callees(&nest->callees, loop->statement);
  return true;
}

/* kpar's atomics order no other memory. */
static bool is_plain_atomic(const struct line *line) {
  const struct omp_clause *order = omp_find_clause(line->openmp, OMP_MEMORY_ORDER);
  return !order || strcmp(order->name, "relaxed") == 0;
}

/* adopt.c sees to it that a called function's `parallel for` is kpar's too. */
static bool may_stand_in_kernel(const struct unit *unit, const struct line *line,
                                bool in_function) {
  if (line->kind != LINE_OPENMP || line->dropped) return true;
  if (!line->openmp) return false;
  if (is_openmp_atomic(line)) return is_plain_atomic(line);
  if (line->openmp->constructs == OMP_SET(OMP_SIMD)) return true;
  if (line->openmp->constructs == OMP_SET(OMP_CRITICAL)) return !in_function;
  if (in_function && (!unit->options.adopts_openmp || !has_construct(line, OMP_SET(OMP_PARALLEL))))
    return false;
  return has_construct(line, OMP_SHARES_LOOP) &&
         has_construct(line, OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_LOOP));
}

static bool is_in_open_loop(const struct node *node, const struct node *code) {
  struct loop counted;
  for (; node != code; node = node->parent)
    if (may_repeat(node) && !read_loop(node, &counted, NULL)) return true;
  return false;
}

/* On a GPU, the iteration that it waits for might never start. */
static bool may_wait(const struct unit *unit, const struct node *node, const struct node *code) {
  bool polls = node->kind == NODE_ATOMIC;
  if (node->kind == NODE_LOAD)
    polls = child(node, 0)->type->is_volatile || child(node, 0)->type->is_atomic;
  line_list lines = node->type ? (line_list){0} : pragmas_before(&unit->source, offset_of(node));
  EACH (line, lines) polls |= is_openmp_atomic(*line) && omp_find_clause((*line)->openmp, OMP_READ);
  return polls && is_in_open_loop(node, code);
}

/* The forms of C give a kernel its work arrays in place of the allocator's, and exclusion.c does
 * without locks. */
static bool may_be_called(const struct construct *loop, const struct function *function,
                          bool in_function) {
  return function->kind != CALL_FOREIGN ||
         (!in_function &&
          (is_answered(loop, function) ||
           is_listed(" malloc calloc free omp_set_lock omp_unset_lock ", function->name)));
}

static bool check_code(struct construct *loop, const struct node *code, size_t from) {
  bool in_function = code != loop->statement;
  for (const struct line *line = line_at(loop->unit, from); line->range.end < code->range.end;
       line++)
    if (line != loop->line &&
        !(repeats_short_loops(loop) && has_construct(line, OMP_SET(OMP_FOR))) &&
        !may_stand_in_kernel(loop->unit, line, in_function))
      return obstruct(loop, line->range.begin, "'%s' needs OpenMP's threads", line->words);
  EACH_NODE (node, code) {
    if (may_wait(loop->unit, node, code))
      return obstruct(loop, offset_of(node), "an iteration may wait for another");
    if (node->kind == NODE_CALL && node->function &&
        !may_be_called(loop, node->function, in_function))
      return obstruct(loop, offset_of(node), "a GPU cannot run '%s'", node->function->name);
    if (node->kind == NODE_DECLARE && !in_function && node->variable->is_static &&
        !innermost_element(node->variable->type)->is_const && !is_table(loop->unit, node->variable))
      return obstruct(loop, offset_of(node), "it declares the static variable '%s'",
                      node->variable->name);
  }
  return true;
}

bool check_loop(struct construct *loop) {
  if (!check_clauses(loop, loop) || !check_place(loop) || !read_nest(loop) ||
      !check_code(loop, loop->statement, loop->range.begin))
    return false;
  const struct callees *callees = &loop->nest.callees;
  EACH (function, callees->visible)
    if (!check_code(loop, (*function)->body, (*function)->range.begin)) return false;
  EACH (function, callees->external)
    obstruct(loop, offset_of(map_get(&callees->callers, *function)),
             "it calls '%s' of another file; the link brings that body, unless the manual's "
             "\"Calls into other files\" rules it out",
             (*function)->name);
  return !loop->obstacle.text;
}
