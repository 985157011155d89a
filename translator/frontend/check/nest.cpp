// Questions about a checked nest.
#include "nest.h"

namespace kpar {

bool Target::holds(const Place &place) const {
  auto is_mention = [&](const Expr *lvalue) {
    return lvalue && llvm::is_contained(mentions, lvalue);
  };
  size_t after = is_mention(place.start) ? 0 : place.steps.size() + 1;
  for (size_t i = 0; i < place.steps.size(); i++)
    if (is_mention(place.steps[i].lvalue)) after = i + 1;
  if (after > place.steps.size()) return false;
  if (count && after < place.steps.size()) after++;
  return !place.follows_pointer(after);
}

vector<const Expr *> Target::pointers_to(const Expr *mention) const {
  vector<const Expr *> pointers;
  Place place = place_of(mention);
  for (size_t i = 0; i < place.steps.size(); i++)
    if (place.steps[i].through_pointer) pointers.push_back(place.after(i));
  if (count && mention->getType()->isPointerType()) pointers.push_back(mention);
  return pointers;
}

vector<Private> named_privates(const Directive &directive) {
  vector<Private> privates;
  for (const struct item *item : directive.items(CLAUSE_PRIVATE)) {
    const Expr *base = directive.expression(item->base);
    Private &own = privates.emplace_back(Private{named_variable(base), base});
    if (!own.variable || !item->section || own.variable->getType()->isArrayType()) continue;
    own.first = directive.expression(item->first);
    own.count = directive.expression(item->count);
    own.item = *item;
  }
  return privates;
}

bool Nest::is_index(const VarDecl *variable) const {
  return llvm::any_of(headers, [&](const Header &header) { return header.index == variable; });
}

const Private *Nest::find_private(const VarDecl *variable) const {
  auto found =
      llvm::find_if(privates, [&](const Private &own) { return own.variable == variable; });
  return found == privates.end() ? nullptr : &*found;
}

bool Nest::owns(const File &file, const VarDecl *variable) const {
  return (variable->hasLocalStorage() && file.within(variable, range)) || is_index(variable) ||
         find_private(variable);
}

const Target *Nest::target_of(const Use &use) const {
  for (const Target &target : targets)
    if (target.holds(use.place)) return &target;
  return nullptr;
}

bool Nest::is_subscripted(const Use &use) const {
  size_t depth = use.place.steps.size();
  return use.kind == Use::Read && llvm::any_of(uses, [&](const Use &other) {
           return other.place.steps.size() > depth && other.place.after(depth) == use.lvalue;
         });
}

void Nest::each(llvm::function_ref<void(const Nest &)> visit) const {
  visit(*this);
  for (const Nest *nest : inner) nest->each(visit);
}

} // namespace kpar
