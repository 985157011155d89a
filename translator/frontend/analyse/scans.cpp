// A scan's body runs more than once, so all that it changes must be in `final`, and stay there.
#include "scans.h"

namespace kpar {
namespace {

struct Event {
  const Stmt *node;
  Effect effect;
  Use::Setting setting;
  const Stmt *outermost_loop;
};

void collect(const File &file, const Reach &reach, const Stmt *node, Event at,
             vector<Event> &events) {
  at.node = node;
  if (const Directive *directive = file.directive(node)) at.setting.enter(*directive);
  if (!at.outermost_loop && is_loop(node)) at.outermost_loop = node;
  for (const Stmt *child : live_children(file, node)) collect(file, reach, child, at, events);
  for (Effect effect : reach.effects(node)) {
    at.effect = {effect.kind, Cells::find(effect.cell)};
    events.push_back(at);
  }
}

bool is_side_effect(const File &file, const Nest &scan, const Event &event) {
  if (event.effect.kind != Effect::Write) return event.effect.kind == Effect::Output;
  bool own_by_name = llvm::any_of(scan.uses, [&](const Use &use) {
    const VarDecl *storage = use.place.storage();
    return (use.by == event.node && (scan.target_of(use) || (storage && scan.owns(file, storage))));
  });
  const Cell *cell = event.effect.cell;
  auto is_targets = [&](const VarDecl *owner) {
    return llvm::any_of(scan.targets, [&](const Target &target) {
      return place_of(target.lvalue).storage() == owner;
    });
  };
  return !own_by_name && (cell->outside || llvm::any_of(cell->owners, [&](const VarDecl *owner) {
                            return !scan.owns(file, owner) && !is_targets(owner);
                          }));
}

// Whether a final statement stores where the accumulator points, as a compaction does.
bool scatters(const File &file, const Nest &scan, const Event &write) {
  const auto *store = dyn_cast<BinaryOperator>(write.node);
  return store && contains(file, store->getLHS(), [&](const Stmt *node) {
           return llvm::any_of(scan.targets, [&](const Target &target) {
             return llvm::is_contained(target.mentions, node);
           });
         });
}

// Two elements of one array are only known to meet if their subscripts are spelled alike, but for
// the `ignored` last ones.
bool are_spelled_apart(const File &file, const Nest &scan, const Event &a, const Event &b,
                       size_t ignored) {
  auto place = [&](const Event &event) {
    auto use =
        llvm::find_if(scan.uses, [&](const Use &candidate) { return candidate.by == event.node; });
    return use == scan.uses.end() ? Place() : use->place;
  };
  Place left = place(a), right = place(b);
  if (!left.root || left.root != right.root || scan.owns(file, left.root)) return false;
  for (size_t i = 0; i + ignored < std::min(left.steps.size(), right.steps.size()); i++)
    if (spelling_key(file, left.steps[i].index) != spelling_key(file, right.steps[i].index))
      return true;
  return false;
}

void check_reads_of(const File &file, const Nest &scan, const Event &write,
                    ArrayRef<Event> events) {
  bool later = false;
  for (const Event &read : events) {
    later |= &read == &write;
    if (read.setting.in_final || read.effect.kind != Effect::Read ||
        !Cells::overlap(read.effect.cell, write.effect.cell))
      continue;
    bool follows = later || (read.outermost_loop && read.outermost_loop == write.outermost_loop);
    if (follows && !are_spelled_apart(file, scan, write, read, 0))
      return file.error(
          read.node,
          "this may read what 'final' wrote, which the other runs of the body do not see; "
          "read it into a local variable before the final statement",
          {{write.node, "written here"}});
    if (write.effect.cell->outside && scatters(file, scan, write) &&
        !are_spelled_apart(file, scan, write, read, 1))
      return file.error(write.node,
                        "this may overwrite an element that another iteration has yet to read; "
                        "write to a second array",
                        {{read.node, "read here"}});
  }
}

} // namespace

void check_scan(const File &file, const Nest &scan, const Reach &reach) {
  vector<Event> events;
  collect(file, reach, scan.body, {}, events);
  for (const Event &event : events) {
    if (event.setting.in_final && event.effect.kind == Effect::Write)
      check_reads_of(file, scan, event, events);
    if (event.setting.in_final || !is_side_effect(file, scan, event)) continue;
    const auto *call = dyn_cast<CallExpr>(event.node);
    bool unseen = call && classify(file, call).is_unknown();
    file.error(
        event.node,
        "the body of a scan may run more than once, so this side effect needs '#pragma kpar final' "
        "before its statement" +
            string(unseen ? "; if the function has none, declare it __attribute__((pure))" : ""),
        {{scan.directive, "in this scan"}});
  }
}

} // namespace kpar
