// A target is one fixed place, which the loop reaches under one name.
#include "intervals.h"
#include "targets.h"

namespace kpar {

namespace {

// Whether it is a member of one of a function's own variables.
bool is_own(const MemberExpr *member) {
  const VarDecl *storage = place_of(member).storage();
  return storage && storage->hasLocalStorage();
}

// Whether a called function can get at what holds the target.
bool is_handed_over(const File &file, const Nest &nest, const Target &target, const Place &place) {
  return place.root->hasGlobalStorage() || llvm::any_of(nest.uses, [&](const Use &use) {
           return use.place.root == place.root && !target.holds(use.place) &&
                  (use.kind == Use::Address || use.lvalue->getType()->isPointerType()) &&
                  use.place.steps.size() < place.steps.size() &&
                  receiver_of(file, nest.function, use.by).expression;
         });
}

// A called function would see the real variable, not the partial result. It has names of its own
// for a struct, so any member of the same name counts.
void check_callees(const File &file, const Nest &nest, const Target &target) {
  Place place = place_of(target.lvalue);
  if (!place.root || !is_handed_over(file, nest, target, place)) return;
  const FieldDecl *field = place.steps.empty() ? nullptr : place.steps.back().field;
  string key = spelling_key(file, target.lvalue);
  for (const FunctionDecl *function : nest.callees->functions())
    walk(file, function->getBody(), [&](const Stmt *node) {
      const auto *member = dyn_cast<MemberExpr>(node);
      const auto *lvalue = dyn_cast<Expr>(node);
      bool names_it = field ? member && member->getMemberDecl() == field && !is_own(member)
                            : lvalue && lvalue->isLValue() && spelling_key(file, lvalue) == key;
      if (names_it)
        file.error(node,
                   quote(function) + " names the target " + quote(target.model.text) +
                       ", and would miss the partial result; pass its address instead, or return "
                       "the value to add",
                   nest.callees->chain(function));
      return !names_it;
    });
}

// An element that surely lies outside a section is ordinary memory.
bool leads_past_section(const File &file, const Nest &nest, const Target &target,
                        const Expr *base) {
  if (!target.count) return false;
  const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(
      file.parents(nest.function).getParentIgnoreParenImpCasts(const_cast<Expr *>(base)));
  // An address may lead back into it.
  auto accesses = [&](const Use &use) {
    return use.kind != Use::Address &&
           llvm::any_of(use.place.steps, [&](auto &step) { return step.lvalue == element; });
  };
  return element &&
         is_in_section(file, nest, element->getIdx(), target.first, target.count) == false &&
         llvm::any_of(nest.uses, accesses);
}

// `if (p)` asks whether a section exists, and does not read it.
bool is_tested_for_null(const File &file, const Nest &nest, const Expr *base) {
  const Stmt *user =
      file.parents(nest.function).getParentIgnoreParenImpCasts(const_cast<Expr *>(base));
  const auto *binary = dyn_cast_or_null<BinaryOperator>(user);
  const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
  const auto *choice = dyn_cast_or_null<ConditionalOperator>(user);
  return base->getType()->isPointerType() &&
         (isa_and_nonnull<IfStmt>(user) || (choice && bare(choice->getCond()) == base) ||
          (binary && (binary->isLogicalOp() || binary->isEqualityOp())) ||
          (unary && unary->getOpcode() == UO_LNot));
}

// The way to the target must stay put.
void check_fixed(const File &file, const Nest &nest, const Target &target) {
  for (const Use &part : uses_in(file, target.lvalue)) {
    if (nest.is_index(part.place.root))
      file.error(part.lvalue, "the target " + quote(target.model.text) +
                                  " depends on the index; name the whole array, or a section");
    for (const Use &use : nest.uses)
      if (use.writes() && !use.is_hidden() && use.place.root && use.place.root == part.place.root &&
          !target.holds(use.place) &&
          spelling_key(file, use.lvalue) == spelling_key(file, part.lvalue))
        file.error(use.lvalue, "the body changes " + quote(file.code(use.lvalue)) +
                                   ", so the target " + quote(target.model.text) +
                                   " is not one fixed place");
  }
}

// A struct that holds the target must not be used whole.
void check_holders(const File &file, const Nest &nest, const Target &target) {
  Place place = place_of(target.lvalue);
  string key = spelling_key(file, target.lvalue);
  for (const Use &use : nest.uses)
    if (!use.is_hidden() && use.kind != Use::Address && use.lvalue->getType()->isRecordType() &&
        place.root && use.place.root == place.root && use.place.steps.size() < place.steps.size() &&
        StringRef(key).starts_with(spelling_key(file, use.lvalue)) &&
        !place.follows_pointer(use.place.steps.size()))
      file.error(use.lvalue, quote(file.code(use.lvalue)) + " holds the target " +
                                 quote(target.model.text) +
                                 "; name only the members that the body needs");
}

// How many values the subscripts of `other` can have where those of `own` are constant, if the two
// may meet at all.
std::optional<__int128> choices_to_meet(const File &file, const Nest &nest, const Place &own,
                                        const Place &other) {
  __int128 most = 0;
  for (auto [a, b] : llvm::zip(own.steps, other.steps)) {
    if (spelling_key(file, a.index) == spelling_key(file, b.index)) continue;
    Interval wanted = interval_of(file, nest, a.index), values = interval_of(file, nest, b.index);
    if (wanted.low != wanted.high || !values.holds(wanted)) return std::nullopt;
    most = std::max(most, values.high - values.low + 1);
  }
  return most;
}

// `e[k]` is not the target `e[0]`, even where k is 0.
void check_subscripts(const File &file, const Nest &nest, const Target &target) {
  const int few = 1 << 16;
  Place place = place_of(target.lvalue);
  size_t depth = place.steps.size() + (target.count ? 1 : 0);
  for (const Use &use : nest.uses) {
    if (!use.writes() || use.is_hidden() || !place.root || nest.target_of(use) ||
        use.place.steps.size() < depth || use.place.follows_pointer(depth) ||
        !may_overlap(file, use.place, place))
      continue;
    std::optional<__int128> choices = choices_to_meet(file, nest, place, use.place);
    if (choices.value_or(0) == 0) continue;
    string element = quote(file.code(use.lvalue));
    string rest = " be part of the target " + quote(target.model.text) +
                  "; name the whole array as the target, or a section of it";
    if (use.kind == Use::Update && *choices <= few && !use.setting.singled_out)
      file.error(use.lvalue, element + " may" + rest);
    else
      file.warning(use.lvalue, "the result is wrong should " + element + rest);
  }
}

// Whether one spelling key is the other, or leads on from it.
bool overlap(const string &a, const string &b) {
  auto leads_to = [](const string &part, const string &whole) {
    return StringRef(part).starts_with(whole + ".") || StringRef(part).starts_with(whole + "[");
  };
  return a == b || leads_to(a, b) || leads_to(b, a);
}

void check_named_once(const File &file, const Nest &nest, const Target &target) {
  const VarDecl *variable = named_variable(target.lvalue);
  if (variable && (nest.is_index(variable) || nest.find_private(variable)))
    file.error(target.lvalue, quote(variable) + " is also " +
                                  (nest.is_index(variable) ? "the index" : "private") +
                                  ", so it cannot be a target");
  for (const Target &earlier : nest.targets) {
    if (&earlier == &target) break;
    if (overlap(spelling_key(file, earlier.lvalue), spelling_key(file, target.lvalue)))
      file.error(target.lvalue, quote(target.model.text) + " overlaps the target " +
                                    quote(earlier.model.text) + "; name it once");
    // A kernel's own targets are compared when it starts.
    else if (Place a = place_of(earlier.lvalue), b = place_of(target.lvalue);
             nest.outer && a.steps.size() == b.steps.size() && may_overlap(file, a, b))
      file.error(target.lvalue, quote(target.model.text) + " may be the same element as " +
                                    quote(earlier.model.text) +
                                    "; reduce into two variables, and add those afterwards");
  }
}

} // namespace

void find_mentions(const File &file, const Nest &nest, Target &target) {
  string key = spelling_key(file, target.lvalue);
  walk(file, nest.body, [&](const Stmt *node) {
    const auto *lvalue = dyn_cast<Expr>(node);
    if (!lvalue || !lvalue->isLValue() || lvalue->IgnoreParens() != lvalue ||
        !file.ast.hasSameUnqualifiedType(lvalue->getType(), target.lvalue->getType()) ||
        spelling_key(file, lvalue) != key)
      return true;
    if (!leads_past_section(file, nest, target, lvalue) && !is_tested_for_null(file, nest, lvalue))
      target.mentions.push_back(lvalue);
    return false;
  });
}

void check_one_place(const File &file, const Nest &nest, const Target &target) {
  check_fixed(file, nest, target);
  check_holders(file, nest, target);
  check_subscripts(file, nest, target);
  check_named_once(file, nest, target);
  check_callees(file, nest, target);
}

} // namespace kpar
