/* On the host, arrays that might not fit a thread's stack come from a pool. */
#include "passes.h"

#include <string.h>

enum { MOST_STACK_BYTES = 64 << 10 };

bool needs_pool(const struct type *type) {
  return is_array(type) && (type->extent || type->size > MOST_STACK_BYTES);
}

/* The variable becomes a pointer to its array. */
void name_through_pointer(struct unit *unit, const struct node *code,
                          const struct variable *variable) {
  EACH (mention, variable->mentions)
    if (in_range(code->range, offset_of(*mention)) && !(*mention)->first_word)
      replace_text(unit, (*mention)->range, format("(*%s)", variable->name));
}

static bool is_all_zero(const struct node *value) {
  if (value->kind != NODE_LIST)
    return bare(value)->kind == NODE_CONSTANT && has_value(bare(value), 0);
  EACH_CHILD (item, value)
    if (!is_all_zero(child(item, 0))) return false;
  return true;
}

/* Attributes may follow a declarator. */
size_t end_of_declarator(const struct unit *unit, const struct variable *variable) {
  size_t at = variable->declarator_end;
  for (int depth = 0;; at++) {
    char c = unit->source.text[at];
    if (line_at(unit, at)->kind != LINE_CODE) continue;
    if (depth == 0 && (c == ',' || c == ';' || c == '=')) return at;
    depth += (c == '(') - (c == ')');
  }
}

/* A jump may pass a declaration of fixed size, and then nothing would set the pointer. */
static bool may_be_passed(const struct nest *nest, const struct variable *variable) {
  size_t declared = variable->offset;
  EACH_NODE (node, variable->type->extent ? NULL : nest->body) {
    const struct node *choice = node;
    while (node->kind == NODE_CASE && choice->kind != NODE_SWITCH) choice = choice->parent;
    if (offset_of(choice) < declared && offset_of(node) > declared) return true;
    /* One from below might enter the array's block from outside. */
    if (node->kind == NODE_GOTO && !node->label) return true;
    if (node->kind == NODE_GOTO && node->label->offset > declared &&
        (offset_of(node) < declared || offset_of(node) > node->label->offset))
      return true;
  }
  return false;
}

static void pool(struct kernel *kernel, const struct variable *variable) {
  const struct nest *nest = kernel->nest;
  const struct node *value = variable->initialiser;
  if (may_be_passed(nest, variable) ||
      (value && (!is_all_zero(value) || variable->is_sized_by_value)))
    return;
  replace_text(nest->unit, variable->spelled, format("(*%s)", variable->name));
  name_through_pointer(nest->unit, nest->body, variable);
  size_t end = end_of_declarator(nest->unit, variable);
  struct site *site =
      add_site(nest->unit, SITE_POOL, (struct range){end, value ? value->range.end : end});
  site->text = variable->name;
  site->buffer = kernel->buffers++;
  site->alignment = variable->alignment;
  site->zeroed = value || nest->function->semantics->zeroes_locals;
}

void pool_arrays(struct kernel *kernel) {
  EACH_NODE (node, kernel->nest->body)
    if (node->kind == NODE_DECLARE && is_local(node->variable) && needs_pool(node->variable->type))
      pool(kernel, node->variable);
}
