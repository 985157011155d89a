/* Lets a warp take a stretch of a single loop together, where that makes its loads cheaper.
 *
 * If each iteration uses most of a struct of its own, the warp copies those structs through shared
 * memory, so that neighbouring lanes touch neighbouring words. And since nvcc moves no load past an
 * atomic operation, a loop with bins or an array target fetches its operands ahead. */
#include "draft.h"

#include <kpar/grid.h>

enum { MOST_STAGED_BYTES = 256, MOST_UNROLLED_NODES = 300 };

typedef LIST(const struct use *) use_list;

static long offset_in(const struct use *use) { return use->access->address.term->constant; }

static bool is_packed(const struct node *lvalue) {
  for (; lvalue; lvalue = follows_pointer(lvalue) ? NULL : step_back(lvalue))
    if (lvalue->type->is_under_aligned ||
        (lvalue->kind == NODE_MEMBER && (lvalue->field->record->is_packed || is_bit_field(lvalue))))
      return true;
  return false;
}

/* All that may touch the model's memory; none unless they differ from it only by constants. */
static use_list uses_beside(struct draft *draft, const struct use *model) {
  use_list uses = {0};
  EACH (each, draft->uses) {
    const struct access *access = (*each)->access;
    const struct term *distance =
        sum_term(&draft->analysis->terms, access->address.term, model->access->address.term, -1);
    if (distance->count && are_different_objects(draft, model, *each)) continue;
    if (distance->count || !access->lvalue || is_in_call(access) || access->is_atomic ||
        is_packed(access->lvalue) || is_pointer(access->type) ||
        access->type->alignment > sizeof(long) || has_effects(access->lvalue))
      return (use_list){0};
    *APPEND(uses) = *each;
  }
  return uses;
}

/* If one member of a struct exists, all do. Other memory must surely be used at both ends. */
static bool exists_whole(const struct draft *draft, use_list uses, const struct staged *staged,
                         long first) {
  bool has_first = false, has_last = false, are_members = true;
  EACH (use, uses) {
    const struct node *whole = (*use)->access->lvalue;
    while (!follows_pointer(whole) && whole->kind != NODE_VARIABLE &&
           whole->type->size < staged->stride)
      whole = step_back(whole);
    are_members &= is_record(whole->type) && whole->type->size == staged->stride;
    if (!is_sure_in((*use)->site, draft->body)) continue;
    has_first |= offset_in(*use) == first;
    has_last |= offset_in(*use) + (long)(*use)->access->bytes == first + (long)staged->bytes;
  }
  return are_members || (has_first && has_last);
}

static bool measure(struct staged *staged, use_list uses, long *first) {
  long end = *first;
  size_t alignment = 0;
  uint64_t used = 0;
  EACH (use, uses) {
    if (offset_in(*use) < *first) *first = offset_in(*use);
    if (offset_in(*use) + (long)(*use)->access->bytes > end)
      end = offset_in(*use) + (long)(*use)->access->bytes;
    alignment = larger(alignment, (*use)->access->type->alignment);
  }
  staged->bytes = (size_t)(end - *first);
  staged->word = alignment;
  if (staged->bytes > staged->stride || alignment < sizeof(int) || staged->stride % alignment)
    return false;
  EACH (use, uses) {
    size_t start = (size_t)(offset_in(*use) - *first), bytes = (*use)->access->bytes;
    if (start % (*use)->access->type->alignment) return false;
    for (size_t word = start / alignment; word * alignment < start + bytes; word++) {
      used |= (uint64_t)1 << word;
      if ((*use)->writes) staged->written |= (uint64_t)1 << word;
    }
  }
  return staged->bytes % alignment == 0 &&
         2 * alignment * (size_t)__builtin_popcountl(used) > staged->stride;
}

