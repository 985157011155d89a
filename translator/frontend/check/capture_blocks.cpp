// The two statements of OpenMP's and OpenACC's `atomic capture`, as one. The analyses then see one
// atomic update of x and one plain store to v, as they do for `v = x++`.
#include "capture_blocks.h"

#include "../syntax/updates.h"

namespace kpar {
namespace {

bool spells(const File &file, const Stmt *code, const Expr *lvalue) {
  string key = spelling_key(file, lvalue);
  return contains(file, code, [&](const Stmt *node) {
    const auto *part = dyn_cast<Expr>(node);
    return part && part->isLValue() && spelling_key(file, part) == key;
  });
}

// Whether the statement is `v = x` for the object of this update.
BinaryOperator *as_capture(const File &file, Stmt *statement, const Update &update) {
  auto *assignment = dyn_cast<BinaryOperator>(statement);
  if (!assignment || assignment->getOpcode() != BO_Assign) return nullptr;
  const Expr *read = bare(assignment->getRHS());
  bool same = read->isLValue() && spelling_key(file, read) == spelling_key(file, update.object);
  // x is then evaluated once instead of twice.
  bool calls = contains(file, read, [](const Stmt *node) { return isa<CallExpr>(node); });
  return same && !calls && !read->HasSideEffects(file.ast, false) ? assignment : nullptr;
}

// Puts the update where the assignment loads x, under its conversions.
void replace_load(BinaryOperator *capture, Expr *update) {
  ImplicitCastExpr *outer = nullptr;
  for (auto *cast = dyn_cast<ImplicitCastExpr>(capture->getRHS());
       cast && cast->getCastKind() != CK_LValueToRValue;
       cast = dyn_cast<ImplicitCastExpr>(cast->getSubExpr()))
    outer = cast;
  if (outer)
    outer->setSubExpr(update);
  else
    capture->setRHS(update);
}

} // namespace

void fold_capture_block(const File &file, Directive &directive) {
  auto *carrier = const_cast<IfStmt *>(directive.carrier);
  auto *block = dyn_cast<CompoundStmt>(carrier->getElse());
  if (!block || block->size() != 2) return;
  for (Captured when : {Captured::Before, Captured::After}) {
    bool before = when == Captured::Before;
    auto *change = dyn_cast<Expr>(before ? block->body_back() : block->body_front());
    std::optional<Update> update =
        change ? match_update(file, change->IgnoreParens()) : std::nullopt;
    BinaryOperator *capture =
        update ? as_capture(file, before ? block->body_front() : block->body_back(), *update)
               : nullptr;
    // The update would have to see the new v.
    if (!capture || (before && spells(file, change, capture->getLHS()))) continue;
    replace_load(capture, change);
    carrier->setElse(CompoundStmt::Create(file.ast, {capture}, FPOptionsOverride(),
                                          block->getLBracLoc(), block->getRBracLoc()));
    directive.captured = when;
    return;
  }
}

} // namespace kpar
