/* Gives each variable of an OpenMP or OpenACC loop the meaning that its clauses and its region give
 * it.
 *
 * Where each thread has its own variable, a kernel has two faithful choices. Each iteration may get
 * a copy, as if it had a thread to itself; that suits working space. Or all may update the
 * launching thread's, as if that ran them all; that suits a sum which is merged later. Any other
 * use shows how the iterations were dealt out, so the loop keeps its threads. */
#include "analysis/liveness.h"
#include "analysis/scopes.h"
#include "check/rules.h"
#include "constructs.h"

#include <string.h>

const char *fresh_copy(const struct variable *variable) {
  return format("__typeof__(%s) %s;\n", variable->name, variable->name);
}

static const char *address_of(const struct variable *variable) {
  const char *name = variable->name;
  return format("__typeof__(%s) *const kpar_rw_own_%s = &%s;\n", name, name, name);
}

static const char *copy_from_address(const struct variable *variable) {
  const char *name = variable->name;
  return format("%s__builtin_memcpy((void *)&%s, (const void *)kpar_rw_own_%s, sizeof %s);\n",
                fresh_copy(variable), name, name, name);
}

const char *filled_copy(const struct variable *variable) {
  const char *name = variable->name;
  if (is_array(variable->type))
    return format("%s%s", address_of(variable), copy_from_address(variable));
  return format("__typeof__(%s) kpar_rw_was_%s = %s; __typeof__(%s) %s = kpar_rw_was_%s;\n", name,
                name, name, name, name, name);
}

/* What the iterations do. */

access_list accesses_to(const struct construct *loop, const struct variable *variable,
                        size_t pointers) {
  struct analysis *analysis = loop->nest.analysis;
  struct location *memory = location_of(analysis, variable);
  access_list found = {0};
  if (memory && pointers) memory = pointee_of(memory);
  EACH (access, analysis->accesses)
    if (memory && (*access)->kind & KPAR_USED && is_access_to(analysis, *access, memory))
      *APPEND(found) = *access;
  return found;
}

static bool is_changed(const struct construct *loop, const struct variable *variable) {
  access_list accesses = accesses_to(loop, variable, 0);
  EACH (access, accesses)
    if ((*access)->kind & ACCESS_WRITE) return true;
  return false;
}

/* By how many trips of an inner loop `b` is ahead of `a`, as 1 for `w[k]` and `w[k + 1]`; else 0.
 */
static long trips_ahead(const struct access *a, const struct access *b) {
  const struct term *from = a->address.term, *to = b->address.term;
  long trips = 0, distance = to->constant - from->constant;
  if (from->count != to->count) return 0;
  for (size_t i = 0; i < to->count; i++) {
    const struct multiple *part = &to->parts[i];
    if (part->atom != from->parts[i].atom || part->factor != from->parts[i].factor) return 0;
    if (part->atom->kind == ATOM_COUNTER && part->atom->loop->number < 0 &&
        distance % part->factor == 0)
      trips = distance / part->factor;
  }
  return trips;
}

static bool may_overlap(const struct access *a, const struct access *b) {
  return overlap_of(a, b) != OVERLAP_NONE || trips_ahead(a, b);
}

/* Whether all iterations that come to the read have made the store, equally often. */
static bool is_on_way_to(const struct access *store, const struct access *read) {
  if (reached_at(store->position) <= BY_ALL_OR_NONE) return true;
  for (const struct scope *scope = store->position->scope; !is_within(read->position->scope, scope);
       scope = scope->outer)
    if (scope->kind != SCOPE_LOOP || !scope->span || variance_of(scope->span)) return false;
  return is_within(read->position->skipped, store->position->skipped);
}

/* Whether every iteration makes the store, to the same place, before it comes to the read. A sum
 * must be started by a store to that very element, or by a loop over the elements. */
static bool prepares(const struct access *store, const struct access *read) {
  unsigned variance = variance_of(store->address.term);
  if (store->kind != ACCESS_WRITE || store->accumulates || variance & VARIES ||
      !is_on_way_to(store, read))
    return false;
  return !is_part_of_sum(read) || overlap_of(store, read) == OVERLAP_SURE || variance & IS_SERIAL ||
         !store->lvalue;
}

