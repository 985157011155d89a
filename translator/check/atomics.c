/* The `atomic` directive: its checks, and its site on the host. */
#include "language/openmp.h"
#include "rules.h"

static bool reads_object(const struct update *update) {
  EACH (operand, update->operands)
    EACH_NODE (node, *operand)
      if (node->is_lvalue && same_expression(node, update->object) && !takes_address(use_of(node)))
        return true;
  return false;
}

static const char *atomic_problem(struct unit *unit, const struct update *update) {
  const struct type *type = update->object->type;
  const char *object = code_of(unit, update->object);
  bool repeats_operand =
      update->compared.count || has_op(update, REDUCE_ALL) || has_op(update, REDUCE_ANY);
  if (!is_real(type) || type->size > 8)
    return format("'atomic' works on integers, float and double, but '%s' has type '%s'", object,
                  type->spelling);
  if (is_bit_field(update->object))
    return format(
        "'%s' is a bit-field, which has no address to update atomically; make it a whole member",
        object);
  if (update->operands.count - update->compared.count > 1)
    return "'atomic' takes one operand; put parentheses round the rest, or use the form 'x op= e'";
  if ((update->mentions.count > 1 && !is_pure(unit, update->object)) ||
      (repeats_operand && !is_pure(unit, update->operands.items[0])))
    return "an atomic update evaluates each part once, so these must have no side effects; compute "
           "them into variables first";
  if (!reads_object(update)) return NULL;
  return format("the operand reads '%s' too, and that read would not be atomic; use the form 'x "
                "op= e' with no x in e",
                object);
}

/* The update's text, with names in place of its object and operand. */
static const char *formula(const struct unit *unit, const struct update *update) {
  struct text text = {0};
  struct range rest = update->node->range;
  for (const struct node *node = update->node; node;) {
    const char *name = has_node(update->mentions, node)   ? "kpar_new"
                       : has_node(update->operands, node) ? "kpar_operand"
                                                          : NULL;
    if (name) {
      text_add(&text, "%s %s ",
               source_code(&unit->source, (struct range){rest.begin, offset_of(node)}), name);
      rest.begin = node->range.end;
    }
    node = name ? next_live_after(node, update->node) : next_live(node, update->node);
  }
  text_add(&text, "%s", source_code(&unit->source, rest));
  return text.data;
}

/* The text of a block's update does not say which value is captured. */
static const char *with_captured_value(const struct update *update, const char *text) {
  if (!update->capture || !update->capture->parent->is_implicit) return text;
  return update->node->is_postfix
             ? format("__extension__({ __auto_type kpar_was = kpar_new; %s; kpar_was; })", text)
             : format("(%s), kpar_new", text);
}

void add_atomic(struct unit *unit, const struct pragma *pragma) {
  const struct update *update = match_atomic(governed(pragma));
  const char *problem = update ? atomic_problem(unit, update)
                               : "'atomic' must stand before one update, such as 'x += e;', "
                                 "'x++;', 'x = e;', 'v = x++;', "
                                 "'{ v = x; x += e; }', 'x = fmin(x, e);' or 'if (e < x) x = e;'";
  if (problem) {
    error_at(unit, offset_of(update ? update->node : governed(pragma)), "%s", problem);
    return;
  }
  struct site *site = add_directive_site(unit, SITE_ATOMIC, pragma);
  site->atomic = (struct atomic){.update = with_captured_value(update, formula(unit, update)),
                                 .object = update->object->range,
                                 .native = native_atomic(update)};
  if (update->operands.count) site->atomic.operand = update->operands.items[0]->range;
  if (update->capture) site->atomic.capture = update->capture->range;
  line_list lines = pragmas_before(&unit->source, site->statement.begin);
  EACH (line, lines) (*line)->dropped |= is_openmp_atomic(*line);
}
