/* The address of an lvalue, and the value of any other expression. */
#include "walker.h"

#include <stdint.h>

static size_t tag_of(enum node_kind kind) { return OP_IMAGINARY + 1 + (size_t)kind; }

static struct value constant_value(struct walker *walker, wide value) {
  return (struct value){.term = constant_term(walker->terms, (long)value),
                        .bounds = {value, value}};
}

struct value operation_value(struct walker *walker, size_t tag, const struct type *type,
                             struct value a, struct value b) {
  /* Only the checks compare the values that are stored. */
  if (walker->on_device && is_floating(type)) tag = OP_NONE, a = b = (struct value){0};
  bool is_truth = tag == OP_NOT || (tag <= OP_EITHER && tag >= OP_LESS);
  return (struct value){
      .term = operation_term(walker->terms, mix(tag, (uintptr_t)type->plain), a.term, b.term),
      .bounds = is_truth ? (struct interval){0, 1} : interval_of_type(type)};
}

struct value integer_operation(struct walker *walker, enum operation op, const struct type *type,
                               struct value a, struct value b) {
  struct value result = operation_value(walker, op, type, a, b);
  struct atom *atom = (struct atom *)result.term->parts->atom;
  if (type->kind == TYPE_INTEGER && type->basic && type->size <= sizeof(long))
    atom->type = type, atom->op = op;
  atom->operand_wraps |= a.wraps || b.wraps;
  /* A wider operation depends on bits that such a term has wrong, so no launch may work it out. */
  if (atom->operand_wraps && type->size > sizeof(int)) atom->type = NULL, atom->op = OP_NONE;
  return result;
}

static bool may_wrap(const struct walker *walker, const struct type *type) {
  const struct nest *nest = walker->kernel ? walker->kernel->nest : walker->analysis->nest;
  const struct function *function = walker->frame->function;
  if (!function && nest) function = nest->function;
  return type->bits < 64 && (!type->is_signed || (function && function->semantics->wraps));
}

static struct value arithmetic(struct walker *walker, enum operation op, const struct type *type,
                               struct value a, struct value b) {
  const wide widest_shift = 32;
  if (op == OP_SHIFT_LEFT && is_point(b.bounds) && b.bounds.low >= 0 && b.bounds.low < widest_shift)
    return arithmetic(walker, OP_MULTIPLY, type, a,
                      constant_value(walker, (wide)1 << b.bounds.low));
  struct value result = {.bounds = interval_of_type(type)};
  if (is_additive(op))
    result.term = sum_term(walker->terms, a.term, b.term, op == OP_ADD ? 1 : -1);
  else if (op == OP_MULTIPLY)
    result.term = product_term(walker->terms, a.term, b.term);
  else
    result = integer_operation(walker, op, type, a, b);
  struct interval exact = combine_intervals(op, a.bounds, b.bounds);
  /* The intervals of wider types are only nominal. */
  bool fits = type->bits <= 64 && holds(result.bounds, exact);
  if (fits) result.bounds = exact;
  if (is_point(result.bounds)) return constant_value(walker, result.bounds.low);
  if (!is_additive(op) && op != OP_MULTIPLY) return result;
  result.wraps = a.wraps || b.wraps;
  return !fits && may_wrap(walker, type) ? wrapped_value(walker, result, type) : result;
}

/* Pointers. */

struct value moved(struct walker *walker, struct value pointer, struct value bytes, long sign) {
  pointer.term = sum_term(walker->terms, pointer.term, bytes.term, sign);
  pointer.bounds = combine_intervals(sign > 0 ? OP_ADD : OP_SUBTRACT, pointer.bounds, bytes.bounds);
  pointer.wraps |= bytes.wraps;
  return pointer;
}

static struct value scaled(struct walker *walker, struct value count, struct value size) {
  return (struct value){.term = product_term(walker->terms, count.term, size.term),
                        .bounds = combine_intervals(OP_MULTIPLY, count.bounds, size.bounds),
                        .wraps = count.wraps || size.wraps};
}