/* A read of what the loop changes must follow a store of the same iteration. A state such as a
 * generator's, or a cache, is read first; so is a window that a loop shifts. */
bool is_working_space(const struct construct *loop, const struct variable *variable,
                      size_t pointers) {
  access_list accesses = accesses_to(loop, variable, pointers);
  bool is_read = false;
  EACH (read, accesses) {
    bool is_written = false, is_set = false, is_filled = false, shifts = false;
    if (!((*read)->kind & ACCESS_READ)) continue;
    EACH (store, accesses) {
      if (!((*store)->kind & ACCESS_WRITE) || !may_overlap(*store, *read)) continue;
      is_written = true;
      is_set |= store < read && prepares(*store, *read);
      is_filled |=
          store < read && !trips_ahead(*store, *read) && (is_in_loop(*store) || !(*store)->lvalue);
      shifts |= trips_ahead(*store, *read) == 1;
    }
    if ((is_written && !is_set) || (shifts && !is_filled)) return false;
    is_read |= is_written;
  }
  return is_read;
}

bool reads_all_it_stores(const struct construct *loop, const struct variable *variable,
                         size_t pointers) {
  access_list accesses = accesses_to(loop, variable, pointers);
  EACH (store, accesses) {
    bool is_read = !((*store)->kind & ACCESS_WRITE);
    EACH (read, accesses)
      is_read |=
          (*read)->kind & ACCESS_READ && !is_part_of_sum(*read) && may_overlap(*store, *read);
    if (!is_read) return false;
  }
  return true;
}

bool reads_given_part(const struct construct *loop, const struct variable *variable,
                      size_t pointers) {
  access_list accesses = accesses_to(loop, variable, pointers);
  EACH (read, accesses) {
    bool is_given = (*read)->kind & ACCESS_READ;
    EACH (store, accesses)
      is_given &= !((*store)->kind & ACCESS_WRITE && may_overlap(*store, *read));
    if (is_given) return true;
  }
  return false;
}

static bool may_carry_value(const struct construct *loop, const struct variable *variable) {
  return is_scalar(variable->type) ? read_in_body(&loop->nest, variable) != NULL
                                   : !is_working_space(loop, variable, 0);
}

/* As in `if (j == 0) row = ...`, where what is read in the other iterations comes from an earlier
 * one. Other conditions may well be the read's own, spelled differently, or choose among the trips
 * of an inner loop. */
static bool is_skipped_for(const struct access *store, const struct access *read) {
  const struct scope *branch = store->position->scope;
  while (branch && branch->kind == SCOPE_LOOP && !is_within(read->position->scope, branch))
    branch = branch->outer;
  if (!branch || branch->node->kind != NODE_IF || !(variance_of(branch->tested) & VARIES) ||
      (variance_of(branch->tested) & IS_SERIAL && !is_within(read->position->scope, branch->outer)))
    return false;
  for (const struct scope *scope = read->position->scope; scope; scope = scope->outer) {
    if (scope->tested == branch->tested) return scope->node == branch->node && scope != branch;
    if (scope->kind != SCOPE_LOOP && variance_of(branch->tested) & IS_FROM_DATA) return false;
  }
  return !read->position->skipped;
}

static bool goes_by_index(unsigned variance) {
  return variance & VARIES && !(variance & (IS_FROM_DATA | IS_UNSTABLE));
}

static bool has_part(const struct term *term, const struct atom *atom) {
  EACH_MULTIPLE (part, term)
    if (part->atom == atom) return true;
  return false;
}

static bool has_trips_by_index(const struct access *access) {
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP && scope->number < 0 && scope->span &&
        goes_by_index(variance_of(scope->span)))
      return true;
  return false;
}

/* As in `ring[i % 4] = x`, where the index decides which part is new, but not which is read. */
static bool renews_part_for(const struct access *store, const struct access *read) {
  EACH_MULTIPLE (part, store->address.term)
    if (goes_by_index(part->atom->variance) && !(part->atom->variance & IS_SERIAL) &&
        part->atom->kind != ATOM_MERGE && !has_part(read->address.term, part->atom))
      return true;
  return has_trips_by_index(store) && is_in_loop(read) && !has_trips_by_index(read) &&
         !(variance_of(read->address.term) & VARIES);
}

