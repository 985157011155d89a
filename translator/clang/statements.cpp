// Statements, and the directives that stand before them.
#include "lowering.h"

namespace kpar {

Node *Lowering::lower(const Stmt *node) {
  return !node ? nullptr : isa<Expr>(node) ? expression(cast<Expr>(node)) : statement(node);
}

// Clang finds the end of a statement by way of its last part, which we have lowered already.
Node *Lowering::new_statement(node_kind kind, const Stmt *node,
                              std::initializer_list<Node *> parts) {
  Node *made = new_node(kind, nullptr, {offset(node->getBeginLoc()), 0});
  for (Node *part : parts) {
    add_child(made, part);
    if (part && !part->type && kind != NODE_DO) made->range.end = part->range.end;
  }
  if (made->range.end) return made;
  size_t &end = made->range.end = range(node->getEndLoc()).end;
  if (isa<CompoundStmt, NullStmt, DeclStmt>(node)) return made;
  while (end < unit.source.size &&
         (unit.source.text[end] != ';' || line_at(&unit, end)->kind != LINE_CODE))
    end++;
  end = std::min(end + 1, unit.source.size);
  return made;
}

Node *Lowering::block(const CompoundStmt *node) {
  Node *made = new_statement(NODE_BLOCK, node, {});
  llvm::SaveAndRestore inner(block_end, made->range.end);
  for (const Stmt *part : node->body()) add_child(made, statement(part));
  return made;
}

Node *Lowering::for_clause(const Stmt *node) {
  return isa_and_nonnull<Expr>(node) ? wrap(NODE_EVALUATE, nullptr, lower(node)) : lower(node);
}

Node *Lowering::loop(node_kind kind, const Stmt *node, const Expr *condition, const Stmt *body) {
  const auto *counted = dyn_cast<ForStmt>(node);
  Node *made = new_statement(kind, node,
                             {for_clause(counted ? counted->getInit() : nullptr), lower(condition),
                              for_clause(counted ? counted->getInc() : nullptr), statement(body)});
  if (counted) made->header_end = offset(counted->getRParenLoc()) + 1;
  if (kind == NODE_DO || !condition ||
      known_truth(condition, child(made, LOOP_CONDITION)) != false || can_be_entered(made))
    return made;
  for (size_t slot : {LOOP_CONDITION, LOOP_STEP, LOOP_BODY})
    if (child(made, slot)) child(made, slot)->is_dead = true;
  return made;
}

static void split_condition(const Expr *condition, vector<const Expr *> &parts) {
  if (const auto *pair = dyn_cast<BinaryOperator>(condition->IgnoreImpCasts())) {
    split_condition(pair->getLHS(), parts);
    split_condition(pair->getRHS(), parts);
  } else if (const auto *cast = dyn_cast<CStyleCastExpr>(condition)) {
    parts.push_back(cast->getSubExpr());
  }
}

// The code evaluates these. The other clauses only name something, or are read before a launch.
static void revive_clauses(const struct pragma *pragma) {
  auto revive = [&](expression_id id) {
    if (id) clause_expression(pragma, id)->is_dead = false;
  };
  EACH (clause, pragma->syntax.clauses) {
    if (clause->kind == CLAUSE_REDUCE) revive(clause->value);
    if (clause->kind != CLAUSE_REDUCE && clause->kind != CLAUSE_PRIVATE) continue;
    EACH (item, clause->items) revive(item->first), revive(item->count);
  }
}

// Null if the `if` is the user's own; see parse.cpp.
Node *Lowering::directive(const IfStmt *carrier) {
  struct pragma *pragma = pragmas.lookup(line_at(&unit, offset(carrier->getBeginLoc())));
  if (!pragma || !carrier->getElse() || pragma->node) return nullptr;
  vector<const Expr *> values;
  split_condition(carrier->getCond(), values);
  if (values.size() != pragma->syntax.expressions.count || carrier->getCond()->containsErrors())
    return nullptr;
  Node *made = pragma->node = new_node(NODE_DIRECTIVE, nullptr, pragma->line);
  made->pragma = pragma;
  Node *governed = add_child(made, statement(carrier->getElse()));
  if (governs_statement(pragma_kind(pragma)))
    made->range.end = governed->range.end;
  else
    governed->range = {made->range.end, made->range.end};
  llvm::SaveAndRestore in_clause(clause_of, static_cast<const struct pragma *>(pragma));
  for (const Expr *value : values) add_child(made, expression(value))->is_dead = true;
  revive_clauses(pragma);
  if (pragma_kind(pragma) == DIRECTIVE_ATOMIC) fold_capture_block(governed);
  function->has_directives = true;
  return made;
}

const struct label *Lowering::label_of(const LabelDecl *declaration) {
  struct label *&known = labels[declaration];
  const LabelStmt *place = declaration->getStmt();
  if (!known)
    known = new label{keep(declaration->getName()), place ? offset(place->getBeginLoc()) : 0};
  return known;
}

Node *Lowering::case_value(const Expr *value) {
  Node *known = value && !value->containsErrors() ? constant(value) : nullptr;
  return known ? known : lower(value);
}

Node *Lowering::statement_by_kind(const Stmt *node) {
  if (const auto *counted = dyn_cast<ForStmt>(node))
    return loop(NODE_FOR, node, counted->getCond(), counted->getBody());
  if (const auto *tested = dyn_cast<WhileStmt>(node))
    return loop(NODE_WHILE, node, tested->getCond(), tested->getBody());
  if (const auto *tested = dyn_cast<DoStmt>(node))
    return loop(NODE_DO, node, tested->getCond(), tested->getBody());
  if (const auto *choice = dyn_cast<SwitchStmt>(node))
    return new_statement(NODE_SWITCH, node,
                         {expression(choice->getCond()), statement(choice->getBody())});
  if (const auto *value = dyn_cast<CaseStmt>(node))
    return new_statement(
        NODE_CASE, node,
        {case_value(value->getLHS()), case_value(value->getRHS()), statement(value->getSubStmt())});
  if (const auto *rest = dyn_cast<DefaultStmt>(node))
    return new_statement(NODE_CASE, node, {nullptr, nullptr, statement(rest->getSubStmt())});
  if (const auto *exit = dyn_cast<ReturnStmt>(node))
    return new_statement(NODE_RETURN, node, {lower(exit->getRetValue())});
  if (const auto *jump = dyn_cast<IndirectGotoStmt>(node))
    return new_statement(NODE_GOTO, node, {lower(jump->getTarget())});
  if (isa<BreakStmt>(node)) return new_statement(NODE_BREAK, node, {});
  if (isa<ContinueStmt>(node)) return new_statement(NODE_CONTINUE, node, {});
  if (isa<NullStmt>(node)) return new_statement(NODE_BLOCK, node, {});
  return other(node, isa<AsmStmt>(node)
                         ? "a GPU cannot run inline assembly"
                         : format("kpar does not translate this statement for a GPU (%s)",
                                  node->getStmtClassName()));
}

Node *Lowering::statement(const Stmt *node) {
  if (!node) return nullptr;
  if (isa<LabelStmt, SwitchCase>(node))
    latest_entry = std::max(latest_entry, offset(node->getBeginLoc()));
  if (const auto *value = dyn_cast<Expr>(node))
    return new_statement(NODE_EVALUATE, node, {expression(value)});
  if (const auto *parts = dyn_cast<CompoundStmt>(node)) return block(parts);
  if (const auto *declared = dyn_cast<DeclStmt>(node)) return declarations(declared);
  if (const auto *marked = dyn_cast<AttributedStmt>(node)) return statement(marked->getSubStmt());
  Node *made = nullptr;
  if (const auto *branch = dyn_cast<IfStmt>(node)) {
    if (Node *carried = directive(branch)) return carried;
    made = new_statement(NODE_IF, node,
                         {expression(branch->getCond()), statement(branch->getThen()),
                          statement(branch->getElse())});
    drop_dead_sides(branch->getCond(), made);
  } else if (const auto *place = dyn_cast<LabelStmt>(node)) {
    made = new_statement(NODE_LABEL, node, {statement(place->getSubStmt())});
    made->label = label_of(place->getDecl());
  } else if (const auto *jump = dyn_cast<GotoStmt>(node)) {
    made = new_statement(NODE_GOTO, node, {});
    made->label = label_of(jump->getLabel());
  }
  return made ? made : statement_by_kind(node);
}

} // namespace kpar
