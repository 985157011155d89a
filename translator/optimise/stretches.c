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

static bool lies_beside(struct draft *draft, const struct use *use, const struct use *model) {
  return !sum_term(&draft->analysis->terms, use->access->address.term, model->access->address.term,
                   -1)
              ->count;
}

/* All whose addresses differ from the model's only by constants; none if one cannot use a copy. */
static use_list uses_beside(struct draft *draft, const struct use *model) {
  use_list uses = {0};
  EACH (each, draft->uses) {
    const struct access *access = (*each)->access;
    if (!lies_beside(draft, *each, model)) continue;
    if (!access->lvalue || is_in_call(access) || access->is_atomic || is_packed(access->lvalue) ||
        is_pointer(access->type) || access->type->alignment > sizeof(long) ||
        has_effects(access->lvalue))
      return (use_list){0};
    *APPEND(uses) = *each;
  }
  return uses;
}

/* Any other access goes to memory itself, so it must meet none of these. Whole words are copied
 * back, so a store to a part of one also reaches the members next to it. */
static bool have_memory_alone(struct draft *draft, use_list uses, size_t word, long first) {
  EACH (other, draft->uses) {
    if (lies_beside(draft, *other, uses.items[0])) continue;
    EACH (use, uses) {
      bool spills = (*use)->writes && ((offset_in(*use) - first) | (*use)->access->bytes) % word;
      if (!are_different_objects(draft, *use, *other) ||
          (spills && stores_shared(*other) && (*use)->roots & (*other)->roots))
        return false;
    }
  }
  return true;
}

/* If one member of a struct exists, all do. Other memory must surely be used at both ends. */
static bool exists_whole(const struct draft *draft, use_list uses, const struct staged *staged,
                         long first) {
  bool has_first = false, has_last = false, are_members = true;
  const struct node *model = NULL;
  EACH (use, uses) {
    const struct node *whole = (*use)->access->lvalue;
    while (!follows_pointer(whole) && whole->kind != NODE_VARIABLE &&
           whole->type->size < staged->stride)
      whole = step_back(whole);
    if (!model) model = whole;
    are_members &= is_record(whole->type) && whole->type->size == staged->stride &&
                   same_expression(model, whole);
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

static void use_copy(struct draft *draft, use_list uses, struct staged staged, long first) {
  struct variable *own = generated_variable(
      format("kpar_staged%zu.own(kpar_trip + kpar_ahead)", draft->schedule->staged.count),
      pointer_to(draft->unit->types.char_type));
  EACH (use, uses) {
    struct node *lvalue = child((*use)->site, 0);
    struct node *place = bytes_past(draft, value_of(own, lvalue->range), offset_in(*use) - first);
    struct node *element =
        wrap(NODE_ELEMENT, lvalue->type, converted_to(pointer_to(lvalue->type), place));
    element->is_lvalue = true;
    replace_node(lvalue, element);
    map_put(&draft->uses_by_node, (*use)->site, NULL);
  }
  *APPEND(draft->schedule->staged) = staged;
}

/* Of the first iteration of the stretch, less `before` bytes; null if it cannot be worked out. */
static struct node *address_of(struct draft *draft, const struct use *use, long before) {
  struct node *start =
      new_node(NODE_SEQUENCE, pointer_to(draft->unit->types.char_type), use->site->range);
  struct node *lvalue = slice(draft, child(use->site, 0), draft->body, start);
  if (!lvalue) return NULL;
  add_child(start,
            bytes_past(draft, wrap(NODE_ADDRESS, pointer_to(lvalue->type), lvalue), -before));
  return start;
}

static bool runs_with_iterations(struct draft *draft, const struct use *use) {
  return !use->is_own && !use->is_partial && map_get(&draft->uses_by_node, use->site) &&
         is_sure_in(use->site, draft->body) &&
         !(depends_on(draft, use->access->address.term) & ~KERNEL_LOOPS);
}

/* A warp's load of single bytes uses a quarter of what the cache can give. */
static void stage_narrow_elements(struct draft *draft, const struct use *use) {
  struct staged staged = {.stride = use->access->bytes, .bytes = use->access->bytes};
  if (staged.bytes >= sizeof(int) || use->site->kind != NODE_LOAD || use->is_unstable ||
      use->access->is_atomic || !runs_with_iterations(draft, use) ||
      is_packed(child(use->site, 0)) ||
      stride_along(draft, use, draft->analysis->counters[0]) != (long)staged.stride ||
      !(staged.start = address_of(draft, use, 0)))
    return;
  use_list uses = {0};
  EACH (each, draft->uses)
    if (map_get(&draft->uses_by_node, (*each)->site) && (*each)->site->kind == NODE_LOAD &&
        (*each)->access->address.term == use->access->address.term &&
        same_expression((*each)->site, use->site))
      *APPEND(uses) = *each;
  use_copy(draft, uses, staged, offset_in(use));
}

static void stage_memory(struct draft *draft, const struct use *model, size_t *room) {
  long stride = stride_along(draft, model, draft->analysis->counters[0]), first = offset_in(model);
  if (stride < SECTOR_BYTES || (size_t)stride > *room || !runs_with_iterations(draft, model))
    return;
  struct staged staged = {.stride = (size_t)stride};
  use_list uses = uses_beside(draft, model);
  if (!uses.count || !measure(&staged, uses, &first) ||
      !exists_whole(draft, uses, &staged, first) ||
      !have_memory_alone(draft, uses, staged.word, first))
    return;
  if (!(staged.start = address_of(draft, model, offset_in(model) - first))) return;
  use_copy(draft, uses, staged, first);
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
  bool has_structs = schedule->staged.count;
  EACH (use, draft->uses)
    if (!schedule->staged.count) stage_narrow_elements(draft, *use);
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
  if (has_structs) return true;
  size_t bytes =
      fetch_ahead(draft, &(struct inner_loop){.bit = 1, .nested = 1 | ~KERNEL_LOOPS}, staged);
  unsigned most = count_nodes(staged) > MOST_UNROLLED_NODES ? KPAR_UNROLL : KPAR_WARP;
  schedule->turns = staged->stages->unroll = trips_in_flight(4 * bytes, most);
  return true;
}