/* Several stores under conditions may between them serve all iterations. That is taken to be so if
 * one is under `else`, or if data decide, on which no program can base its threads' shares. */
static bool may_close_gaps(const struct access *store) {
  const struct scope *scope = store->position->scope;
  while (scope && scope->kind == SCOPE_LOOP) scope = scope->outer;
  return scope && scope->tested &&
         (!goes_by_index(variance_of(scope->tested)) ||
          (child(scope->node, 2) && is_inside(store->site, child(scope->node, 2))));
}

/* Of a variable that starts without a value. Where flow analysis only has doubts, this shows that
 * the program counts on one thread running neighbouring iterations. */
static bool surely_carries_value(const struct construct *loop, const struct variable *variable,
                                 size_t pointers) {
  access_list accesses = accesses_to(loop, variable, pointers);
  EACH (read, accesses) {
    size_t earlier = 0, later = 0;
    bool leave_gaps = true, may_close = false;
    if (!((*read)->kind & ACCESS_READ) || !(*read)->lvalue) continue;
    EACH (store, accesses) {
      if (!((*store)->kind & ACCESS_WRITE) || !may_overlap(*store, *read)) continue;
      if ((*store)->accumulates || (store > read && !(is_in_loop(*store) && is_in_loop(*read)))) {
        later++;
        continue;
      }
      earlier++;
      leave_gaps &= is_skipped_for(*store, *read) || renews_part_for(*store, *read);
      may_close |= may_close_gaps(*store);
    }
    if (earlier ? leave_gaps && (earlier == 1 || !may_close) : later) return has_fixed_shares(loop);
  }
  return false;
}

/* Only then may a program count on one thread running two neighbouring iterations. */
static bool has_chunks(const struct construct *loop) {
  const struct omp_clause *schedule = clause_of(loop, OMP_SCHEDULE);
  return schedule && schedule->values.count > 1 &&
         strcmp(span_text(loop, schedule->values.items[1]), "1") != 0;
}

bool counts_on_neighbours(const struct construct *loop, const struct variable *variable,
                          size_t pointers) {
  return has_chunks(loop) || surely_carries_value(loop, variable, pointers);
}

static bool moves_with_index(const struct access *access) {
  EACH_MULTIPLE (part, access->address.term)
    if (part->atom->kind == ATOM_COUNTER && part->atom->loop->number >= 0) return true;
  return false;
}

bool follows_index(const struct construct *loop, const struct variable *variable, size_t pointers) {
  access_list accesses = accesses_to(loop, variable, pointers);
  EACH (access, accesses)
    if (moves_with_index(*access)) return true;
  return false;
}

/* What other code does. */

struct other_uses {
  bool in_loops;  /* that threads share too */
  bool only_read; /* by one of those */
  bool elsewhere; /* so it may have a value when the loop starts */
  bool later;     /* something else may read what the loop leaves */
};

static const struct construct *shared_loop_round(const struct node *mention, construct_list all) {
  EACH (each, all)
    if (shares_loop(*each) && (*each)->line && in_range((*each)->range, offset_of(mention)))
      return *each;
  return NULL;
}

bool may_follow(const struct construct *loop, const struct node *mention) {
  const struct variable *variable = mention->variable;
  const struct function *function = loop->function;
  if (offset_of(mention) > loop->range.begin || !in_range(function->range, offset_of(mention)) ||
      find_kind(function->body, NODE_LABEL) ||
      (variable->is_static && strcmp(function->name, "main") != 0))
    return true;
  for (const struct node *outer = loop->statement->parent; outer; outer = outer->parent)
    if (is_loop(outer) && is_inside(mention, outer) &&
        (variable->is_static || !in_range(outer->range, variable->offset)))
      return true;
  return false;
}

static bool is_copied_by(const struct construct *region, const struct variable *variable) {
  return item_naming(region, OMP_PRIVATE, variable) ||
         item_naming(region, OMP_FIRSTPRIVATE, variable) ||
         item_naming(region, OMP_REDUCTION, variable);
}

