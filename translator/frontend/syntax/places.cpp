// Lvalues as ways from a variable, and whether two are the same.
#include "places.h"

namespace kpar {

static void descend(Place &place, const Expr *lvalue);

// The element `index` of whatever `pointer` points into.
static void descend_pointer(Place &place, const Expr *pointer, const Expr *index,
                            const Expr *lvalue) {
  const Expr *inner = pointer->IgnoreParens();
  while (isa<ImplicitCastExpr>(inner) && cast<CastExpr>(inner)->getCastKind() != CK_BitCast)
    inner = cast<CastExpr>(inner)->getSubExpr()->IgnoreParens();
  const auto *sum = dyn_cast<BinaryOperator>(inner);
  const auto *address = dyn_cast<UnaryOperator>(inner);
  if (!index && sum && sum->getOpcode() == BO_Add && sum->getLHS()->getType()->isPointerType())
    return descend_pointer(place, sum->getLHS(), sum->getRHS(), lvalue);
  if (!index && address && address->getOpcode() == UO_AddrOf)
    return descend(place, address->getSubExpr());
  descend(place, inner);
  place.steps.push_back({lvalue, nullptr, index, !inner->getType()->isArrayType()});
}

static void descend(Place &place, const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  const auto *unary = dyn_cast<UnaryOperator>(lvalue);
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    if (member->isArrow())
      descend_pointer(place, member->getBase(), nullptr, nullptr);
    else
      descend(place, member->getBase());
    place.steps.push_back({lvalue, cast<FieldDecl>(member->getMemberDecl()), nullptr, false});
  } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(lvalue);
             element && element->getBase()->getType()->isPointerType()) {
    descend_pointer(place, element->getBase(), element->getIdx(), lvalue);
  } else if (unary && unary->getOpcode() == UO_Deref) {
    descend_pointer(place, unary->getSubExpr(), nullptr, lvalue);
  } else if (unary && (unary->getOpcode() == UO_Real || unary->getOpcode() == UO_Imag) &&
             unary->isLValue()) {
    descend(place, unary->getSubExpr());
  } else {
    place.root = variable_at(lvalue);
    place.start = lvalue;
  }
}

Place place_of(const Expr *lvalue) {
  Place place;
  descend(place, lvalue);
  return place;
}

bool Place::follows_pointer(size_t from) const {
  return from < steps.size() &&
         llvm::any_of(
             llvm::drop_begin(steps, from), [](const Step &step) { return step.through_pointer; });
}

size_t Place::pointers() const {
  return llvm::count_if(steps, [](const Step &step) { return step.through_pointer; });
}

const VarDecl *Place::storage() const { return follows_pointer(0) ? nullptr : root; }

bool may_overlap(const File &file, const Place &a, const Place &b) {
  auto may_agree = [&](const Place::Step &x, const Place::Step &y) {
    auto left = x.index ? constant_integer(file, x.index) : 0;
    auto right = y.index ? constant_integer(file, y.index) : 0;
    return x.field == y.field && (!left || !right || left == right);
  };
  return a.root == b.root &&
         std::equal(a.steps.begin(), a.steps.begin() + std::min(a.steps.size(), b.steps.size()),
                    b.steps.begin(), may_agree);
}

static string address_key(const void *node) {
  return llvm::utohexstr(reinterpret_cast<uintptr_t>(node));
}

// What tells a node from others with the same children. An unknown kind equals only itself.
static string operation_key(const Expr *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node)) return binary->getOpcodeStr().str();
  if (const auto *unary = dyn_cast<UnaryOperator>(node)) return "u" + to_string(unary->getOpcode());
  if (const auto *name = dyn_cast<DeclRefExpr>(node))
    return address_key(name->getDecl()->getCanonicalDecl());
  string type = address_key(node->getType().getCanonicalType().getAsOpaquePtr());
  if (const auto *number = dyn_cast<FloatingLiteral>(node))
    return type + "f" + llvm::toString(number->getValue().bitcastToAPInt(), 16, false);
  bool plain = isa<CStyleCastExpr, CallExpr, ConditionalOperator, ImaginaryLiteral>(node);
  return plain ? node->getStmtClassName() + type : address_key(node);
}

string spelling_key(const File &file, const Expr *expression) {
  if (!expression) return "0";
  expression = bare(expression);
  if (const VarDecl *variable = named_variable(expression)) return "$" + address_key(variable);
  if (const auto *text = dyn_cast<StringLiteral>(expression))
    return quoted_bytes(text->getBytes().data(), text->getByteLength());
  if (!expression->isLValue())
    if (auto value = constant_integer(file, expression)) return to_string(*value);
  Place place = place_of(expression);
  if (!place.steps.empty()) {
    string key = spelling_key(file, place.start);
    for (const Place::Step &step : place.steps)
      key +=
          step.field ? "." + address_key(step.field) : "[" + spelling_key(file, step.index) + "]";
    const auto *half = dyn_cast<UnaryOperator>(expression);
    return half && half->getOpcode() != UO_Deref ? key + to_string(half->getOpcode()) : key;
  }
  string key = "(" + operation_key(expression);
  for (const Stmt *child : expression->children())
    if (const auto *operand = dyn_cast_or_null<Expr>(child))
      key += " " + spelling_key(file, operand);
  return key + ")";
}

} // namespace kpar
