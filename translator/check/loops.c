/* Reads a directive's loops, and refuses those whose trips cannot be counted before they start. */
#include "rules.h"

#include <string.h>

static long collapsed_loops(const struct nest *nest) {
  const struct node *value = clause_value(nest->pragma, CLAUSE_COLLAPSE);
  if (!value) return 1;
  if (is_integer_constant(value) && value->integer >= 1 && value->integer <= KPAR_MAX_COLLAPSE)
    return (long)value->integer;
  error_at(nest->unit, offset_of(value), "collapse takes a constant from 1 to %d",
           KPAR_MAX_COLLAPSE);
  return 0;
}

static bool add_loop(struct nest *nest, const struct node *node, long wanted) {
  struct unit *unit = nest->unit;
  struct loop loop;
  struct loop_problem problem;
  if (node->kind != NODE_FOR && !nest->loops.count)
    add_note(error_at(unit, offset_of(node), "'%s' must stand before a 'for' loop",
                      nest->pragma->syntax.name),
             nest->offset, "the directive is here");
  else if (node->kind != NODE_FOR)
    error_at(
        unit, offset_of(node),
        "collapse(%ld) needs that many perfectly nested 'for' loops, but only %zu follow; move "
        "other statements into the innermost, or collapse fewer",
        wanted, nest->loops.count);
  else if (!read_loop(node, &loop, &problem))
    error_at(unit, offset_of(problem.at), "%s", problem.text);
  else if (is_index(nest, loop.index))
    error_at(unit, offset_of(child(node, LOOP_START)),
             "two collapsed loops share the index '%s'; give each its own", loop.index->name);
  else {
    loop.id = ++unit->last_id;
    *APPEND(nest->loops) = loop;
    nest->body = child(node, LOOP_BODY);
    return true;
  }
  return false;
}

static bool depends_on_index(const struct nest *nest, const struct node *loop) {
  struct loop counted;
  if (!read_loop(loop, &counted, NULL)) return false;
  const struct node *parts[] = {counted.first, counted.bound, counted.step_size};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    EACH_NODE (node, parts[i])
      if (node->kind == NODE_VARIABLE && is_index(nest, node->variable)) return true;
  return false;
}

const struct node *next_collapsed_loop(const struct nest *nest) {
  const struct node *next = without_hints(only_statement(nest->body));
  return next->kind == NODE_FOR && !depends_on_index(nest, next) ? next : NULL;
}

/* Whether the statement is a loop, perhaps after declarations. */
static bool ends_in_loop(const struct node *statement) {
  const struct node *last = statement = only_statement(statement);
  if (statement->kind == NODE_BLOCK)
    EACH_CHILD (part, statement) {
      if (last != statement && last->kind != NODE_DECLARATIONS) return false;
      last = part;
    }
  return without_hints(last)->kind == NODE_FOR;
}

/* Only a rectangle can be counted before the launch. Below it, the loops of a triangle and those
 * after a declaration belong to the iteration. */
bool read_loops(struct nest *nest) {
  const struct node *next = nest->body = without_hints(governed(nest->pragma));
  nest->range = next->range;
  if (next->kind != NODE_FOR && is_team(nest) && !clause_value(nest->pragma, CLAUSE_COLLAPSE))
    return true;
  long count = collapsed_loops(nest);
  for (long depth = 0; depth < count; depth++) {
    if (!add_loop(nest, next, count)) return false;
    if (!next_collapsed_loop(nest) && ends_in_loop(nest->body)) break;
    next = without_hints(only_statement(nest->body));
  }
  return count > 0;
}

/* The access as the first iteration makes it. */
static struct access at_start(const struct nest *nest, struct access access) {
  struct terms *terms = &nest->analysis->terms;
  const struct term *address = access.address.term;
  EACH_MULTIPLE (part, address)
    if (part->atom->kind == ATOM_COUNTER && part->atom->loop->number >= 0)
      access.address.term =
          sum_term(terms, access.address.term, atom_term(terms, part->atom), -part->factor);
  return access;
}

static const struct access *changing_access(const struct nest *nest, const struct node *lvalue) {
  struct value address = value_before(nest->analysis, lvalue);
  struct interval bytes = {lvalue->type->size, lvalue->type->size};
  EACH (each, nest->analysis->accesses) {
    if (!is_write(*each)) continue;
    struct access store = is_conditional(*each) ? **each : at_start(nest, **each);
    bool by_name = store.lvalue && same_expression(store.lvalue, lvalue);
    bool other_bits = store.lvalue && is_bit_field(store.lvalue) && !by_name;
    if ((by_name && !is_in_call(*each) && !is_inner_private(nest, store.lvalue)) ||
        (!other_bits && overlap_with(&store, address, bytes) == OVERLAP_SURE))
      return *each;
  }
  return NULL;
}

static void refuse_change(struct unit *unit, const struct access *write, const struct node *read) {
  add_note(error_at(unit, offset_of(write->site),
                    "the body changes '%s', which the loop's header reads; a parallel loop needs "
                    "its trip count before it starts",
                    code_of(unit, read)),
           offset_of(read), "read here");
}

static bool check_read(const struct nest *nest, const struct loop *loop,
                       const struct node *lvalue) {
  struct unit *unit = nest->unit;
  const struct variable *root = root_of(lvalue);
  const struct access *write = NULL;
  if (root == loop->index)
    error_at(unit, offset_of(lvalue), "the bound and step must not depend on the index '%s'",
             root->name);
  else if (is_index(nest, root))
    error_at(unit, offset_of(lvalue),
             "collapsed loops must be rectangular, but this one depends on '%s'; collapse fewer "
             "loops, or test the limit in the body",
             root->name);
  else if ((write = changing_access(nest, lvalue)) != NULL)
    refuse_change(unit, write, lvalue);
  return !write && !is_index(nest, root);
}

/* A null character that is stored in a text shortens it. */
static void check_length(const struct nest *nest, const struct node *call) {
  const struct atom *text = base_of(value_before(nest->analysis, argument(call, 0)).term);
  EACH (each, nest->analysis->accesses) {
    const struct access *store = *each;
    if (!is_write(store) || base_of(store->address.term) != text || !store->stored ||
        store->stored->count || store->stored->constant)
      continue;
    refuse_change(nest->unit, store, call);
    return;
  }
}

static void check_invariant(const struct nest *nest, const struct loop *loop,
                            const struct node *part) {
  bool runs_once = part == loop->first && loop == nest->loops.items;
  if (!part || (runs_once && !nest->outer)) return;
  if (!is_pure(nest->unit, part)) {
    error_at(nest->unit, offset_of(part),
             "a parallel loop evaluates its header once, so it must have no side effects; compute "
             "this value before the directive");
    return;
  }
  EACH_NODE (node, runs_once ? NULL : part) {
    if (node->kind == NODE_LOAD && !check_read(nest, loop, child(node, 0))) return;
    if (calls_library(node) && strcmp(node->function->library->name, "strlen") == 0)
      check_length(nest, node);
  }
}

void check_bounds(const struct nest *nest) {
  EACH (loop, nest->loops) {
    check_invariant(nest, loop, loop->first);
    check_invariant(nest, loop, loop->bound);
    check_invariant(nest, loop, loop->step_size);
  }
}