static struct node *bytes_past(const struct draft *draft, struct node *pointer, long bytes) {
  const struct type *type = pointer_to(draft->unit->types.char_type);
  return binary(OP_ADD, type, converted_to(type, pointer),
                integer_constant(draft->unit->types.long_type, bytes, pointer->range));
}

static void use_copy(struct draft *draft, const struct use *use, size_t number, long first) {
  struct node *lvalue = child(use->site, 0);
  struct variable *own = generated_variable(format("kpar_staged%zu.own", number),
                                            pointer_to(draft->unit->types.char_type));
  struct node *place = bytes_past(draft, value_of(own, lvalue->range), offset_in(use) - first);
  struct node *element =
      wrap(NODE_ELEMENT, lvalue->type, converted_to(pointer_to(lvalue->type), place));
  element->is_lvalue = true;
  replace_node(lvalue, element);
  map_put(&draft->uses_by_node, use->site, NULL);
}

static void stage_memory(struct draft *draft, const struct use *model, size_t *room) {
  struct schedule *schedule = draft->schedule;
  long stride = stride_along(draft, model, draft->analysis->counters[0]), first = offset_in(model);
  if (model->is_own || model->is_partial || !map_get(&draft->uses_by_node, model->site) ||
      stride < LEAST_STAGED_STRIDE || (size_t)stride > *room ||
      !is_sure_in(model->site, draft->body) ||
      depends_on(draft, model->access->address.term) & ~KERNEL_LOOPS)
    return;
  struct staged staged = {.stride = (size_t)stride};
  use_list uses = uses_beside(draft, model);
  if (!uses.count || !measure(&staged, uses, &first) || !exists_whole(draft, uses, &staged, first))
    return;
  staged.start =
      new_node(NODE_SEQUENCE, pointer_to(draft->unit->types.char_type), model->site->range);
  struct node *lvalue = slice(draft, child(model->site, 0), draft->body, staged.start);
  if (!lvalue) return;
  add_child(staged.start, bytes_past(draft, wrap(NODE_ADDRESS, pointer_to(lvalue->type), lvalue),
                                     first - offset_in(model)));
  EACH (use, uses) use_copy(draft, *use, schedule->staged.count, first);
  *APPEND(schedule->staged) = staged;
  *room -= staged.stride;
}

bool take_stretches(struct draft *draft) {
  struct schedule *schedule = draft->schedule;
  size_t room = MOST_STAGED_BYTES / (schedule->bin_types.count ? 2 : 1);
  if (schedule->rank > 1 || minds_order(draft->kernel->nest) ||
      has_long_loop(draft->body, KPAR_WARP))
    return false;
  if (!draft->kernel->scratch.count)
    EACH (use, draft->uses) stage_memory(draft, *use, &room);
  if (!schedule->staged.count && !schedule->bin_types.count && !draft->kernel->scratch.count)
    return false;
  struct range range = draft->body->range;
  struct node *staged = replace_node(draft->body, new_node(NODE_BY_LANES, NULL, range));
  staged->stages = NEW(struct stages);
  *staged->stages = (struct stages){.unroll = 1, .counts_in_32_bits = true};
  add_child(staged, value_of(generated_variable("kpar_stretch.length", draft->unit->types.int_type),
                             range));
  add_child(staged, new_block(range));
  add_child(staged, wrap(NODE_BLOCK, NULL, as_one_trip(draft->unit, draft->body)));
  add_child(staged, new_block(range));
  schedule->mapping = KPAR_BY_STRETCHES;
  schedule->lanes = KPAR_WARP;
  schedule->turns = 1;
  if (schedule->staged.count) return true;
  size_t bytes =
      fetch_ahead(draft, &(struct inner_loop){.bit = 1, .nested = 1 | ~KERNEL_LOOPS}, staged);
  unsigned most = count_nodes(staged) > MOST_UNROLLED_NODES ? KPAR_UNROLL : KPAR_WARP;
  schedule->turns = staged->stages->unroll = trips_in_flight(4 * bytes, most);
  return true;
}