struct range scope_of(const struct construct *loop, const struct variable *variable) {
  const struct construct *region = region_of(loop);
  bool is_copy = region && !is_openacc(region) && is_copied_by(region, variable);
  return is_copy ? region->range : (struct range){0, loop->unit->source.size};
}

static bool is_parameter(const struct function *function, const struct variable *variable) {
  EACH (parameter, function->parameters)
    if (*parameter == variable) return true;
  return false;
}

static struct other_uses other_uses(const struct construct *loop, const struct variable *variable,
                                    construct_list all) {
  struct range scope = scope_of(loop, variable);
  bool is_new = scope.begin > 0;
  struct other_uses uses = {
      .elsewhere = is_new ? !item_naming(region_of(loop), OMP_PRIVATE, variable)
                          : variable->initialiser || variable->is_static ||
                                is_parameter(loop->function, variable),
      .later = !is_new && (variable->is_external || variable->is_named_elsewhere)};
  node_list mentions = mentions_in(variable, scope);
  /* What the region leaves in a copy is then reduced. */
  uses.later |= is_new && item_naming(region_of(loop), OMP_REDUCTION, variable);
  EACH (mention, mentions) {
    const struct node *use = use_of(*mention);
    if (in_range(loop->range, offset_of(*mention))) continue;
    const struct construct *other = shared_loop_round(*mention, all);
    if (other && !in_range(other->range, loop->range.begin)) {
      uses.in_loops = true;
      uses.only_read |= !is_changed_in(variable, other->range);
      continue;
    }
    uses.elsewhere = true;
    uses.later |= (use->kind != NODE_ASSIGN && may_follow(loop, *mention)) ||
                  (takes_address(use) && is_kept(loop->unit, use, true));
  }
  return uses;
}

/* The choices. */

static void keep_threads(struct construct *loop, const struct variable *variable) {
  obstruct(loop, offset_of(mentions_in(variable, loop->range).items[0]),
           "each thread has its own '%s', which may carry a value to a later iteration or beyond "
           "the loop",
           variable->name);
}

static void copy_for_iteration(struct construct *loop, const struct variable *variable,
                               bool with_value) {
  with_value &= !is_scalar(variable->type) && !stays_in_what_it_fills(loop, variable);
  if (with_value) text_add(&loop->plan.outside, "%s", address_of(variable));
  text_add(&loop->plan.inside, "%s", (with_value ? copy_from_address : fresh_copy)(variable));
}

static void plan_private(struct construct *loop, const struct variable *variable) {
  if (counts_on_neighbours(loop, variable, 0) && may_carry_value(loop, variable))
    keep_threads(loop, variable);
  copy_for_iteration(loop, variable, false);
}

static void plan_firstprivate(struct construct *loop, const struct variable *variable) {
  if (!is_changed(loop, variable)) {
    /* The loop might change the original through a pointer. */
    if (is_scalar(variable->type) || is_address_kept(loop->unit, variable, true))
      text_add(&loop->plan.outside, "%s", filled_copy(variable));
    return;
  }
  if (may_carry_value(loop, variable)) keep_threads(loop, variable);
  copy_for_iteration(loop, variable, true);
}

/* Other threads run the iterations, so they need the launching thread's address. */
static void reach_by_address(struct construct *loop, const struct variable *variable) {
  node_list mentions = mentions_in(variable, loop->range);
  text_add(&loop->plan.outside, "%s", address_of(variable));
  EACH (mention, mentions)
    edit_replace(&loop->plan.edits, (*mention)->range, format("(*kpar_rw_own_%s)", variable->name));
}

static bool is_temporary(const struct construct *loop, const struct variable *variable,
                         struct other_uses uses) {
  const struct nest *nest = &loop->nest;
  if (!uses.elsewhere && !is_openacc(loop) && !counts_on_neighbours(loop, variable, 0))
    return !uses.in_loops ||
           (is_scalar(variable->type) ? !read_after(nest, variable, false)
                                      : !uses.only_read && !follows_index(loop, variable, 0));
  if (may_carry_value(loop, variable)) return false;
  if (!uses.later && !uses.in_loops) return true;
  if (!uses.later && !is_scalar(variable->type)) return !uses.only_read;
  return is_scalar(variable->type) && is_local(variable) && !read_after(nest, variable, true) &&
         !is_address_kept(loop->unit, variable, true);
}

