// Gathers each loop's hints, in whichever spelling, into one set that the compilers accept.
#include "rules.h"

namespace kpar {

void Hints::adopt(const Stmt *loop) {
  size_t at = file.offset(loop);
  for (struct line *line : pragmas_before(file.unit.source, at)) {
    if (line->kind != LINE_HINT) continue;
    add_vendor_hint(&file.hints[at], line);
    line->dropped = true;
    loops[at] = loop;
  }
}

void Hints::adopt_vendors(const Stmt *code) {
  walk_text(file, code, [&](const Stmt *node) {
    if (is_loop(node)) adopt(node);
  });
}

void Hints::add(const Directive &directive) {
  const Stmt *loop = directive.statement();
  while (file.directive(loop) &&
         (is_hint(file.directive(loop)->kind()) || is_parallel(file.directive(loop)->kind())))
    loop = file.directive(loop)->statement();
  if (!is_loop(loop)) return file.error(directive, directive.name() + " must stand before a loop");
  const Expr *amount = directive.value(CLAUSE_AMOUNT);
  long count = amount ? constant_integer(file, amount).value_or(0) : 0;
  if (amount && count < 1)
    return file.error(amount, directive.name() + " takes a constant of at least 1");
  adopt(loop);
  loops[file.offset(loop)] = loop;
  struct hints &hints = file.hints[file.offset(loop)];
  directive_kind kind = directive.kind();
  if (kind == DIRECTIVE_UNROLL) hints.unroll = true, hints.unroll_count = count;
  hints.independent |= kind == DIRECTIVE_IVDEP || kind == DIRECTIVE_SIMD;
  hints.vectorize |= kind == DIRECTIVE_VECTORIZE || kind == DIRECTIVE_SIMD;
}

// OpenMP takes few forms of loop, converts the bound to the index's type, and reads it once.
static bool suits_openmp(const File &file, const ForStmt *counted, const Header *header) {
  if (!header || header->model.outlives || header->model.may_overrun ||
      header->model.relation == UNEQUAL || header->model.deduced_type ||
      !file.ast.hasSameUnqualifiedType(header->compared_as, header->index->getType()) ||
      !is_pure(file, header->bound) || isa<ParenExpr>(counted->getCond()) ||
      !isa<UnaryOperator, CompoundAssignOperator>(counted->getInc()) ||
      has_crossing_jump(file, counted->getBody()) ||
      contains(file, counted->getBody(),
               [&](const Stmt *node) { return file.directive(node) || is_loop(node); }))
    return false;

  return llvm::none_of(uses_in(file, counted->getBody()), [&](const Use &use) {
    const VarDecl *storage = use.place.storage();
    // A scalar from outside would need a clause.
    return use.kind != Use::Read && storage &&
           (storage == header->index ||
            (!file.within(storage, file.range(counted)) && !storage->getType()->isArrayType()));
  });
}

void Hints::add_sites(const std::deque<Nest> &nests) {
  for (const Nest &nest : nests)
    for (const Header &header : nest.headers) loops.erase(file.offset(header.statement));
  for (auto [at, loop] : loops) {
    const auto *counted = dyn_cast<ForStmt>(loop);
    auto is_active = [](const struct line *line) { return !line->dropped; };
    // GCC refuses a hint on a loop without a condition, or beside another pragma.
    if ((counted && !counted->getCond()) ||
        llvm::any_of(pragmas_before(file.unit.source, at), is_active))
      continue;
    struct site &site = file.add_site(SITE_HINTS, file.range(loop));
    site.hints = file.hints[at];
    site.hints.unroll_count = std::min(site.hints.unroll_count, 1024L);
    std::optional<Header> read = counted ? read_header(file, counted, false) : std::nullopt;
    const Header *header = read ? &*read : nullptr;
    if (site.hints.independent)
      site.hints.independent = suits_lanes(file, header ? counted->getBody() : loop, header,
                                           [](const Use &) { return false; });
    site.hints.vectorize &= file.unit.clang_host || suits_openmp(file, counted, header);
  }
}

} // namespace kpar
