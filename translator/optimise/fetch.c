/* Moves a shared loop's loads into a stage of their own.
 *
 * A lane then has those of several trips in flight at once. nvcc cannot do that by itself, past a
 * store that may alias or the branches of a division. */
#include "draft.h"

enum { MOST_OPERAND_BYTES = 64 };

struct fetcher {
  struct draft *draft;
  const struct inner_loop *loop;
  struct node *staged;
  node_list loaded; /* the lvalue of each operand, as it was written */
  size_t bytes;
};

static bool follows_store(const struct fetcher *fetcher, const struct use *use) {
  EACH (earlier, fetcher->draft->uses) {
    if (*earlier == use) break;
    if ((*earlier)->writes && (*earlier)->within & fetcher->loop->bit &&
        !are_different_objects(fetcher->draft, *earlier, use))
      return true;
  }
  return false;
}

static bool is_worth_fetching(const struct fetcher *fetcher, const struct node *node) {
  const struct use *use = map_get(&fetcher->draft->uses_by_node, node);
  loop_set inner = serial_loops_in(fetcher->draft, fetcher->loop) & ~fetcher->loop->bit;
  return use && use->reads && use->access->lvalue && !use->is_own && !use->is_partial &&
         !use->access->is_atomic && is_real(node->type) && !is_bit_field(child(node, 0)) &&
         !(use->within & inner) &&
         depends_on(fetcher->draft, use->access->address.term) & fetcher->loop->bit &&
         !follows_store(fetcher, use);
}

static struct variable *operand_for(struct fetcher *fetcher, struct node *lvalue) {
  variable_list *operands = &fetcher->staged->stages->operands;
  struct node *fetch = child(fetcher->staged, STAGE_FETCH);
  EACH (known, fetcher->loaded)
    if (same_expression(*known, lvalue)) return operands->items[known - fetcher->loaded.items];
  bool fits = is_sure_in(lvalue, child(fetcher->staged, STAGE_COMPUTE)) &&
              fetcher->bytes + lvalue->type->size <= MOST_OPERAND_BYTES;
  struct node *place =
      fits ? slice(fetcher->draft, lvalue, child(fetcher->staged, STAGE_COMPUTE), fetch) : NULL;
  if (!place) return NULL;
  struct variable *operand = add_member(operands, "kpar_operands", lvalue->type);
  add_child(fetch, assignment(name_of(operand, lvalue->range), load_of(place)));
  *APPEND(fetcher->loaded) = lvalue;
  fetcher->bytes += lvalue->type->size;
  return operand;
}

/* `x op= e` becomes `x = operand op e`. */
static void spell_out(struct node *update, struct node *old) {
  struct node *next = binary(update->op, update->computed_as,
                             converted_to(update->computed_as, old), child(update, 1));
  update->kind = NODE_ASSIGN;
  update->op = OP_NONE;
  set_child(update, 1, converted_to(update->type, next));
}

static bool can_spell_out(const struct node *node) {
  return node->kind == NODE_UPDATE && child(node, 1) && is_real(node->computed_as) &&
         same_type(child(node, 1)->type, node->computed_as) && is_discarded(node) &&
         !has_effects(child(node, 1));
}

size_t fetch_ahead(struct draft *draft, const struct inner_loop *loop, struct node *staged) {
  struct fetcher fetcher = {.draft = draft, .loop = loop, .staged = staged};
  struct node *compute = child(staged, STAGE_COMPUTE);
  EACH_NODE (node, compute) {
    if ((node->kind != NODE_LOAD && !can_spell_out(node)) || !is_worth_fetching(&fetcher, node))
      continue;
    struct variable *operand = operand_for(&fetcher, child(node, 0));
    if (operand && node->kind == NODE_LOAD)
      node = replace_node(node, value_of(operand, node->range));
    else if (operand)
      spell_out(node, value_of(operand, node->range));
  }
  return fetcher.bytes;
}
