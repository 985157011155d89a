// Jumps that enter or leave a statement.
#include "rules.h"

namespace kpar {
namespace {

struct Enclosure {
  bool loop = false, choice = false;
};

// Jumps in the region that land outside it, and cases whose switch is outside it.
void find_crossings(const File &file, const Stmt *statement, struct range region, Enclosure within,
                    Statements &found) {
  const auto *jump = dyn_cast<GotoStmt>(statement);
  if (isa<ReturnStmt, IndirectGotoStmt>(statement) ||
      (isa<ContinueStmt>(statement) && !within.loop) ||
      (isa<BreakStmt>(statement) && !within.loop && !within.choice) ||
      (isa<SwitchCase>(statement) && !within.choice) ||
      (jump && !file.within(jump->getLabel(), region)))
    found.push_back(statement);
  within.loop |= is_loop(statement);
  within.choice |= isa<SwitchStmt>(statement);
  // Also dead code, which the host compiler still sees.
  for (const Stmt *child : statement->children())
    if (child) find_crossings(file, child, region, within, found);
}

Statements crossings(const File &file, const Stmt *region) {
  Statements found;
  find_crossings(file, region, file.range(region), {}, found);
  return found;
}

bool has_any_label(const File &file, const Stmt *region) {
  return contains(file, region, [](const Stmt *node) { return isa<LabelStmt>(node); });
}

} // namespace

void check_jumps_in(File &file, const FunctionDecl *function, const Stmt *region,
                    const string &what) {
  for (const Stmt *crossing : crossings(file, region))
    if (isa<SwitchCase>(crossing))
      file.error(crossing, "this label lets a switch jump into " + what +
                               "; put the whole switch inside or outside");
  if (!has_any_label(file, region)) return;
  struct range range = file.range(region);
  walk_text(file, function->getBody(), [&](const Stmt *node) {
    const auto *jump = dyn_cast<GotoStmt>(node);
    if (jump && !file.within(jump, range) && file.within(jump->getLabel(), range))
      file.error(jump, "'goto' jumps into " + what + "; move the label before the directive",
                 {{jump->getLabel(), "the label is here"}});
  });
}

void check_jumps_out(const File &file, const Stmt *region, bool may_continue, const string &what) {
  for (const Stmt *jump : crossings(file, region)) {
    if (isa<SwitchCase>(jump) || (may_continue && isa<ContinueStmt>(jump))) continue;
    const char *name = isa<BreakStmt>(jump)      ? "break"
                       : isa<ContinueStmt>(jump) ? "continue"
                       : isa<ReturnStmt>(jump)   ? "return"
                                                 : "goto";
    file.error(jump, quote(name) + " would leave " + what +
                         (may_continue ? ", whose iterations have no order; use 'continue', and "
                                         "record what was found with a reduction"
                                       : "; put the rest under an 'if' instead"));
  }
}

bool has_crossing_jump(const File &file, const Stmt *statement) {
  return !crossings(file, statement).empty() || has_any_label(file, statement);
}

} // namespace kpar
