// Gathers the targets of a nest, its own and those of the loops round it, and decides where a GPU
// holds their partial results.
#include "targets.h"

#include "rules.h"

namespace kpar {
namespace {

const size_t most_register_bytes = 256;      // of a struct
const size_t most_register_array_bytes = 64; // a run-time subscript sends an array to local memory

enum holding choose_holding(const File &file, const Nest &nest, const Target &target) {
  size_t bytes = target.model.elements * file.size_of(target.element);
  if (nest.is_scan() || has_location(target.model.op) ||
      (bytes && bytes <= (target.model.is_array ? most_register_array_bytes : most_register_bytes)))
    return HELD_IN_REGISTERS;
  bool atomic_type = target.element->isRealType() && file.size_of(target.element) <= 8;
  return atomic_type && !target.passed_by_address ? HELD_BY_ATOMICS : HELD_IN_COPIES;
}

// An inner loop adds to the partial results of the loops round it, whether it names them or not.
void inherit(File &file, Nest &nest, const Nest &outer, const Target &theirs) {
  vector<const Expr *> mentions;
  llvm::copy_if(theirs.mentions, std::back_inserter(mentions),
                [&](const Expr *m) { return file.within(m, nest.range); });
  bool only_reads = outer.is_scan() && llvm::any_of(outer.uses, [&](const Use &use) {
                      return use.setting.in_final && file.within(use.lvalue, nest.range);
                    });
  if (mentions.empty() || only_reads) return;
  bool ordered = outer.is_scan() || has_location(theirs.model.op), named = false;
  auto take_over = [&](Target &own) {
    if (own.continues) return; // from a nearer loop
    own.model.inherited = !ordered;
    if (ordered || !theirs.model.order_matters) return;
    own.continues = &theirs;
    own.model.inherited = false;
    own.model.order_matters = true;
  };
  for (Target &own : nest.targets) {
    if (own.mentions.empty() || !theirs.holds(place_of(own.mentions[0]))) continue;
    named = true;
    take_over(own);
    if (nest.is_scan())
      file.error(own.lvalue, quote(own.model.text) +
                                 " is a partial result of the enclosing loop; scan a "
                                 "variable of its own, and add that afterwards");
  }
  if (named) return;
  nest.serial |= ordered || nest.is_scan();
  Target &own = nest.targets.emplace_back(theirs);
  own.mentions = mentions;
  own.continues = nullptr;
  take_over(own);
  own.model.inherited |= ordered;
  own.model.name = keep("kpar_r" + to_string(++file.last_id));
}

bool read_clause(File &file, Nest &nest, const struct clause &clause) {
  size_t first = nest.targets.size();
  bool fine = true;
  EACH(item, clause.items) {
    Target &target = nest.targets.emplace_back();
    fine &= read_target(file, nest.directive, clause, *item, target);
    find_mentions(file, nest, target);
  }
  for (size_t i = first; fine && i < nest.targets.size(); i++) {
    Target &target = nest.targets[i];
    check_one_place(file, nest, target);
    if (nest.is_scan() && !target.model.elements)
      file.error(target.lvalue,
                 "the accumulator " + quote(target.model.text) + " must have a constant size");
    if (target.model.is_location) continue;
    check_updates(file, nest, target, has_location(clause.op) ? &nest.targets[i + 1] : nullptr);
    target.model.holding = choose_holding(file, nest, target);
    nest.serial |= nest.outer && target.model.holding == HELD_IN_COPIES;
  }
  return fine;
}

} // namespace

bool read_targets(File &file, Nest &nest) {
  bool all_fine = true;
  nest.in_order = nest.outer && nest.outer->in_order;
  for (const struct clause *clause : nest.directive.all(CLAUSE_REDUCE))
    all_fine &= read_clause(file, nest, *clause);
  nest.serial |= nest.outer && nest.in_order;
  for (Target &target : nest.targets) {
    // An inner loop has nothing to join into a target that it never names.
    target.model.inherited = nest.outer && target.mentions.empty();
    target.model.order_matters &= !nest.in_order;
  }
  for (const Nest *outer = nest.outer; outer; outer = outer->outer)
    for (const Target &theirs : outer->targets)
      if (!theirs.model.inherited) inherit(file, nest, *outer, theirs);
  return all_fine;
}

} // namespace kpar
