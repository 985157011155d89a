/* Loops that look for one iteration: the first that matches, or the one with the best value. */
#include "check/rules.h"
#include "forms.h"

#include <string.h>

/* The first match. */

/* The `if` of a body that only declares, tests, and leaves the loop when the test holds. */
static const struct node *leaving_test(const struct nest *nest) {
  const struct node *test = nest->body;
  if (test->kind == NODE_BLOCK)
    EACH_CHILD (part, nest->body) {
      if (test != nest->body && test->kind != NODE_DECLARATIONS) return NULL;
      test = part;
    }
  if (test->kind != NODE_IF || child(test, 2)) return NULL;
  const struct node *last = child(test, 1);
  if (is_kind(last, NODE_BLOCK) && last->children.count)
    last = child(last, last->children.count - 1);
  node_list jumps = crossing_jumps(nest->body);
  bool leaves = is_kind(last, NODE_BREAK) || is_kind(last, NODE_RETURN) || is_kind(last, NODE_GOTO);
  return leaves && jumps.count == 1 && jumps.items[0] == last ? test : NULL;
}

/* For `p[i]` or `p[i].m`, the test that the elements of all iterations exist; else null. */
static const char *test_of_elements(const struct nest *nest, const struct node *lvalue) {
  const struct loop *loop = nest->loops.items;
  while (is_kind(lvalue, NODE_MEMBER)) lvalue = child(lvalue, 0);
  if (!is_kind(lvalue, NODE_ELEMENT) || named_variable(child(lvalue, 1)) != loop->index ||
      !lvalue->type->size || !is_fixed_in(nest, child(lvalue, 0)) ||
      find_kind(child(lvalue, 0), NODE_BINARY) || is_declared_in(nest, root_of(lvalue)))
    return NULL;
  const char *span = format("(kpar_rw_match - 1) * %ld", loop->step);
  return format(" && kpar_is_readable((%s) + (kpar_rw_from + %s), (%s%s + 1) * %zuUL)",
                code_of(nest->unit, child(lvalue, 0)), loop->step > 0 ? "0" : span,
                loop->step > 0 ? "" : "-", span, lvalue->type->size);
}

/* The serial loop may stop long before its bound, at a sentinel. So only an object's own size shows
 * that the later elements exist. Returns what the launch must test for that, or null. */
static const char *test_for(const struct nest *nest, const struct access *access) {
  if (!is_seen_memory(access) || access->kind & ~KPAR_USED) return NULL;
  if (is_write(access) && !is_own(nest->analysis, access)) return NULL;
  if (!variance_of(access->address.term) && !is_conditional(access)) return "";
  const struct variable *variable = variable_at(access->address);
  struct interval at = access->address.bounds;
  if (variable && access->bytes && at.low >= 0 && at.high + access->bytes <= variable->type->size)
    return "";
  return is_in_call(access) || is_write(access) || !access->lvalue || !root_of(access->lvalue)
             ? NULL
             : test_of_elements(nest, access->lvalue);
}

static void search_in_order(const struct form *form, const struct node *at) {
  report_add(form->warnings,
             (struct message){.is_warning = true,
                              .offset = offset_of(at),
                              .text = "this search runs in order, since that may be safe only "
                                      "before the first match; if it is safe in every iteration, "
                                      "find the least matching index with reduce(min: ...)"});
  edit_replace(form->edits, form->pragma->line, "");
}

/* A kernel finds the first match. The loop as it is written then starts there. */
bool rewrite_search(const struct form *form) {
  const struct nest *nest = form->nest;
  struct unit *unit = form->unit;
  const struct loop *loop = nest->loops.items;
  const struct node *test = nest->loops.count == 1 ? leaving_test(nest) : NULL;
  if (!test || !loop->node || nest->targets.count || nest->privates.count) return false;
  const char *trips = trips_text(unit, loop);
  const struct node *unsafe = trips && is_pure(unit, loop->first) ? NULL : loop->node;
  struct text tests = {0};
  EACH (access, nest->analysis->accesses) {
    const char *more =
        unsafe || is_inside((*access)->site, child(test, 1)) ? "" : test_for(nest, *access);
    if (!more) unsafe = (*access)->site;
    if (more && !strstr(text_string(&tests), more)) text_add(&tests, "%s", more);
  }
  if (unsafe) {
    search_in_order(form, unsafe);
    return true;
  }
  const char *type = host_name(loop->index->type), *index = loop->index->name;
  struct range tested = {offset_of(nest->body), offset_of(child(test, 1))};
  surround(
      form,
      format("const %s kpar_rw_from = (%s); long kpar_rw_match = %s;\n"
             "extern int kpar_is_readable(const void *, unsigned long);\n"
             "if (!(kpar_rw_match > 0 && kpar_rw_match < 1L << 40%s)) kpar_rw_match = 0; else\n%s"
             "for (%s %s = kpar_rw_from; %s; %s)%s"
             "{ const long kpar_rw_at = ((long)%s - (long)kpar_rw_from) / %ld;\n"
             "if (kpar_rw_at < kpar_rw_match) kpar_rw_match = kpar_rw_at; } %s\n",
             type, code_of(unit, loop->first), trips, text_string(&tests),
             directive_as(form, "parallel_reduce(min: kpar_rw_match)", NULL), type, index,
             code_of(unit, child(loop->node, LOOP_CONDITION)),
             code_of(unit, child(loop->node, LOOP_STEP)), repeated_text(&unit->source, tested),
             index, loop->step, test == nest->body ? "" : "}"),
      "");
  edit_replace(form->edits, loop->first->range,
               format("(%s)(kpar_rw_from + kpar_rw_match * %ld)", type, loop->step));
  return true;
}