/* Whether iterations may meet in memory that it points to, as they may in a thread's own buffer. */
static bool may_lead_to_buffer(const struct construct *loop, const struct variable *variable) {
  EACH (access, loop->nest.analysis->accesses) {
    size_t pointers;
    if (is_write(*access) && !(*access)->is_atomic && !moves_with_index(*access) &&
        origin_of((*access)->address, &pointers) == variable && pointers)
      return true;
  }
  return false;
}

/* With static shares, a later loop may look at what this one leaves in the array. */
static void note_heirs(struct construct *loop, const struct variable *array, construct_list all) {
  node_list mentions = mentions_in(array, scope_of(loop, array));
  EACH (mention, mentions) {
    const struct construct *other = shared_loop_round(*mention, all);
    if (other && other != loop && may_follow(loop, *mention)) set_add(&loop->plan.heirs, other);
  }
}

static void plan_per_thread(struct construct *loop, const struct variable *variable,
                            construct_list all) {
  struct other_uses uses = other_uses(loop, variable, all);
  bool changes = is_changed(loop, variable);
  loop->plan.has_thread_data |= changes;
  if (changes && plan_partial_result(loop, variable, all)) return;
  if ((!changes || (uses.elsewhere && reads_given_part(loop, variable, 0))) &&
      (has_fixed_shares(loop) || (!is_openacc(loop) && may_lead_to_buffer(loop, variable))))
    compare_copies(loop, variable);
  if (changes && is_temporary(loop, variable, uses)) {
    if (uses.in_loops && !is_scalar(variable->type) && has_fixed_shares(loop)) {
      if (!uses.elsewhere && reads_given_part(loop, variable, 0)) keep_threads(loop, variable);
      note_heirs(loop, variable, all);
    }
    copy_for_iteration(loop, variable, uses.elsewhere);
    return;
  }
  if (is_openacc(loop)) return;
  /* Loops with a static schedule may hand elements on, each thread its own. */
  if (is_scalar(variable->type) ? changes
                                : (changes && !follows_index(loop, variable, 0)) ||
                                      (uses.in_loops && follows_index(loop, variable, 0)))
    keep_threads(loop, variable);
  if (is_per_thread(variable)) reach_by_address(loop, variable);
}

bool is_threads_own(const struct construct *loop, const struct variable *variable) {
  const struct construct *region = region_of(loop);
  if (is_per_thread(variable)) return true;
  if (!region) return is_local(variable);
  return (is_local(variable) && in_range(region->range, variable->offset)) ||
         is_copied_by(region, variable) || item_naming(loop, OMP_FIRSTPRIVATE, variable);
}

/* Clauses. */

/* A section of several dimensions stands for its whole rows. */
static const char *item_for_kpar(const struct construct *loop, const struct omp_item *item) {
  const char *base = span_text(loop, item->base);
  const struct omp_subscript *rows = item->subscripts.items;
  if (!rows || rows->count.begin == rows->count.end) return base;
  return format("%s[%s : %s]", base, span_text(loop, rows->first), span_text(loop, rows->count));
}

/* Some codes name the sum of an inner loop in `reduction`, where they mean `private`. */
static bool is_inner_sum(const struct construct *loop, const struct variable *variable) {
  return is_arithmetic(variable->type) && is_local(variable) && !variable->is_address_taken &&
         !is_openacc(loop) && !is_worksharing(loop) && !read_in_body(&loop->nest, variable) &&
         !read_after(&loop->nest, variable, true);
}

static bool names_inner_sum(const struct construct *loop, const struct omp_item *item,
                            variable_list variables) {
  EACH (variable, variables)
    if (item == item_naming(loop, OMP_REDUCTION, *variable)) return is_inner_sum(loop, *variable);
  return false;
}

