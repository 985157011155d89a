/* C's operators for the device. */
#include "cuda.h"

/* The device's namespace for an operation that the host's options define in their own way, or null.
 */
static const char *special_rules(const struct cuda *cuda, enum operation op,
                                 const struct type *left, const struct type *right) {
  const struct semantics *host = cuda->function->semantics;
  if (is_complex(right) && (op == OP_DIVIDE || (op == OP_MULTIPLY && is_complex(left))))
    return host->complex_range == COMPLEX_LIMITED  ? "limited_range"
           : host->complex_range == COMPLEX_SCALED ? "scaled_range"
                                                   : NULL;
  bool may_overflow = (is_additive(op) || op == OP_MULTIPLY) && left->is_signed &&
                      right->is_signed && left->size >= sizeof(int);
  return !may_overflow ? NULL : host->traps ? "trapping" : host->wraps ? "wrapping" : NULL;
}

/* Null where C++'s own operator will do. It takes a real operand as a complex one. */
static const char *special_function(struct cuda *cuda, enum operation op, const struct type *left,
                                    const struct type *right) {
  static const char *const names[] = {[OP_ADD] = "add",
                                      [OP_SUBTRACT] = "subtract",
                                      [OP_MULTIPLY] = "multiply",
                                      [OP_DIVIDE] = "divide"};
  const char *rules = special_rules(cuda, op, left, right);
  if (!rules) return NULL;
  return is_complex(right) ? format("kpar::%s::%s", rules, names[op])
                           : format("kpar::%s::%s<%s>", rules, names[op], value_name(cuda, left));
}

/* Pointers. One moves by the size of what it points to, which C++ does not know of every C type. */

static bool moves_oddly(const struct cuda *cuda, const struct type *type) {
  return is_pointer(type) && (is_void(type->element) || type->element->extent ||
                              cuda->function->semantics->pointers_wrap);
}

static void put_scale(struct cuda *cuda, const struct node *node) {
  if (child(node, SCALE)) put(cuda, " * %o", child(node, SCALE));
}

/* A subscript comes after its pointer, whose cast may set the scale. */
static void put_moved(struct cuda *cuda, const struct node *node, const struct node *pointer,
                      const struct node *distance) {
  const char *as_bytes = is_void(pointer->type->element) ? "(char *)" : "",
             *sign = node->op == OP_SUBTRACT ? "-" : "";
  bool wraps = cuda->function->semantics->pointers_wrap;
  put(cuda,
      wraps ? "((%V)kpar::wrapping::moved(%s%o, %s(unsigned long)%o" : "((%V)&(%s%o)[%s(long)%o",
      pointer->type, as_bytes, pointer, sign, distance);
  put_scale(cuda, node);
  put(cuda, wraps ? "))" : "])");
}

void put_element(struct cuda *cuda, const struct node *node) {
  bool is_address = has_open_size(node->type) || is_void(node->type);
  /* Only a subscript keeps what C++ knows of a packed array's alignment. */
  const char *first = child(node, 0)->kind == NODE_DECAY ? "%o[0]" : "(*%o)";
  if (!child(node, 1))
    put(cuda, is_address ? "%o" : first, child(node, 0));
  else if (is_address)
    put_moved(cuda, node, child(node, 0), child(node, 1));
  else
    put(cuda, "%o[%e]", child(node, 0), child(node, 1));
}

static void put_two_pointers(struct cuda *cuda, const struct node *node) {
  const struct node *left = child(node, 0), *right = child(node, 1);
  if (node->op == OP_SUBTRACT && is_void(left->type->element))
    put(cuda, "(char *)%o - (char *)%o", left, right);
  else if (child(node, SCALE))
    put(cuda, "((%o - (%a)) / %o)", left, left->type, right, child(node, SCALE));
  else
    put(cuda, "%o %s (%a)", left, operation_text(node->op), left->type, right);
}

/* Values. */

