// Which memory a kernel reaches: where the analysis starts and ends, its variables and statements.
#include "reach.h"

namespace kpar {

void Reach::analyse(const Nest &kernel, bool on_device) {
  has_summaries = on_device;
  frame = &frames.emplace_back();
  for (const Header &header : kernel.headers) declare_index(header);
  for (const Private &own : kernel.privates) declare(own.variable, own.count);
  for (const Target &target : kernel.targets) {
    Cell *partial = cells.fresh();
    for (const Expr *mention : target.mentions) partials[mention] = partial;
    if (target.function) call_named(target.function);
  }
  statement(kernel.body);
  follow_addresses(kernel.body, nullptr);
  finish();
}

// What the caller does with a pointer that the function returns or stores is not known here.
vector<Cell *> Reach::analyse_exported(const FunctionDecl *function) {
  frame = &frames.emplace_back();
  Frame &callee = enter(function);
  vector<Cell *> pointers;
  for (const ParmVarDecl *parameter : function->parameters())
    llvm::append_range(pointers,
                       cells.pointers_in(cells.load(callee.locals[parameter], parameter->getType()),
                                         parameter->getType()));
  QualType result = function->getReturnType();
  if (result->isPointerType())
    cells.point(callee.result, cells.anything(result->getPointeeType()));
  else if (holds_pointers(file.ast, result))
    cells.store(callee.result, cells.anything(result), result);
  follow_addresses(nullptr, function);
  cells.settle();
  // What goes unused gets no shape, and the caller must hear of these.
  for (Cell *pointer : pointers)
    if (Cells::find(pointer)->flags & KPAR_ADDRESS_SEEN) Cells::find(pointer)->flags |= KPAR_READ;
  for (Cell *pointer : pointers) cells.mark_outside(pointer);
  for (Root &root : captures.roots) cells.mark_outside(root.cell);
  for (size_t i = 0; i < cells.all.size(); i++) {
    Cell &cell = cells.all[i];
    if (!cell.merged && cell.outside && cell.target && cell.stored_by)
      Cells::find(cell.target)->flags |= read_write | KPAR_INDEXED;
  }
  results_from_outside = pointers;
  finish();
  return pointers;
}

void Reach::finish() {
  if (from_integers) {
    for (Cell *cell : made_integers) cells.unify(from_integers, cell);
    results_from_outside.push_back(from_integers);
  }
  cells.settle();
  for (Cell *cell : results_from_outside) cells.mark_outside(cell);
  for (Root &root : captures.roots) {
    if (!root.cell) continue;
    // A value is the kernel's own copy, but what it points to is not.
    if (root.kind == KPAR_ARGUMENT_OBJECT) cells.mark_outside(root.cell);
    QualType type = file.ast.getBaseElementType(root.type);
    for (Cell *pointer : cells.pointers_in(cells.load(root.cell, type), type))
      cells.mark_outside(pointer);
  }
  for (auto [variable, cell] : owned) Cells::mark_owner(cell, variable);
}

ArrayRef<Effect> Reach::effects(const Stmt *node) const {
  auto found = by_node.find(node);
  return found == by_node.end() ? ArrayRef<Effect>() : ArrayRef<Effect>(found->second);
}

const VarDecl *Reach::kept_literal(const Expr *lvalue) const {
  const VarDecl *literal = literals.lookup(lvalue);
  auto keeps_it = [&](const Cell &cell) {
    return !cell.merged && (cell.outside || !cell.owners.empty()) && cell.target &&
           Cells::find(cell.target)->owners.contains(literal);
  };
  return literal && llvm::any_of(cells.all, keeps_it) ? literal : nullptr;
}

void Reach::record(const Stmt *node, Effect effect) {
  if (frame->function)
    frame->effects.push_back(effect);
  else
    by_node[node].push_back(effect);
}

void Reach::access(const Expr *node, Cell *cell, QualType type, unsigned flags) {
  cells.mark(cell, type, flags);
  if (without_atomic(type)->isArithmeticType()) Cells::find(cell)->as_number |= flags & read_write;
  if (flags & KPAR_READ) record(node, {Effect::Read, cell});
  if (flags & KPAR_WRITTEN) record(node, {Effect::Write, cell});
  if (flags & KPAR_WRITTEN) Cells::find(cell)->stored_by = node;
  if (!type.isVolatileQualified() && !type->isAtomicType()) return;
  // Two threads might read different values, so it counts as an effect of its own.
  synchronises = true;
  record(node, {Effect::Stop, nullptr});
}

// Variables.

Cell *Reach::declare(const VarDecl *variable, bool section) {
  Cell *cell = frame->locals[variable] = cells.fresh();
  if (variable->getType()->isArithmeticType()) cell->as_number = KPAR_WRITTEN;
  if (!frame->function) owned.emplace_back(variable, section ? cells.target(cell) : cell);
  return cell;
}

void Reach::declare_index(const Header &header) {
  Cell *index = declare(header.index);
  string first = header.variable("first");
  Root &root = captures.add(
      {KPAR_ARGUMENT_VALUE, header.model.index, header.index->getType(), nullptr, first});
  root.name = first;
  root.passed = true;
  if (!header.model.pointer) return;
  Cell *elements = cells.target(index);
  cells.mark(cells.unify(elements, cells.target(root_cell(root))), root.type->getPointeeType(),
             KPAR_INDEXED | (header.model.step > 0 ? 0 : KPAR_BACKWARDS));
}

Cell *Reach::root_cell(Root &root) {
  root.passed = true;
  if (root.cell) return root.cell;
  if (!root.variable) return root.cell = cells.fresh();
  Cell *&shared = outer_variables[root.variable];
  if (!shared) shared = cells.fresh();
  return root.cell = shared;
}

Cell *Reach::literal(const Expr *constant) {
  Cell *cell = cells.fresh();
  cell->literal = constant;
  return cell;
}

Cell *Reach::variable(const DeclRefExpr *name) {
  const VarDecl *named = named_variable(name);
  if (!named) return cells.fresh();
  if (Cell *local = frame->locals.lookup(named)) return local;
  if (frame->function && named->hasLocalStorage()) return declare(named);
  if (is_constant(file, named)) {
    Cell *cell = literal(name);
    cell->target = holds_pointers(file.ast, named->getType()) ? literal(name) : nullptr;
    return cell;
  }
  if (Root *root = captures.variable(named, frame->function)) return root_cell(*root);
  results_from_outside.push_back(cells.fresh());
  return results_from_outside.back();
}

// Statements.

void Reach::initialise(Cell *cell, QualType type, const Expr *initialiser) {
  if (type->isArithmeticType()) Cells::find(cell)->as_number |= KPAR_WRITTEN;
  const auto *list = dyn_cast<InitListExpr>(initialiser);
  if (!list) return type->isArrayType() ? void() : cells.store(cell, value(initialiser), type);
  const RecordDecl *record = list->isTransparent() ? nullptr : type->getAsRecordDecl();
  if (!record) {
    for (const Expr *element : list->inits()) initialise(cell, element->getType(), element);
    return;
  }
  for (auto [field, element] : initialised_members(list))
    initialise(cells.part(cell, field), field->getType(), element);
}

void Reach::directive(const Directive &inner) {
  auto before = frame->locals;
  vector<const VarDecl *> hidden;
  for (const Stmt *child : live_children(file, inner.carrier))
    if (child != inner.statement()) statement(child);
  for (const Expr *name : inner.operators())
    if (!frame->function) call_named(name);
  for (const Private &own : named_privates(inner)) {
    if (!own.variable || (frame->locals.lookup(own.variable) && !own.count)) continue;
    declare(own.variable, own.count);
    hidden.push_back(own.variable);
  }
  if (inner.kind() == DIRECTIVE_ATOMIC) synchronises = true;
  statement(inner.statement());
  for (const VarDecl *own : hidden) frame->locals[own] = before.lookup(own);
}

void Reach::statement(const Stmt *node) {
  if (const Directive *inner = file.directive(node)) return directive(*inner);
  if (const auto *expression = dyn_cast<Expr>(node)) return static_cast<void>(value(expression));
  if (const auto *exit = dyn_cast<ReturnStmt>(node); exit && exit->getRetValue() && frame->result)
    return cells.store(frame->result, value(exit->getRetValue()), exit->getRetValue()->getType());
  if (isa<AsmStmt>(node)) record(node, {Effect::Output, nullptr});
  const auto *declarations = dyn_cast<DeclStmt>(node);
  if (!declarations) {
    for (const Stmt *child : live_children(file, node)) statement(child);
    return;
  }
  for (const Decl *declaration : declarations->decls()) {
    for (const VariableArrayType *array : own_variable_arrays(declared_type(declaration)))
      value(array->getSizeExpr());
    const auto *local = dyn_cast<VarDecl>(declaration);
    if (!local || !local->hasLocalStorage()) continue;
    Cell *cell = declare(local);
    if (local->hasInit()) initialise(cell, local->getType(), local->getInit());
  }
}

} // namespace kpar
