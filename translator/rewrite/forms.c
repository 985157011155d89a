/* Tries the forms of C on a directive that the checks have refused, and holds what they share. */
#include "forms.h"

const char *directive_as(const struct form *form, const char *name, const struct clause *without) {
  const struct pragma *pragma = form->pragma;
  struct text text = {0};
  text_add(&text, "#pragma kpar %s", name);
  EACH (clause, pragma->syntax.clauses) {
    bool is_last = clause == &pragma->syntax.clauses.items[pragma->syntax.clauses.count - 1];
    const struct word *first = pragma->words.items + clause->token;
    const struct word *last =
        pragma->words.items + (is_last ? pragma->words.count : clause[1].token) - 1;
    if (clause == without) continue;
    text_add(&text, " %s%s", clause->token ? "" : "reduce",
             words_text(first + !clause->token, last));
  }
  return format("%s\n", text.data);
}

void surround(const struct form *form, const char *opening, const char *closing) {
  edit_replace(form->edits, form->pragma->line, format("{\n%s", opening));
  edit_after(form->edits, form->pragma->node->range.end, format("%s}\n", closing));
}

void start_iterations(const struct form *form, const char *statements) {
  const struct node *innermost = form->nest->loops.items[form->nest->loops.count - 1].node;
  edit_before(form->edits, innermost->header_end, format("{\n%s", statements));
  edit_after(form->edits, innermost->range.end, "}\n");
}

bool is_fixed_in(const struct nest *nest, const struct node *value) {
  EACH_NODE (node, value) {
    if (is_store(node) || node->kind == NODE_CALL || node->kind == NODE_SEQUENCE) return false;
    if (node->kind != NODE_LOAD) continue;
    const struct variable *variable = named_variable(node);
    if (variable && node->is_constant && !is_declared_in(nest, variable)) continue;
    if (!variable || is_declared_in(nest, variable) || owns(nest, variable) ||
        is_changed_in(variable, nest->range) || is_address_kept(nest->unit, variable, false) ||
        (variable->is_static && (nest->callees.visible.count || calls_unseen(&nest->callees))))
      return false;
  }
  return true;
}

const char *trips_text(const struct unit *unit, const struct loop *loop) {
  if (loop->trips >= 0) return format("%ldL", loop->trips);
  if (loop->pointer || !loop->step || loop->may_overrun || loop->relation == UNEQUAL ||
      (!loop->compared_as->is_signed && !loop->is_unsigned && !is_integer_constant(loop->first)) ||
      (is_integer_constant(loop->first) && loop->first->integer < 0 &&
       !loop->compared_as->is_signed))
    return NULL;
  const char *first =
      format("(long)(%s)(%s)", host_name(loop->index->type), code_of(unit, loop->first));
  const char *bound =
      format("(long)(%s)(%s)", host_name(loop->compared_as), code_of(unit, loop->bound));
  bool is_inclusive = loop->relation == AT_MOST || loop->relation == AT_LEAST;
  const char *span = format("(%s - %s + %d)", counts_up(loop) ? bound : first,
                            counts_up(loop) ? first : bound, is_inclusive);
  return format("(%s > 0 ? (%s - 1) / %ld + 1 : 0)", span, span,
                loop->step < 0 ? -loop->step : loop->step);
}

/* Atomic blocks. */

static const struct update *lone_update(const struct node *statement) {
  const struct update *update = match_atomic(statement);
  return update && update->has_op && !update->capture ? update : NULL;
}

static bool reads_other(const struct update *update, const struct update *other) {
  EACH_NODE (node, update->node)
    if (node->is_lvalue && !has_node(update->mentions, node) && use_of(node)->kind == NODE_LOAD &&
        child(use_of(node), 0) == node && same_type(node->type, other->object->type) &&
        root_of(node) == root_of(other->object))
      return true;
  return false;
}

/* The statements, if each is a sum, a minimum or the like that can be atomic, and none reads what
 * another changes. */
static node_list independent_updates(const struct node *statement) {
  node_list updates = {0};
  statement = only_statement(statement);
  if (statement->kind != NODE_BLOCK) *APPEND(updates) = (struct node *)statement;
  if (statement->kind == NODE_BLOCK)
    EACH_CHILD (part, statement) *APPEND(updates) = part;
  EACH (each, updates)
    if (!lone_update(*each)) return (node_list){0};
  EACH (each, updates)
    EACH (other, updates) {
      const struct update *a = lone_update(*each), *b = lone_update(*other);
      if (each != other &&
          (reads_other(a, b) || (same_expression(a->object, b->object) && a->op != b->op)))
        return (node_list){0};
    }
  return updates;
}

static bool split_atomic_block(const struct form *form) {
  node_list updates = independent_updates(governed(form->pragma));
  if (updates.count < 2) return false;
  edit_replace(form->edits, form->pragma->line, "");
  EACH (each, updates) edit_before(form->edits, offset_of(*each), "#pragma kpar atomic\n");
  return true;
}

bool rewrite_form(const struct form *form) {
  enum directive_kind kind = pragma_kind(form->pragma);
  if (kind == DIRECTIVE_ATOMIC) return !form->pragma->is_borrowed && split_atomic_block(form);
  if (!form->nest || form->nest->outer) return false;
  bool is_flat = kind == DIRECTIVE_FOR || kind == DIRECTIVE_REDUCE;
  if (!form->nest->analysis) return is_flat && split_header(form);
  return rewrite_allocations(form) || rewrite_callback(form) ||
         (is_flat && (rewrite_search(form) || rewrite_extreme(form) || rewrite_counters(form) ||
                      rewrite_filter(form)));
}
