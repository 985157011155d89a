/* Whether a store and another access may meet in different iterations. */
#include "access.h"

/* Of isl, so that a huge body takes linear time. */
enum { MOST_QUESTIONS = 4096, QUESTIONS_EACH = 16, MOST_BLOCKS = 64 };

static bool is_in_union(const struct node *lvalue) {
  for (; lvalue && !follows_pointer(lvalue); lvalue = step_back(lvalue))
    if (lvalue->kind == NODE_MEMBER && lvalue->field->record->is_union) return true;
  return false;
}

bool aliases_anything(const struct unit *unit, const struct access *access) {
  for (const struct node *part = access->lvalue; part; part = step_back(part)) {
    if (part->type->may_alias) return true;
    if (follows_pointer(part)) break;
  }
  return unit->ignores_types;
}

static bool obey_types(const struct unit *unit, const struct access *a, const struct access *b) {
  return !aliases_anything(unit, a) && !aliases_anything(unit, b);
}

/* Neighbouring bit-fields share their bytes. */
static bool are_different_members(const struct node *a, const struct node *b) {
  if (!a || !b || is_in_union(a) || is_in_union(b) || (is_bit_field(a) && is_bit_field(b)))
    return false;
  if (a->kind == NODE_MEMBER && b->kind == NODE_MEMBER && is_scalar(a->type) && is_scalar(b->type))
    return a->field != b->field;
  for (; a && !follows_pointer(a); a = step_back(a))
    for (const struct node *part = b; part && !follows_pointer(part); part = step_back(part))
      if (a->kind == NODE_MEMBER && part->kind == NODE_MEMBER && a->field != part->field &&
          a->field->record == part->field->record)
        return true;
  return false;
}

static bool holds_type(const struct type *whole, const struct type *part) {
  if (is_void(whole) || whole->is_char || same_type(whole, part)) return true;
  if (is_array(whole) || is_complex(whole)) return holds_type(whole->element, part);
  if (!is_record(whole)) return whole->kind == part->kind && whole->size == part->size;
  EACH (field, whole->record->fields)
    if (!innermost_element(field->type)->is_char && holds_type(field->type, part)) return true;
  return false;
}

/* A static variable may be an argument of the very function that names it. */
static bool is_behind_pointers(struct unit *unit, const struct variable *variable) {
  if (innermost_element(variable->type)->is_const) return false;
  return (variable->is_static && variable->is_address_taken) ||
         is_address_kept(unit, variable, true);
}

bool may_alias(struct unit *unit, const struct access *a, const struct access *b) {
  const struct variable *first = variable_at(a->address), *second = variable_at(b->address);
  bool has_types = obey_types(unit, a, b);
  if ((has_types || (first && second)) && are_different_members(a->lvalue, b->lvalue)) return false;
  if (first && second) return first == second;
  if ((first || second) && !is_behind_pointers(unit, first ? first : second)) return false;
  if (!has_types) return true;
  /* Bytes that are declared as such hold nothing else. */
  const struct access *bytes = a->type->is_char ? a : b;
  if (a->type->is_char != b->type->is_char && is_scalar(a->type) && is_scalar(b->type) &&
      bytes->lvalue && !follows_pointer(bytes->lvalue) && !is_in_union(bytes->lvalue))
    return false;
  return holds_type(a->type, b->type) || holds_type(b->type, a->type) ||
         (is_in_union(a->lvalue) && is_in_union(b->lvalue));
}

/* Each writes the other's bits back, as it has read them. */
static bool store_neighbouring_bits(const struct access *a, const struct access *b) {
  return a->lvalue && b->lvalue && is_write(b) && is_bit_field(a->lvalue) &&
         is_bit_field(b->lvalue) && a->lvalue->field != b->lvalue->field &&
         a->lvalue->field->record == b->lvalue->field->record &&
         base_of(a->address.term) == base_of(b->address.term);
}

enum meeting may_meet(struct analysis *analysis, const struct access *store,
                      const struct access *other) {
  const struct variable *stored = variable_at(store->address), *used = variable_at(other->address);
  if ((stored && used && stored != used) || (obey_types(analysis->unit, store, other) &&
                                             are_different_members(store->lvalue, other->lvalue)))
    return MEET_NEVER;
  bool overlap =
      locations_overlap(&analysis->locations, store->address.location, other->address.location) ||
      store_neighbouring_bits(store, other);
  if (!overlap && base_of(store->address.term) != base_of(other->address.term))
    return may_alias(analysis->unit, store, other) ? MEET_IF_ALIASED : MEET_NEVER;
  /* Two locations with one base are two members, unless a second pointer has a copy of it. */
  if (!overlap && !store->address.is_alias && !other->address.is_alias) return MEET_NEVER;
  if (overlap_of(store, other) == OVERLAP_NONE &&
      !(variance_of(store->address.term) | variance_of(other->address.term)))
    return MEET_NEVER;
  bool may_ask = analysis->questions++ < MOST_QUESTIONS + QUESTIONS_EACH * analysis->accesses.count;
  return may_ask && never_collide(analysis, store, other) ? MEET_NEVER : MEET_MAYBE;
}

bool may_change_type(struct analysis *analysis, const struct access *store,
                     const struct access *other) {
  return !variable_at(store->address) && !variable_at(other->address) &&
         base_of(store->address.term) != base_of(other->address.term) &&
         !may_alias(analysis->unit, store, other);
}

/* A block spans all the accesses whose addresses differ only by a constant. */
static void widen(struct access *block, const struct access *access) {
  long start = block->address.term->constant, own = access->address.term->constant;
  long end = start + (long)block->bytes, own_end = own + (long)access->bytes;
  if (own < start) block->address.term = access->address.term;
  block->bytes = (size_t)((end > own_end ? end : own_end) - block->address.term->constant);
  block->kind |= access->kind;
}

bool keep_to_own_blocks(struct analysis *analysis, hazard_list hazards) {
  struct terms *terms = &analysis->terms;
  LIST(struct access *) blocks = {0};
  struct map known = {0};
  EACH (hazard, hazards) {
    const struct term *address = hazard->access->address.term;
    void **block = map_place2(
        &known, sum_term(terms, address, constant_term(terms, address->constant), -1), NULL);
    if (!hazard->access->bytes || blocks.count > MOST_BLOCKS) return false;
    if (!*block)
      *(struct access *)(*block = *APPEND(blocks) = NEW(struct access)) = *hazard->access;
    widen(*block, hazard->access);
  }
  EACH (store, blocks)
    EACH (other, blocks) {
      const struct variable *stored = variable_at((*store)->address),
                            *used = variable_at((*other)->address);
      if ((*store)->kind & ACCESS_WRITE && !(stored && used && stored != used) &&
          !never_collide(analysis, *store, *other))
        return false;
    }
  return true;
}