/* The best value, with several that go with it. */

struct extreme {
  const struct form *form;
  const struct clause *clause;
  const struct node *branch;
  node_list targets, values; /* in the clause's order */
};

/* What the branch assigns to the target, if that is all that the loop does with it. */
static const struct node *assigned_value(const struct extreme *extreme, const struct node *target,
                                         size_t mentions) {
  const struct node *value = NULL;
  EACH_NODE (node, extreme->form->nest->body) {
    if (!node->is_lvalue || !same_expression(node, target)) continue;
    const struct node *store = node->parent;
    mentions--;
    if (store->kind == NODE_ASSIGN && store->parent->parent == child(extreme->branch, 1))
      value = child(store, 1);
  }
  return mentions ? NULL : value;
}

static bool read_branch(struct extreme *extreme) {
  const struct nest *nest = extreme->form->nest;
  const struct node *best = extreme->targets.items[0], *candidate = NULL;
  EACH_NODE (node, nest->body) {
    const struct node *test = node->kind == NODE_IF ? bare(child(node, 0)) : NULL;
    if (!is_binary(test, OP_LESS) && !is_binary(test, OP_GREATER)) continue;
    size_t side = (test->op == OP_GREATER) == (extreme->clause->op == REDUCE_MAXLOC);
    if (!same_expression(child(test, side), best)) continue;
    extreme->branch = node;
    candidate = child(test, !side);
  }
  if (!candidate || !extreme->branch || child(extreme->branch, 2) ||
      !same_type(candidate->type, best->type) ||
      child(extreme->branch, 1)->children.count != extreme->targets.count)
    return false;
  struct update update = {0};
  *APPEND(update.compared) = (struct node *)candidate;
  EACH (target, extreme->targets) {
    const struct node *value = assigned_value(extreme, *target, *target == best ? 2 : 1);
    if (!value || !is_real((*target)->type) || !(*target)->type->basic ||
        (*target == best ? !same_expression(value, candidate) || !is_pure(nest->unit, value)
                         : hazard_of_running_early(nest, &update, value) != NULL))
      return false;
    *APPEND(extreme->values) = (struct node *)value;
  }
  return true;
}

/* The values become one struct, and a custom operator keeps the better of two. It keeps the earlier
 * on a tie, so the value before the loop serves as its identity. */
bool rewrite_extreme(const struct form *form) {
  struct extreme extreme = {.form = form};
  EACH (clause, form->pragma->syntax.clauses)
    if (clause->kind == CLAUSE_REDUCE && has_location(clause->op) && clause->items.count > 2)
      extreme.clause = clause;
  if (!extreme.clause) return false;
  EACH (item, extreme.clause->items)
    *APPEND(extreme.targets) = bare(clause_expression(form->pragma, item->base));
  if (!extreme.targets.count || !read_branch(&extreme)) return false;
  struct text members = {0}, start = {0}, values = {0}, results = {0};
  const char *name = format("kpar_rw_best%zu", form->pragma->offset);
  const char *beats = extreme.clause->op == REDUCE_MAXLOC ? ">" : "<";
  for (size_t i = 0; i < extreme.targets.count; i++) {
    const char *target = code_of(form->unit, extreme.targets.items[i]);
    text_add(&members, " %s m%zu;", host_name(extreme.targets.items[i]->type), i);
    text_add(&start, "%s, ", target);
    text_add(&values, "(%s), ", code_of(form->unit, extreme.values.items[i]));
    text_add(&results, "%s = %s.m%zu;\n", target, name, i);
  }
  edit_before(
      form->edits, form->nest->function->range.begin,
      format("struct %s {%s };\nstatic void %s_join(struct %s *into, const struct %s *from) "
             "{ if (from->m0 %s into->m0) *into = *from; }\n",
             name, members.data, name, name, name, beats));
  surround(
      form,
      format("const struct %s %s_start = {%s}; struct %s %s = %s_start;\n%s", name, name,
             start.data, name, name, name,
             directive_as(form, format("parallel_reduce(%s_join, %s_start: %s)", name, name, name),
                          extreme.clause)),
      results.data);
  edit_replace(form->edits, extreme.branch->range,
               format("if ((%s) %s %s_start.m0) {\nconst struct %s kpar_rw_next = {%s}; "
                      "%s_join(&%s, &kpar_rw_next); }\n",
                      code_of(form->unit, extreme.values.items[0]), beats, name, name, values.data,
                      name, name));
  return true;
}
