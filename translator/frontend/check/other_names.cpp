// Each iteration has its own private variables and partial results. A pointer that was set before
// the loop still leads to the original, which is refused where the pointer's value can be seen.
#include "intervals.h"
#include "rules.h"

namespace kpar {

namespace {

class NameChecker {
public:
  NameChecker(const File &file, const Nest &nest) : file(file), nest(nest) {}

  // `count` is null unless it is a section.
  void check(const Expr *named, const Expr *first, const Expr *count, const string &what) const {
    Place spelled = place_of(named), own = resolved(spelled, count);
    for (const Use &use : nest.uses) {
      if (!own.root || use.is_hidden() || use.place.root == spelled.root) continue;
      Place other = resolved(use.place, false);
      size_t depth = own.steps.size();
      if (!begins_with(other, own) || (count && other.steps.size() == depth) ||
          other.follows_pointer(count ? depth + 1 : depth))
        continue;
      std::optional<bool> inside =
          count ? is_in_section(file, nest, other.steps[depth].index, first, count) : true;
      string remedy = " under another name; name it as the directive does";
      if (inside == true)
        file.error(use.lvalue, quote(file.code(use.lvalue)) + " is " + what + remedy,
                   {{named, "it is named here"}});
      else if (!inside && use.writes())
        file.warning(use.lvalue, "the result is wrong if " + quote(file.code(use.lvalue)) + " is " +
                                     what + remedy);
    }
  }

private:
  const File &file;
  const Nest &nest;

  bool begins_with(const Place &place, const Place &start) const {
    auto same = [&](const Place::Step &a, const Place::Step &b) {
      return a.field == b.field && spelling_key(file, a.index) == spelling_key(file, b.index);
    };
    return place.root == start.root && place.steps.size() >= start.steps.size() &&
           std::equal(start.steps.begin(), start.steps.end(), place.steps.begin(), same);
  }

  // Whether the way leads to the same place wherever it is taken.
  bool is_fixed(const Place &place, bool follows_root) const {
    auto is_constant = [&](const Place::Step &step) {
      return !step.index || constant_integer(file, step.index);
    };
    return place.root && !place.follows_pointer(1) && llvm::all_of(place.steps, is_constant) &&
           (!follows_root ||
            (place.root->hasLocalStorage() && keeps_its_value(file, nest.function, place.root)));
  }

  // The same place, with the pointer that it starts at replaced by its value. `is_section` says
  // that one more subscript is understood.
  Place resolved(const Place &place, bool is_section) const {
    bool subscripts = place.steps.empty() ? is_section : place.steps[0].through_pointer;
    const Expr *value = place.root && subscripts && !file.within(place.root, nest.range) &&
                                place.root->getType()->isPointerType()
                            ? lasting_value(file, nest.function, place.root)
                            : nullptr;
    QualType row = value ? row_type(file.ast, bare(value)->getType()) : QualType();
    if (row.isNull() ||
        !file.ast.hasSameUnqualifiedType(row, place.root->getType()->getPointeeType()))
      return place;
    const auto *address = dyn_cast<UnaryOperator>(bare(value));
    if (address && address->getOpcode() != UO_AddrOf) address = nullptr;
    Place from = place_of(address ? address->getSubExpr() : bare(value));
    bool copies = !address && bare(value)->getType()->isPointerType();
    bool at_start = !place.steps.empty() && spelling_key(file, place.steps[0].index) == "0";
    if (!is_fixed(from, copies || from.follows_pointer(0)) || (copies && !from.steps.empty()) ||
        (address && !at_start) || (from.root && file.offset(from.root) >= file.offset(place.root)))
      return place;
    size_t joint = from.steps.size();
    llvm::append_range(from.steps, llvm::drop_begin(place.steps, address ? 1 : 0));
    if (!address && joint < from.steps.size()) from.steps[joint].through_pointer = copies;
    return resolved(from, is_section);
  }
};

} // namespace

void check_other_names(const File &file, const Nest &nest) {
  NameChecker checker(file, nest);
  for (const Target &target : nest.targets)
    checker.check(target.lvalue, target.first, target.count,
                  "part of the target " + quote(target.model.text));
  for (const Private &own : nest.privates)
    if (own.named)
      checker.check(bare(own.named), own.first, own.count,
                    "part of the private " + quote(own.variable));
}

} // namespace kpar
