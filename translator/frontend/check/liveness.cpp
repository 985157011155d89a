// Searches a function's control flow for a read that no write precedes.
#include "liveness.h"

namespace kpar {

Liveness::Liveness(File &file, const FunctionDecl *function) : file(file), function(function) {
  CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  graph = CFG::buildCFG(function, function->getBody(), &file.ast, options);
  if (!graph) return;
  for (const CFGBlock *block : *graph)
    if (const Stmt *end = block->getTerminatorStmt()) blocks[end] = block;
  add(uses_in_body(file, function));
  walk(file, function->getBody(), [&](const Stmt *node) {
    const Directive *directive = file.directive(node);
    if (!directive) return true;
    for (const Expr *value : directive->expressions) add(uses_in(file, value));
    // Naming a variable in `private` does not read it.
    for (const Private &own : named_privates(*directive)) kinds.erase(bare(own.named));
    return true;
  });
}

void Liveness::add(ArrayRef<Use> uses) {
  for (const Use &use : uses) {
    if (!use.place.storage()) continue;
    bool is_output = use.kind == Use::Address && is_overwritten(file, function, use.by);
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

const Expr *Liveness::first_read(const CFGBlock *start, const CFGBlock *stop,
                                 const VarDecl *variable, bool count_addresses) const {
  llvm::SetVector<const CFGBlock *> reached;
  // Without this memory, each of a function's loops would search all the code after it.
  llvm::DenseSet<const CFGBlock *> unused,
      &dead = stop ? unused : dead_from[{variable, count_addresses}];
  if (start) reached.insert(start);
  for (size_t i = 0; i < reached.size(); i++) {
    const CFGBlock *block = reached[i];
    bool overwritten = block == stop || dead.count(block);
    for (auto it = block->begin(); it != block->end() && !overwritten; ++it) {
      std::optional<CFGStmt> element = it->getAs<CFGStmt>();
      if (!element) continue;
      const auto *name = dyn_cast<DeclRefExpr>(element->getStmt());
      auto kind = name && named_variable(name) == variable ? kinds.find(name) : kinds.end();
      if (kind != kinds.end() && kind->second != Use::Write) {
        if (kind->second != Use::Address || count_addresses) return name;
        overwritten = true;
      }
      overwritten |=
          sets(element->getStmt(), variable) || outputs.count({element->getStmt(), variable});
    }
    const Directive *directive = file.directive(block->getTerminatorStmt());
    if (overwritten || (directive && hides(*directive, variable))) continue;
    // A carrier's empty branch is never taken.
    for (const CFGBlock *next : llvm::drop_begin(block->succs(), directive ? 1 : 0))
      if (next) reached.insert(next);
  }
  dead.insert(reached.begin(), reached.end());
  return nullptr;
}

const CFGBlock *Liveness::successor(const Header &header, unsigned number) const {
  const CFGBlock *test = blocks.lookup(header.statement);
  return test ? test->succ_begin()[number].getReachableBlock() : nullptr;
}

const Expr *Liveness::read_in_body(const Nest &nest, const VarDecl *variable) const {
  const Header &innermost = nest.headers.back();
  return first_read(successor(innermost, 0), blocks.lookup(innermost.statement), variable, true);
}

const Expr *Liveness::read_after(const Nest &nest, const VarDecl *variable,
                                 bool count_addresses) const {
  if (nest.headers.empty()) return nullptr;
  return first_read(successor(nest.headers[0], 1), nullptr, variable, count_addresses);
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

const Expr *Liveness::read_on_entry(const VarDecl *variable) const {
  return graph ? first_read(&graph->getEntry(), nullptr, variable, true) : nullptr;
}

const Expr *Liveness::escape(const VarDecl *variable, struct range except) const {
  for (auto [it, end] = escapes.equal_range(variable); it != end; ++it)
    if (!file.within(it->second, except)) return it->second;
  return nullptr;
}

bool Liveness::understands(const VarDecl *variable) const {
  // What follows an error may be missing from the tree.
  struct range body = file.range(function->getBody());
  return graph && llvm::none_of(file.parse_errors, [&](const Report::Message &error) {
           if (!file.within(error[0].offset, body)) return false;
           struct range line = file.line(error[0].offset)->range;
           StringRef text(file.unit.source.text + line.begin, line.end - line.begin);
           SmallVector<StringRef, 16> words;
           llvm::SplitString(text, words, " \t()[]{}<>=!+-*/%&|^~?:;,.");
           return llvm::is_contained(words, variable->getName());
         });
}

} // namespace kpar