void put_unary(struct cuda *cuda, const struct node *node) {
  const struct node *operand = child(node, 0);
  const char *negate =
      node->op == OP_NEGATE ? special_function(cuda, OP_SUBTRACT, node->type, node->type) : NULL;
  if (negate)
    put(cuda, "%s(0, %e)", negate, operand);
  else if (node->op == OP_PLUS)
    put(cuda, "%o", operand);
  else if (node->op != OP_NEGATE && is_complex(operand->type))
    put(cuda, node->op == OP_NOT ? "!%c" : "kpar::conjugate(%e)", operand);
  else
    put(cuda, "%s%o", operation_text(node->op), operand);
}

/* Long sums and products stay flat. */
static bool needs_no_parentheses(const struct node *node, const struct node *side) {
  if (side->kind != NODE_BINARY) return false;
  bool is_product = side->op >= OP_MULTIPLY && side->op <= OP_REMAINDER;
  if (is_additive(node->op)) return is_product || (is_additive(side->op) && !side->slot);
  return (side->op == node->op && !side->slot) || (is_logical(node->op) && side->op <= OP_UNEQUAL);
}

static void put_side(struct cuda *cuda, const struct node *node, const struct node *side) {
  bool is_tested = is_logical(node->op) && is_complex(side->type);
  put(cuda, is_tested ? "%c" : needs_no_parentheses(node, side) ? "%e" : "%o", side);
}

void put_binary(struct cuda *cuda, const struct node *node) {
  const struct node *left = child(node, 0), *right = child(node, 1);
  const char *function = special_function(cuda, node->op, left->type, right->type);
  const struct node *pointer = is_pointer(left->type) ? left : right;
  if (is_additive(node->op) && is_pointer(pointer->type)) type_name(cuda, pointer->type->element);
  if (node->op == OP_COMMA) {
    put(cuda, "(%e, %e)", left, right);
  } else if (function) {
    put(cuda, "%s(%a, %e)", function, right->type, left, right);
  } else if (is_pointer(left->type) && is_pointer(right->type) && !is_logical(node->op)) {
    put_two_pointers(cuda, node);
  } else if (moves_oddly(cuda, node->type)) {
    put_moved(cuda, node, pointer, pointer == left ? right : left);
  } else {
    put_side(cuda, node, left);
    put(cuda, " %s ", operation_text(node->op));
    put_side(cuda, node, right);
  }
}

/* Stores. */

void put_assignment(struct cuda *cuda, const struct node *node) {
  const struct node *lvalue = child(node, 0);
  if (!is_atomic_object(cuda, lvalue))
    put(cuda, "%e = %a", lvalue, lvalue->type, child(node, 1));
  else
    put(cuda,
        "({\nauto kpar_value = %a;\nkpar::atomic_store(kpar::fenced(&%e), "
        "kpar_value);\nkpar::fenced(kpar_value);\n})",
        lvalue->type, child(node, 1), lvalue);
}

static const struct type *operand_type(const struct node *update) {
  return child(update, 1) ? child(update, 1)->type : update->computed_as;
}

static const struct type *result_type(const struct node *update) {
  return is_complex(operand_type(update)) ? operand_type(update) : update->computed_as;
}

/* From `kpar_old` and `kpar_by`. */
static const char *next_value(struct cuda *cuda, const struct node *node) {
  const struct type *type = child(node, 0)->type, *left = node->computed_as,
                    *right = operand_type(node);
  const char *op = operation_text(node->op), *name = value_name(cuda, type);
  if (is_pointer(type))
    return format(cuda->function->semantics->pointers_wrap
                      ? "(%s)kpar::wrapping::moved(%skpar_old, 0UL %s kpar_by)"
                      : "(%s)(%skpar_old %s kpar_by)",
                  name, is_void(type->element) ? "(char *)" : "", op);
  const char *old = converted(cuda, left, type, "kpar_old"),
             *function = special_function(cuda, node->op, left, right);
  return converted(cuda, type, result_type(node),
                   function ? format("%s(%s, kpar_by)", function, converted(cuda, right, left, old))
                            : format("(%s %s kpar_by)", old, op));
}