/* As an offset. Taking a constant off an index, as a stencil does, does not count. */
static bool looks_negative(const struct node *offset) {
  if (is_integer_constant(offset)) return offset->integer < 0;
  offset = bare(offset);
  if (offset->kind != NODE_BINARY) return offset->kind == NODE_UNARY && offset->op == OP_NEGATE;
  if (offset->op == OP_SUBTRACT && !is_integer_constant(child(offset, 1))) return true;
  return looks_negative(child(offset, 0)) || looks_negative(child(offset, 1));
}

static struct value with_location(struct walker *walker, struct value pointer) {
  if (!pointer.location) pointer.location = new_location(walker->locations);
  return pointer;
}

/* Steps over `count` elements; without that node, over one. `node` may have a scale. */
static struct value stepped(struct walker *walker, const struct node *node, struct value pointer,
                            const struct type *element, const struct node *count, long sign) {
  struct value steps = count ? walk(walker, count) : constant_value(walker, 1);
  if (live_child(node, SCALE)) steps = scaled(walker, steps, walk(walker, child(node, SCALE)));
  pointer = with_location(walker, pointer);
  bool backwards = sign < 0 || (count && looks_negative(count));
  if (node->kind != NODE_ELEMENT || !has_value(count, 0))
    mark_location(pointer.location,
                  is_void(element) ? walker->analysis->unit->types.char_type : element,
                  KPAR_INDEXED | (backwards ? KPAR_BACKWARDS : 0));
  struct value size = constant_value(walker, (wide)fixed_element(element)->size);
  return moved(walker, pointer, scaled(walker, steps, size), sign);
}

/* Lvalues. */

static struct value member_address(struct walker *walker, const struct node *node) {
  const struct node *base = child(node, 0);
  struct value record = walk(walker, base);
  if (!base->is_lvalue) {
    struct location *temporary = new_location(walker->locations);
    store_location(walker->locations, temporary, record.location, base->type);
    record = operation_value(walker, tag_of(NODE_MEMBER), base->type, record, record);
    record.location = temporary;
  }
  record.location = part_of(walker->locations, record.location, node->field);
  size_t offset = is_bit_field(node) ? run_of(node->field).offset : node->field->bit_offset / 8;
  return moved(walker, record, constant_value(walker, (wide)offset), 1);
}

static struct value half_address(struct walker *walker, const struct node *node) {
  struct value whole = with_location(walker, walk(walker, child(node, 0)));
  mark_location(whole.location, child(node, 0)->type, 0);
  return moved(walker, whole,
               constant_value(walker, node->op == OP_REAL ? 0 : (wide)node->type->size), 1);
}

static struct value find_address(struct walker *walker, const struct node *node) {
  const struct nest *nest = walker->analysis->nest;
  struct variable *partial =
      nest && !walker->frame->function ? map_get(&nest->partials, node) : NULL;
  if (partial) return outer_binding(walker, partial)->address;
  struct value address;
  switch (node->kind) {
  case NODE_VARIABLE: return binding_of(walker, node->variable)->address;
  case NODE_MEMBER: return member_address(walker, node);
  case NODE_HALF: return half_address(walker, node);
  case NODE_ELEMENT:
    address = with_location(walker, walk(walker, child(node, 0)));
    return child(node, 1) ? stepped(walker, node, address, node->type, child(node, 1), 1) : address;
  case NODE_LITERAL:
    address = declare(walker, node->variable)->address;
    note_in_memory(walker, initialise(walker, address.location, child(node, 0)), node->type);
    return address;
  case NODE_STRING:
    address = (struct value){.term = operation_term(walker->terms, (uintptr_t)node, NULL, NULL),
                             .location = new_location(walker->locations)};
    address.location->literal = node;
    return address;
  default:
    address = walk_expression(walker, node);
    address.location = new_location(walker->locations);
    *APPEND(walker->from_elsewhere) = address.location;
    return address;
  }
}

struct value walk_lvalue(struct walker *walker, const struct node *node) {
  struct value address = find_address(walker, node);
  address.location = find_location(address.location);
  if (!address.location->example && is_pointer(node->type)) address.location->example = node;
  return address;
}

/* Loads and stores. */

