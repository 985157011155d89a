// GCC promotes the value of `s.bits++` and of `({ s.bits; })` to int, as it does the narrow
// unsigned bit-field itself. Clang leaves it unsigned, and with it the arithmetic round it. This
// mends that.
#include "lowering.h"

namespace kpar {

static bool yields_narrow_bits(const Node *value) {
  if (value->kind == NODE_SEQUENCE && value->children.count)
    value = bare(child(value, value->children.count - 1));
  else if (value->kind == NODE_UPDATE)
    value = child(value, 0);
  else
    return false;
  return is_bit_field(value) && value->field->bits < 32;
}

// Whether GCC has an int where Clang has this unsigned operand.
bool Lowering::is_int_to_gcc(const Node *operand) const {
  const Node *before =
      operand->kind == NODE_CAST && operand->is_implicit ? child(operand, 0) : nullptr;
  return promoted.count(operand) || (before && is_integer(before->type) &&
                                     (before->type->is_signed || before->type->size < 4));
}

void Lowering::promote_as_gcc(Node *made) {
  const struct type *int_type = unit.types.int_type;
  auto is_unsigned_int = [&](const Node *node) {
    return node->type->plain == type_of(ast.UnsignedIntTy);
  };
  if (unit.clang_host) return;
  if (is_unsigned_int(made) && yields_narrow_bits(made)) promoted.insert(made);
  if ((made->kind != NODE_UNARY && made->kind != NODE_BINARY) || made->op == OP_COMMA ||
      is_logical(made->op))
    return;
  bool has_one =
      made->kind == NODE_UNARY || made->op == OP_SHIFT_LEFT || made->op == OP_SHIFT_RIGHT;
  Node *sides[] = {child(made, 0), child(made, !has_one)};
  if ((!promoted.count(sides[0]) && !promoted.count(sides[1])) || !is_int_to_gcc(sides[0]) ||
      !is_int_to_gcc(sides[1]))
    return;
  for (size_t slot = 0; slot <= !has_one; slot++) {
    Node *own = promoted.count(sides[slot]) ? sides[slot] : child(sides[slot], 0);
    set_child(made, slot, wrap(NODE_CAST, int_type, own));
    child(made, slot)->is_implicit = true;
  }
  if (!is_unsigned_int(made)) return;
  made->type = int_type;
  promoted.insert(made);
}

} // namespace kpar
