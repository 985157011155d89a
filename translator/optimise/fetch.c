/* Moves a shared loop's loads into a stage of their own.
 *
 * A lane then has those of several trips in flight at once. nvcc cannot do that by itself, past a
 * store that may alias or the branches of a division. */
#include "draft.h"

enum { MOST_OPERAND_BYTES = 64, BYTES_IN_FLIGHT = 256 };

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
    if ((*earlier)->writes && !(*earlier)->is_held && (*earlier)->within & fetcher->loop->bit &&
        !are_different_objects(fetcher->draft, *earlier, use))
      return true;
  }
  return false;
}

static bool is_worth_fetching(const struct fetcher *fetcher, const struct node *node) {
  const struct use *use = map_get(&fetcher->draft->uses_by_node, node);
  for (const struct node *outer = node; outer != fetcher->staged; outer = outer->parent)
    if (may_repeat(outer)) return false;
  return use && use->reads && use->access->lvalue && !use->is_own && !use->is_partial &&
         !use->access->is_atomic && is_real(node->type) && !is_bit_field(child(node, 0)) &&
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

struct node *stage_loop(struct draft *draft, const struct inner_loop *loop, struct variable *first,
                        struct variable *trips) {
  struct range range = loop->node->range;
  struct node *staged = wrap(NODE_BY_LANES, NULL, value_of(trips, range));
  struct node *index =
      index_ahead(draft, &loop->header, first, stage_trip(draft, range), stage_ahead(draft, range));
  staged->range = range;
  staged->stages = NEW(struct stages);
  staged->stages->counts_in_32_bits =
      loop->header.bits <= 32 && loop->header.compared_as->size <= 4;
  set_child(staged, STAGE_FETCH, new_block(range));
  set_child(staged, STAGE_COMPUTE, one_trip(draft, loop, index));
  set_child(staged, STAGE_FOLD, new_block(range));
  return staged;
}

unsigned trips_in_flight(size_t operand_bytes, unsigned most) {
  while (most > 2 && most * operand_bytes > BYTES_IN_FLIGHT) most /= 2;
  return most;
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