static struct binding *tracked(struct walker *walker, const struct node *lvalue) {
  const struct nest *nest = walker->analysis->nest;
  struct variable *partial =
      nest && !walker->frame->function ? map_get(&nest->partials, lvalue) : NULL;
  struct binding *binding = partial                         ? outer_binding(walker, partial)
                            : lvalue->kind == NODE_VARIABLE ? binding_of(walker, lvalue->variable)
                                                            : NULL;
  return binding && binding->is_tracked ? binding : NULL;
}

static size_t bytes_of(const struct node *lvalue) {
  return is_bit_field(lvalue) ? run_of(lvalue->field).bytes : lvalue->type->size;
}

/* A called function's tracked variables concern nobody else. */
static struct access *record_lvalue(struct walker *walker, const struct node *node,
                                    struct value address, unsigned kind) {
  const struct node *lvalue = child(node, 0);
  if (walker->frame->function && tracked(walker, lvalue)) return NEW(struct access);
  bool accumulates = node->kind == NODE_ASSIGN && !walker->on_device
                         ? match_update(node)->mentions.count > 1
                         : kind == KPAR_USED;
  return record(walker, (struct access){.kind = kind,
                                        .accumulates = accumulates,
                                        .node = node,
                                        .lvalue = lvalue,
                                        .address = address,
                                        .type = lvalue->type,
                                        .bytes = bytes_of(lvalue)});
}

static struct value value_at(struct walker *walker, const struct node *lvalue, struct value address,
                             const struct access *access) {
  const struct type *type = lvalue->type;
  const struct binding *binding = tracked(walker, lvalue);
  struct value value = {.bounds =
                            is_pointer(type) ? (struct interval){0, 0} : interval_of_type(type)};
  if (binding)
    value = walker->frame->is_outside ? binding->at_start : binding->value;
  else if (access->is_atomic || type->is_volatile || is_bit_field(lvalue))
    value.term = access->is_atomic || type->is_volatile
                     ? unknown_value(walker, type).term
                     : operation_term(walker->terms, (uintptr_t)lvalue->field,
                                      load_term(walker->terms, address, type), NULL);
  else
    value.term = load_term(walker->terms, address, type);
  value.location = load_location(walker->locations, address.location, type);
  return value;
}

static struct value walk_load(struct walker *walker, const struct node *node) {
  struct value address = walk(walker, child(node, 0));
  return value_at(walker, child(node, 0), address,
                  record_lvalue(walker, node, address, ACCESS_READ));
}

static void store(struct walker *walker, const struct node *lvalue, struct access *access,
                  struct value value) {
  struct binding *binding = tracked(walker, lvalue);
  access->stored = value.term;
  if (binding)
    set_value(walker, binding, value);
  else
    note_in_memory(walker, value, lvalue->type);
}

static struct value walk_assignment(struct walker *walker, const struct node *node) {
  const struct node *lvalue = child(node, 0);
  struct value value = walk(walker, child(node, 1)), address = walk(walker, lvalue);
  store_location(walker->locations, address.location, value.location, lvalue->type);
  store(walker, lvalue, record_lvalue(walker, node, address, ACCESS_WRITE), value);
  if (node->is_postfix) value = unknown_value(walker, node->type);
  value.location = load_location(walker->locations, address.location, lvalue->type);
  return is_bit_field(lvalue)
             ? operation_value(walker, tag_of(NODE_ASSIGN), node->type, value, value)
             : value;
}

static void note_division(struct walker *walker, const struct node *node, struct value divisor) {
  if ((node->op == OP_DIVIDE || node->op == OP_REMAINDER) && is_integer(child(node, 1)->type) &&
      divisor.bounds.low <= 0 && divisor.bounds.high >= -1)
    record(walker, (struct access){.kind = ACCESS_TRAP, .node = node, .address = divisor});
}

static struct value converted(struct walker *walker, struct value value, const struct type *from,
                              const struct type *to) {
  const unsigned kept_bits = 32;
  if (is_pointer(from) && is_pointer(to)) return value;
  bool integers = is_integer(from) && is_integer(to);
  /* A term is right only modulo 2^32 where the value may have wrapped. */
  bool may_have_wrapped = integers && !from->is_signed && to->size > from->size &&
                          holds(value.bounds, interval_of_type(from));
  if (may_have_wrapped && walker->on_device && !is_bool(from))
    return integer_operation(walker, OP_NONE, from, value, value);
  if (integers && holds(interval_of_type(to), value.bounds)) return value;
  struct value result = integers ? integer_operation(walker, OP_NONE, to, value, value)
                                 : operation_value(walker, tag_of(NODE_CAST), to, value, value);
  if (!integers || to->bits < kept_bits) return result;
  result.term = value.term, result.wraps = value.wraps;
  return to->bits < 64 ? wrapped_value(walker, result, to) : result;
}

