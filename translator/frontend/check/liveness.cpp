// Searches a function's control flow for a read that no write precedes.
//
// A variable counts as dead only if every evaluated mention of it is accounted for. One that the
// graph lacks, as in the size of a type or in an OpenMP clause, is a read at the nearest element.
#include "rules.h"

namespace kpar {

static bool returns_twice(const Stmt *node) {
  const auto *call = dyn_cast<CallExpr>(node);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && (callee->hasAttr<ReturnsTwiceAttr>() || callee->getName().ends_with("setjmp") ||
                    callee->getName() == "getcontext");
}

Liveness::Liveness(File &file, const FunctionDecl *function) : file(file), function(function) {
  CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  options.AddImplicitDtors = true; // for the cleanup attribute
  graph = CFG::buildCFG(function, function->getBody(), &file.ast, options);
  if (!graph) return;
  for (const CFGBlock *block : *graph) {
    if (const Stmt *end = block->getTerminatorStmt()) blocks[end] = block;
    for (auto [number, element] : llvm::enumerate(*block)) {
      std::optional<CFGStmt> node = element.getAs<CFGStmt>();
      if (node) elements.insert(node->getStmt());
      if (node && returns_twice(node->getStmt())) landings.emplace_back(block, number);
    }
  }
  add(uses_in_body(file, function));
  walk_text(file, function->getBody(), [&](const Stmt *node) {
    if (const Directive *directive = file.directive(node)) {
      for (const Expr *value : directive->expressions) add(uses_in(file, value));
      // Naming a variable in `private` does not read it.
      for (const Private &own : named_privates(*directive)) kinds[bare(own.named)] = Use::Write;
    }
    const auto *name = dyn_cast<DeclRefExpr>(node);
    if (!variable_at(node) || name->isNonOdrUse()) return;
    kinds.try_emplace(name, Use::Read);
    if (!elements.count(name)) unplaced.insert({variable_at(name), name});
  });
}

void Liveness::add(ArrayRef<Use> uses) {
  for (const Use &use : uses) {
    if (!use.place.storage()) continue;
    bool is_output = use.kind == Use::Address && is_overwritten(file, function, use.by) &&
                     !is_kept(file, function, use.by);
    kinds[use.place.start] = is_output ? Use::Write : use.kind;
    if (is_output)
      outputs.insert({receiver_of(file, function, use.by).expression, use.place.root});
    else if (use.kind == Use::Address)
      escapes.insert({use.place.root, use.lvalue});
  }
}

// Whether the statement gives the variable a new value, or a new life.
static bool sets(const Stmt *statement, const VarDecl *variable) {
  if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    return variable->hasLocalStorage() && llvm::is_contained(declarations->decls(), variable);
  const auto *assignment = dyn_cast<BinaryOperator>(statement);
  return assignment && assignment->getOpcode() == BO_Assign &&
         named_variable(assignment->getLHS()) == variable;
}

// A read after such a loop is that loop's own error.
static bool hides(const Directive &directive, const VarDecl *variable) {
  return llvm::any_of(named_privates(directive),
                      [&](const Private &own) { return own.variable == variable && !own.count; });
}

static bool is_in_copy(const File &file, ArrayRef<struct range> copies, const Stmt *node) {
  return llvm::any_of(copies, [&](struct range range) { return file.within(node, range); });
}

// The smallest that holds the offset; without one, the first that follows it.
const Stmt *Liveness::element_at(size_t offset) const {
  const Stmt *best = nullptr;
  auto rank = [&](const Stmt *element) {
    struct range range = file.range(element->getSourceRange());
    size_t distance = range.end <= offset ? SIZE_MAX : std::max(range.begin, offset) - offset;
    return std::tuple(distance, range.end - range.begin, element->getStmtClass());
  };
  for (const Stmt *element : elements)
    if (!best || rank(element) < rank(best)) best = element;
  return best;
}

const Liveness::Hidden &Liveness::hidden_uses(const VarDecl *variable) const {
  auto [entry, is_new] = hidden.try_emplace(variable);
  Hidden &uses = entry->second;
  if (!is_new) return uses;
  struct range body = file.range(function->getBody());
  vector<size_t> reads = reads_by_clauses(file, body, variable);
  for (auto [it, end] = unplaced.equal_range(variable); it != end; ++it)
    reads.push_back(file.offset(it->second));
  for (size_t offset : reads) uses.reads[element_at(offset)] = offset;
  for (const struct line &line : lines_of(file, body))
    if (is_active_openmp(file, line) && is_hidden_by_clause(file, line, variable))
      contains(file, function->getBody(), [&](const Stmt *node) {
        if (file.offset(node) != line.next_code) return false;
        uses.copies.push_back(file.range(node));
        return true;
      });
  return uses;
}

struct Liveness::Search {
  const VarDecl *variable;
  bool count_addresses;
  const Hidden &hidden;
  llvm::SetVector<const CFGBlock *> reached = {};
};

// Looks at a block from one element on, and adds the blocks that the value may reach from there.
Liveness::Read Liveness::scan(Search &search, const CFGBlock *block, size_t first) const {
  const VarDecl *variable = search.variable;
  for (const CFGElement &element : llvm::drop_begin(*block, first)) {
    if (auto cleanup = element.getAs<CFGCleanupFunction>();
        cleanup && cleanup->getVarDecl() == variable)
      return file.offset(variable);
    std::optional<CFGStmt> statement = element.getAs<CFGStmt>();
    if (!statement) continue;
    const Stmt *node = statement->getStmt();
    if (auto read = search.hidden.reads.find(node); read != search.hidden.reads.end())
      return read->second;
    if (variable_at(node) == variable && kinds.count(node) && kinds.lookup(node) != Use::Write) {
      if (kinds.lookup(node) == Use::Address && !search.count_addresses) return std::nullopt;
      if (!is_in_copy(file, search.hidden.copies, node)) return file.offset(node);
    }
    if ((sets(node, variable) || outputs.count({node, variable})) &&
        !is_in_copy(file, search.hidden.copies, node))
      return std::nullopt;
  }
  const Directive *directive = file.directive(block->getTerminatorStmt());
  if (directive && hides(*directive, variable)) return std::nullopt;
  // A carrier's empty branch is never taken.
  for (const CFGBlock *next : llvm::drop_begin(block->succs(), directive ? 1 : 0))
    if (next) search.reached.insert(next);
  return std::nullopt;
}

Liveness::Read Liveness::first_read(const CFGBlock *start, size_t first, const CFGBlock *stop,
                                    const VarDecl *variable, bool count_addresses) const {
  if (!start || start == stop) return std::nullopt;
  Search search = {variable, count_addresses, hidden_uses(variable)};
  // Without this memory, each of a function's loops would search all the code after it.
  llvm::DenseSet<const CFGBlock *> unused,
      &dead = stop ? unused : dead_from[{variable, count_addresses}];
  if (Read read = scan(search, start, first)) return read;
  for (size_t i = 0; i < search.reached.size(); i++)
    if (const CFGBlock *block = search.reached[i]; block != stop && !dead.count(block))
      if (Read read = scan(search, block, 0)) return read;
  dead.insert(search.reached.begin(), search.reached.end());
  return std::nullopt;
}

const CFGBlock *Liveness::successor(const Header &header, unsigned number) const {
  const CFGBlock *test = blocks.lookup(header.statement);
  return test ? test->succ_begin()[number].getReachableBlock() : nullptr;
}

Liveness::Read Liveness::read_in_body(const Nest &nest, const VarDecl *variable) const {
  const Header &innermost = nest.headers.back();
  if (!graph) return file.offset(variable);
  return first_read(successor(innermost, 0), 0, blocks.lookup(innermost.statement), variable, true);
}

// Any call may come back to a setjmp.
Liveness::Read Liveness::read_after(const Nest &nest, const VarDecl *variable,
                                    bool count_addresses) const {
  if (nest.headers.empty()) return std::nullopt;
  Read read = first_read(successor(nest.headers[0], 1), 0, nullptr, variable, count_addresses);
  for (auto [block, number] : landings)
    if (!read && count_addresses) read = first_read(block, number, nullptr, variable, true);
  return read;
}

// Without running the nest again.
llvm::SetVector<const CFGBlock *> Liveness::reachable(llvm::SetVector<const CFGBlock *> from,
                                                      const Nest &nest) const {
  for (size_t i = 0; i < from.size(); i++)
    if (from[i]->getTerminatorStmt() != nest.directive.carrier)
      for (const CFGBlock *next : from[i]->succs())
        if (next) from.insert(next);
  return from;
}

static const Stmt *first_among(const CFGBlock *block, ArrayRef<const Stmt *> wanted) {
  for (const CFGElement &element : *block)
    if (auto node = element.getAs<CFGStmt>(); node && llvm::is_contained(wanted, node->getStmt()))
      return node->getStmt();
  return nullptr;
}

const Expr *Liveness::unwritten_read(const Nest &nest, ArrayRef<const Stmt *> reads,
                                     ArrayRef<const Stmt *> writes) const {
  llvm::SetVector<const CFGBlock *> after, written;
  if (const CFGBlock *exit = nest.headers.empty() ? nullptr : successor(nest.headers[0], 1))
    after.insert(exit);
  after = reachable(after, nest);
  for (const CFGBlock *block : after)
    if (first_among(block, writes) && block->getTerminatorStmt() != nest.directive.carrier)
      for (const CFGBlock *next : block->succs())
        if (next) written.insert(next);
  written = reachable(written, nest);
  vector<const Stmt *> both = reads;
  llvm::append_range(both, writes);
  for (const CFGBlock *block : after)
    if (const Stmt *first = written.count(block) ? nullptr : first_among(block, both);
        llvm::is_contained(reads, first))
      return cast<Expr>(first);
  return nullptr;
}

Liveness::Read Liveness::read_on_entry(const VarDecl *variable) const {
  return graph ? first_read(&graph->getEntry(), 0, nullptr, variable, true) : std::nullopt;
}

const Expr *Liveness::escape(const VarDecl *variable, struct range except) const {
  for (auto [it, end] = escapes.equal_range(variable); it != end; ++it)
    if (!file.within(it->second, except)) return it->second;
  return nullptr;
}

} // namespace kpar