static void plan_reduced(struct construct *loop, const struct variable *variable) {
  if (is_inner_sum(loop, variable)) {
    copy_for_iteration(loop, variable, false);
    return;
  }
  respell_flag(loop, variable);
  normalise_truth(loop, variable);
}

static void add_reductions(struct construct *loop, variable_list variables) {
  EACH (clause, loop->directive->clauses)
    EACH (item, clause->items)
      if (clause->kind == OMP_REDUCTION && !names_inner_sum(loop, item, variables))
        text_add(&loop->plan.clauses, " reduce(%s: %s)", *clause->op == '-' ? "+" : clause->op,
                 item_for_kpar(loop, item));
}

/* The plain build ignores OpenACC, so its variables keep their serial meaning, as kpar's own do. */
static bool plan_acc_clause(struct construct *loop, const struct variable *variable) {
  const struct construct *owner = loop, *region = region_of(loop);
  /* The iterations of an inner loop may share what is private to their gang. */
  if (region && region == loop->outer && is_pointer(variable->type) &&
      item_naming(region, OMP_PRIVATE, variable) && is_working_space(loop, variable, 1))
    owner = region;
  const struct omp_item *item = item_naming(owner, OMP_PRIVATE, variable);
  if (!item || (is_scalar(variable->type) && !item->subscripts.count)) return false;
  text_add(&loop->plan.clauses, " private(%s)", item_for_kpar(owner, item));
  return true;
}

/* Whether the body itself advances it as the clause says, so that it has its serial meaning. */
static bool advances_as_declared(const struct construct *loop, const struct variable *variable) {
  const struct omp_clause *clause = NULL;
  const struct update *advance = NULL;
  EACH (each, loop->directive->clauses)
    EACH (item, each->items)
      if (item == item_naming(loop, OMP_LINEAR, variable)) clause = each;
  node_list mentions = mentions_in(variable, loop->range);
  EACH (mention, mentions) {
    const struct node *use = use_of(*mention);
    if (use->kind == NODE_LOAD) continue;
    if (advance || use->kind != NODE_UPDATE || use->op != OP_ADD) return false;
    advance = match_update(use);
    while (use != loop->nest.body && use->parent->kind != NODE_CHOICE &&
           !is_logical(use->parent->op) &&
           (use->parent->type || use->parent->kind == NODE_EVALUATE ||
            use->parent->kind == NODE_BLOCK))
      use = use->parent;
    if (use != loop->nest.body || has_crossing_jump(use)) return false;
  }
  return clause && advance &&
         strcmp(clause->values.count ? span_text(loop, clause->values.items[0]) : "1",
                advance->operands.count ? code_of(loop->unit, advance->operands.items[0]) : "1") ==
             0;
}

static bool plan_omp_clause(struct construct *loop, const struct variable *variable) {
  if (item_naming(loop, OMP_LINEAR, variable)) {
    loop->plan.has_thread_data = true;
    if (!advances_as_declared(loop, variable)) keep_threads(loop, variable);
  } else if (item_naming(loop, OMP_LASTPRIVATE, variable)) {
    if (!is_scalar(variable->type) || may_carry_value(loop, variable)) keep_threads(loop, variable);
  } else if (item_naming(loop, OMP_PRIVATE, variable)) {
    plan_private(loop, variable);
  } else if (item_naming(loop, OMP_FIRSTPRIVATE, variable)) {
    plan_firstprivate(loop, variable);
  } else {
    return false;
  }
  return true;
}

/* `simd` and `loop` leave the index with its last value. Otherwise the original keeps its own. */
static void plan_index(struct construct *loop, const struct variable *index) {
  bool keeps_last = is_named(loop, OMP_SIMD) || is_named(loop, OMP_LOOP);
  if (item_naming(loop, OMP_PRIVATE, index) ? is_openacc(loop) : keeps_last) return;
  if (!item_naming(loop, OMP_LASTPRIVATE, index) && !item_naming(loop, OMP_LINEAR, index))
    text_add(&loop->plan.outside, "%s", fresh_copy(index));
}