static struct value walk_update(struct walker *walker, const struct node *node) {
  const struct node *lvalue = child(node, 0), *operand = child(node, 1);
  const struct type *type = lvalue->type, *computed = node->computed_as;
  struct value by =
      operand && !is_pointer(type) ? walk(walker, operand) : constant_value(walker, 1);
  struct value address = walk(walker, lvalue), next;
  struct access *access = record_lvalue(walker, node, address, KPAR_USED);
  struct value old = value_at(walker, lvalue, address, access);
  if (operand) note_division(walker, node, by);
  if (is_pointer(type))
    next = stepped(walker, node, old, type->element, operand, node->op == OP_ADD ? 1 : -1);
  else if (is_integer(computed) && !is_bit_field(lvalue))
    next = converted(
        walker, arithmetic(walker, node->op, computed, converted(walker, old, type, computed), by),
        computed, type);
  else
    next = operation_value(walker, node->op, type, old, by);
  store(walker, lvalue, access, next);
  return node->is_postfix ? old : next;
}

/* Other operators. */

static struct value walk_cast(struct walker *walker, const struct node *node) {
  const struct node *operand = child(node, 0);
  struct value value = walk(walker, operand);
  if (is_void(node->type) || is_record(node->type) || is_void(operand->type)) return value;
  if (is_pointer(operand->type) && value.location && is_record(operand->type->element))
    find_location(value.location)->record = operand->type->element->record;
  if (is_pointer(operand->type) && node->type->kind == TYPE_INTEGER)
    *APPEND(walker->made_integers) = value.location;
  struct value result = converted(walker, value, operand->type, node->type);
  if (!is_pointer(node->type) || is_pointer(operand->type)) return result;
  if (is_null_pointer(operand)) return constant_value(walker, 0);
  result.location = walker->from_integers =
      merge_locations(walker->locations, walker->from_integers, new_location(walker->locations));
  mark_location(result.location, walker->analysis->unit->types.char_type, KPAR_INDEXED);
  return result;
}

/* Two pointers that are compared must both be the host's, or both the device's. */
static struct value walk_two_pointers(struct walker *walker, const struct node *node) {
  struct value left = with_location(walker, walk(walker, child(node, 0)));
  struct value right = walk(walker, child(node, 1));
  walk(walker, live_child(node, SCALE));
  if (right.location)
    merge_locations(walker->locations, left.location, right.location)->compared_by = node;
  return operation_value(walker, node->op, node->type, left, right);
}

static struct value walk_binary(struct walker *walker, const struct node *node) {
  const struct node *left = child(node, 0), *right = child(node, 1);
  if (is_logical(node->op)) return walk_branch(walker, node);
  if (node->op == OP_COMMA) return walk(walker, left), walk(walker, right);
  if (is_pointer(node->type)) {
    bool first = is_pointer(left->type);
    return stepped(walker, node, walk(walker, first ? left : right), node->type->element,
                   first ? right : left, node->op == OP_ADD ? 1 : -1);
  }
  if (is_pointer(left->type)) return walk_two_pointers(walker, node);
  struct value a = walk(walker, left), b = walk(walker, right);
  note_division(walker, node, b);
  return is_integer(left->type) && is_integer(right->type)
             ? arithmetic(walker, node->op, is_comparison(node->op) ? left->type : node->type, a, b)
             : operation_value(walker, node->op, node->type, a, b);
}

static struct value walk_unary(struct walker *walker, const struct node *node) {
  struct value operand = walk(walker, child(node, 0)), zero = constant_value(walker, 0);
  if (node->op == OP_PLUS) return operand;
  if (is_integer(child(node, 0)->type) && (node->op == OP_NEGATE || node->op == OP_NOT))
    return arithmetic(walker, node->op == OP_NOT ? OP_EQUAL : OP_SUBTRACT, child(node, 0)->type,
                      zero, operand);
  return operation_value(walker, node->op, node->type, operand, operand);
}

