// A target is one fixed place, which the loop reaches under one name.
#include "targets.h"

namespace kpar {

namespace {

// Whether it is a member of one of a function's own variables.
bool is_own(const MemberExpr *member) {
  const VarDecl *storage = place_of(member).storage();
  return storage && storage->hasLocalStorage();
}

// A called function would see the real variable, not the partial result.
void check_callees(const File &file, const Nest &nest, const Target &target) {
  Place place = place_of(target.lvalue);
  if (!place.root) return;
  const FieldDecl *field = nullptr;
  for (const Place::Step &step : place.steps) field = step.field ? step.field : field;
  bool handed_over =
      place.root->hasGlobalStorage() || llvm::any_of(nest.uses, [&](const Use &use) {
        return use.place.root == place.root && !target.holds(use.place) &&
               (use.kind == Use::Address || use.lvalue->getType()->isPointerType()) &&
               use.place.steps.size() < place.steps.size() &&
               receiver_of(file, nest.function, use.by).expression;
      });
  bool whole = place.steps.empty() || place.steps.back().field;
  if (!handed_over) return;
  string key = spelling_key(file, target.lvalue);
  for (const FunctionDecl *function : nest.callees->functions())
    walk(file, function->getBody(), [&](const Stmt *node) {
      const auto *member = dyn_cast<MemberExpr>(node);
      const auto *lvalue = dyn_cast<Expr>(node);
      bool names_it = field && whole
                          ? member && member->getMemberDecl() == field && !is_own(member)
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
    else if (nest.outer &&
             may_be_same_place(file, place_of(earlier.lvalue), place_of(target.lvalue)))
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
    target.mentions.push_back(lvalue);
    return false;
  });
}

void check_one_place(const File &file, const Nest &nest, const Target &target) {
  check_fixed(file, nest, target);
  check_holders(file, nest, target);
  check_named_once(file, nest, target);
  check_callees(file, nest, target);
}

} // namespace kpar