static void put_amount(struct cuda *cuda, const struct node *node) {
  if (child(node, 1))
    put(cuda, "%o", child(node, 1));
  else
    put(cuda, "%s",
        is_complex(node->type) ? converted(cuda, node->type, cuda->unit->types.int_type, "1")
                               : "1");
  put_scale(cuda, node);
}

/* Whether it lies in a packed member, so that no pointer of its type can reach it. */
static bool may_be_misaligned(const struct cuda *cuda, const struct node *lvalue) {
  for (; lvalue && !map_get(&cuda->replaced, lvalue) && !follows_pointer(lvalue);
       lvalue = step_back(lvalue))
    if (lvalue->kind == NODE_MEMBER && lvalue->field->alignment < lvalue->type->plain->alignment)
      return true;
  return false;
}

/* Declares `kpar_at`, and returns the lvalue as that reaches it. */
static const char *put_place(struct cuda *cuda, const struct node *lvalue) {
  bool in_bits = is_bit_field(lvalue) && !map_get(&cuda->replaced, lvalue);
  const struct node *whole = in_bits ? child(lvalue, 0) : lvalue;
  const char *place = "(*kpar_at)";
  if (!lvalue->type->is_atomic && may_be_misaligned(cuda, whole)) {
    put(cuda, "struct __attribute__((packed)) kpar_packed { %T kpar_whole; };\n", whole->type);
    put(cuda, "auto *kpar_at = (kpar_packed *)&%e;\n", whole);
    place = "kpar_at->kpar_whole";
  } else {
    put(cuda, "auto *kpar_at = &%e;\n", whole);
  }
  return in_bits ? format("%s.%s", place, member_name(lvalue->field)) : place;
}

/* Where C++ has no such operator, or gives it another meaning. */
static void put_update_by_steps(struct cuda *cuda, const struct node *node) {
  const struct node *lvalue = child(node, 0);
  const struct type *type = lvalue->type;
  const char *native = native_atomic(match_update(node));
  const char *end = open_steps(cuda, type), *place = put_place(cuda, lvalue);
  put(cuda, "auto kpar_by = ");
  put_amount(cuda, node);
  put(cuda, ";\nauto kpar_next = [&](%V kpar_old) -> %V { return %s; };\n%V kpar_was = ", type,
      type, next_value(cuda, node), type);
  if (!is_atomic_object(cuda, lvalue)) {
    /* A bit-field may cut the value. Anything else is not read back, since it may be packed. */
    put(cuda, "%s;\n%V kpar_now = kpar_next(kpar_was);\n%s%s = kpar_now;\n%s;\n%s", place, type,
        is_bit_field(lvalue) ? "kpar_now = " : "", place,
        node->is_postfix ? "kpar_was" : "kpar_now", end);
    return;
  }
  put(cuda, "kpar::fenced(kpar::atomic_%s(kpar::fenced(kpar_at), %s));\n%s;\n%s",
      native ? native : "update", native ? "kpar_by" : "kpar_next",
      node->is_postfix ? "kpar_was" : "kpar_next(kpar_was)", end);
}

void put_update(struct cuda *cuda, const struct node *node) {
  const struct node *lvalue = child(node, 0), *operand = child(node, 1);
  const struct type *type = lvalue->type, *result = result_type(node);
  const char *op = operation_text(node->op);
  if (is_pointer(type)) type_name(cuda, type->element);
  if (type->is_atomic || moves_oddly(cuda, type) || is_complex(result) ||
      (is_bool(type) && !operand) || special_rules(cuda, node->op, result, operand_type(node)) ||
      (cuda->function->semantics->saturates && is_integer(type) && result->kind == TYPE_REAL))
    put_update_by_steps(cuda, node);
  else if (operand)
    put(cuda, "%e %s= %e", lvalue, op, operand);
  else if (node->is_postfix)
    put(cuda, "%e%s%s", lvalue, op, op);
  else
    put(cuda, "%s%s%e", op, op, lvalue);
}