/* What kpar does not know, such as inline assembly, may use every address that it is given. */
static struct value walk_other(struct walker *walker, const struct node *node) {
  const struct type *void_type = walker->analysis->unit->types.void_type;
  struct value result = unknown_value(walker, node->type ? node->type : void_type);
  if (!node->type) record(walker, (struct access){.kind = ACCESS_OUTPUT, .node = node});
  EACH_CHILD (part, node) {
    struct value given = walk(walker, part);
    if (part->kind == NODE_ADDRESS)
      record(walker, (struct access){.kind = KPAR_USED,
                                     .node = node,
                                     .address = given,
                                     .type = void_type,
                                     .is_unseen = true});
  }
  if (node->type && holds_pointers(node->type)) {
    struct location *elsewhere = *APPEND(walker->from_elsewhere) = new_location(walker->locations);
    result.location = load_location(walker->locations, elsewhere, node->type);
  }
  return result;
}

static struct value walk_index(struct walker *walker, const struct node *node) {
  struct value first = walk(walker, child(node, 0)), index = unknown_value(walker, node->type);
  const struct nest *kernel = walker->kernel->nest;
  EACH (loop, kernel->loops)
    if (loop == node->loop)
      index = index_value(walker, loop, walker->analysis->counters[loop - kernel->loops.items],
                          first, index);
  const struct value *inner = map_get(&walker->inner, node->loop);
  if (inner && child(node, 0) && !node->is_postfix) index = *inner;
  walk(walker, live_child(node, SCALE));
  if (first.location)
    mark_location(first.location, node->type->element,
                  KPAR_INDEXED | (node->loop->step > 0 ? 0 : KPAR_BACKWARDS));
  index.location = first.location;
  return index;
}

static struct value find_value(struct walker *walker, const struct node *node) {
  struct value value = {0};
  switch (node->kind) {
  case NODE_CONSTANT:
    return operation_value(walker, mix((size_t)node->integer, (size_t)(node->integer >> 64)) | 256,
                           node->type, value, value);
  case NODE_FUNCTION:
    return operation_value(walker, (uintptr_t)node->function, node->type, value, value);
  case NODE_LOAD: return walk_load(walker, node);
  case NODE_ADDRESS:
  case NODE_DECAY:
    /* The array in a struct that is no lvalue has an address too. */
    return child(node, 0)->kind == NODE_MEMBER ? walk_lvalue(walker, child(node, 0))
                                               : walk(walker, child(node, 0));
  case NODE_MERGE:
  case NODE_NOTE_NAN: return walk(walker, child(node, 0));
  case NODE_MEMBER:
    value = member_address(walker, node);
    value.location = load_location(walker->locations, value.location, node->type);
    return value;
  case NODE_HALF:
  case NODE_UNARY: return walk_unary(walker, node);
  case NODE_CAST: return walk_cast(walker, node);
  case NODE_BINARY: return walk_binary(walker, node);
  case NODE_CHOICE: return walk_branch(walker, node);
  case NODE_INDEX: return walk_index(walker, node);
  default: break;
  }
  if (walker->is_before) return node->type ? unknown_value(walker, node->type) : value;
  switch (node->kind) {
  case NODE_ASSIGN: return walk_assignment(walker, node);
  case NODE_UPDATE: return walk_update(walker, node);
  case NODE_CALL: return walk_call(walker, node);
  case NODE_ATOMIC: return walk_atomic(walker, node);
  case NODE_SEQUENCE:
    EACH_CHILD (part, node) value = walk(walker, part);
    return value;
  default: return walk_other(walker, node);
  }
}

struct value walk_expression(struct walker *walker, const struct node *node) {
  struct value value = find_value(walker, node);
  if (!node->type) return value;
  if (is_floating(node->type)) walker->locations->reach_flags |= KPAR_USES_FLOATS;
  if (is_integer_constant(node) &&
      holds(interval_of_type(node->type), (struct interval){node->integer, node->integer}))
    return constant_value(walker, node->integer);
  return value.term ? value : unknown_value(walker, node->type);
}