static bool is_collapsed_index(const struct construct *loop, const struct variable *variable) {
  EACH (index, loop->inner_indices)
    if (*index == variable) return true;
  return is_index(&loop->nest, variable);
}

static void plan_shared_scalar(struct construct *loop, const struct variable *variable) {
  if (!is_changed(loop, variable) || plan_accumulator(loop, mentions_in(variable, loop->range)))
    return;
  /* A clause may say what no analysis can see: that a read only follows a store. */
  if (is_openacc(loop) && item_naming(loop, OMP_PRIVATE, variable) &&
      read_in_body(&loop->nest, variable))
    text_add(&loop->plan.clauses, " private(%s)", variable->name);
}

static bool is_work_array(const struct construct *loop, const struct variable *array) {
  return is_working_space(loop, array, 0) && stays_in_what_it_fills(loop, array);
}

/* A called function means the global itself, but a launch in the region would find the copy. */
static void check_hidden_globals(struct construct *loop) {
  const struct construct *region = region_of(loop);
  EACH (outer, loop->nest.analysis->outer)
    if (outer->in_function && is_worksharing(loop) && region &&
        is_copied_by(region, outer->variable))
      obstruct(loop, region->range.begin,
               "a called function uses '%s', of which each thread has a copy here",
               outer->variable->name);
}

void plan_variables(struct construct *loop, construct_list all) {
  variable_list variables = variables_from_outside(loop->statement, loop->range);
  fold_queries(loop);
  loop->nest.analysis = analyse_nest(&loop->nest);
  add_reductions(loop, variables);
  check_hidden_globals(loop);
  EACH (each, variables) {
    const struct variable *variable = *each;
    if (is_collapsed_index(loop, variable)) {
      plan_index(loop, variable);
    } else if (item_naming(loop, OMP_REDUCTION, variable)) {
      plan_reduced(loop, variable);
    } else if (map_get(&loop->plan.settled, variable) ||
               (is_openacc(loop) ? plan_acc_clause : plan_omp_clause)(loop, variable)) {
      continue;
    } else if (is_threads_own(loop, variable) && !(is_openacc(loop) && is_scalar(variable->type))) {
      plan_per_thread(loop, variable, all);
    } else if (is_openacc(loop) && is_array(variable->type) && is_work_array(loop, variable)) {
      text_add(&loop->plan.clauses, " private(%s)", variable->name);
    } else if (is_arithmetic(variable->type)) {
      plan_shared_scalar(loop, variable);
    }
  }
}

/* A pointer of which each thread has its own may lead to memory of which it has its own, where
 * iterations may rightly meet. A watch is not sure to see that, and could only run them in order.
 */
static void plan_pointed_memory(struct construct *loop, const struct variable *pointer,
                                construct_list all) {
  access_list accesses = accesses_to(loop, pointer, 1);
  bool scatters = false, repeats = false;
  EACH (access, accesses) {
    unsigned variance = variance_of((*access)->address.term);
    if (!is_write(*access) || (*access)->is_atomic) continue;
    scatters |= variance & IS_FROM_DATA;
    repeats |= !(variance & VARIES) && !is_singled_out(*access);
  }
  if (!scatters && !repeats) return;
  if (plan_accumulator(loop, mentions_in(pointer, loop->range))) {
    /* Other files may call the function, with their own buffers. */
    if (!has_fixed_shares(loop) ||
        (!(loop->function->is_offered && is_parameter(loop->function, pointer)) &&
         !unmerged_use(loop, pointer, all)))
      set_add(&loop->plan.accounted, pointer);
  } else if (repeats) {
    obstruct(loop, loop->range.begin,
             "all iterations write the same part of '%s', which may be a buffer of each thread's",
             pointer->name);
  }
}

void plan_pointers(struct construct *loop, construct_list all) {
  variable_list variables = variables_from_outside(loop->statement, loop->range);
  EACH (variable, variables)
    if (!is_openacc(loop) && is_pointer((*variable)->type) && is_threads_own(loop, *variable) &&
        !item_naming(loop, OMP_REDUCTION, *variable) && !is_changed(loop, *variable) &&
        !map_get(&loop->plan.settled, *variable))
      plan_pointed_memory(loop, *variable, all);
}
