// Which memory a kernel reaches, and how.
#include "reach.h"

namespace kpar {

static const size_t most_frames = 2000; // then a function's calls share one
static const auto read_write = static_cast<decltype(KPAR_READ)>(KPAR_READ | KPAR_WRITTEN);

string summary_symbol(const FunctionDecl *function) {
  return function->getName().str() + "_needs_pragma_kpar_function";
}

string pointer_symbol(const FunctionDecl *function, size_t number) {
  return summary_symbol(function) + "_" + to_string(number);
}

void Reach::analyse(const Nest &kernel, bool on_device) {
  has_summaries = on_device;
  frame = &frames.emplace_back();
  for (const Header &header : kernel.headers) {
    Cell *index = declare(header.index);
    string first = "kpar_l" + to_string(header.model.id) + "_first";
    Root &root = captures.add(
        {KPAR_ARGUMENT_VALUE, header.model.index, header.index->getType(), nullptr, first});
    root.name = first;
    if (!header.model.pointer)
      root.passed = true;
    else
      cells.mark(cells.unify(cells.target(index), cells.target(root_cell(root))),
                 root.type->getPointeeType(),
                 KPAR_INDEXED | (header.model.step > 0 ? 0 : KPAR_BACKWARDS));
  }
  for (const Private &own : kernel.privates) declare(own.variable, own.count);
  for (const Target &target : kernel.targets) {
    Cell *partial = cells.fresh();
    for (const Expr *mention : target.mentions) partials[mention] = partial;
    if (target.function) call_named(target.function);
  }
  statement(kernel.body);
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
    cells.unify(cells.target(callee.result), cells.anything(result->getPointeeType()));
  else if (holds_pointers(file.ast, result))
    cells.store(callee.result, cells.anything(result), result);
  cells.settle();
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

void Reach::record(const Stmt *node, Effect effect) {
  if (frame->function)
    frame->effects.push_back(effect);
  else
    by_node[node].push_back(effect);
}

void Reach::access(const Expr *node, Cell *cell, QualType type, unsigned flags) {
  cells.mark(cell, type, flags);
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
  if (!frame->function) owned.emplace_back(variable, section ? cells.target(cell) : cell);
  return cell;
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
  for (const struct clause *clause : inner.all(CLAUSE_REDUCE))
    if (clause->function && !frame->function) call_named(inner.expression(clause->function));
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

// Lvalues.

// As an offset. Taking a constant off an index, as a stencil does, does not count.
static bool looks_negative(const File &file, const Expr *offset) {
  if (auto value = constant_integer(file, offset)) return *value < 0;
  const auto *unary = dyn_cast<UnaryOperator>(bare(offset));
  const auto *binary = dyn_cast<BinaryOperator>(bare(offset));
  if (!binary) return unary && unary->getOpcode() == UO_Minus;
  if (binary->getOpcode() == BO_Sub && !constant_integer(file, binary->getRHS())) return true;
  return looks_negative(file, binary->getLHS()) || looks_negative(file, binary->getRHS());
}

static unsigned movement(bool backwards) { return KPAR_INDEXED | (backwards ? KPAR_BACKWARDS : 0); }

Cell *Reach::pointee(const Expr *pointer, unsigned moved) {
  Cell *cell = value(pointer);
  if (!cell) cell = cells.fresh();
  QualType type = pointer->getType()->getPointeeType();
  if (moved) cells.mark(cell, type->isVoidType() ? file.ast.CharTy : type, moved);
  return Cells::find(cell);
}

Cell *Reach::location(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  Cell *cell = Cells::find(find_location(lvalue));
  if (!frame->function) locations[lvalue] = cell;
  if (!cell->example && lvalue->getType()->isPointerType()) cell->example = lvalue;
  return cell;
}

Cell *Reach::find_location(const Expr *lvalue) {
  if (Cell *partial = partials.lookup(lvalue)) return partial;
  if (Root *root = frame->function ? nullptr : captures.path(lvalue)) return root_cell(*root);
  if (const auto *name = dyn_cast<DeclRefExpr>(lvalue)) return variable(name);
  if (isa<StringLiteral, PredefinedExpr>(lvalue)) return literal(lvalue);
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    const Expr *base = member->getBase();
    Cell *record = member->isArrow()  ? pointee(base, 0)
                   : base->isLValue() ? location(base)
                                      : value(base);
    return cells.part(record ? record : cells.fresh(), cast<FieldDecl>(member->getMemberDecl()));
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(lvalue)) {
    value(element->getIdx());
    if (!element->getBase()->getType()->isPointerType()) return location(element->getBase());
    return pointee(element->getBase(), constant_integer(file, element->getIdx()) == 0
                                           ? 0
                                           : movement(looks_negative(file, element->getIdx())));
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(lvalue)) {
    if (unary->getOpcode() == UO_Deref) return pointee(unary->getSubExpr(), 0);
    Cell *whole = location(unary->getSubExpr());
    cells.mark(whole, unary->getSubExpr()->getType(), 0);
    return whole;
  }
  Cell *cell = cells.fresh();
  if (const auto *made = dyn_cast<CompoundLiteralExpr>(lvalue))
    initialise(cell, made->getType(), made->getInitializer());
  else
    any_operand(lvalue);
  return cell;
}

// Values.

// For everything that passes a value on, or makes none that matters.
Cell *Reach::any_operand(const Expr *expression) {
  QualType type = expression->getType();
  Cell *result = holds_pointers(file.ast, type) ? cells.fresh() : nullptr;
  const auto *choice = dyn_cast<ConditionalOperator>(expression);
  for (const Stmt *child : live_children(file, expression)) {
    const auto *operand = dyn_cast<Expr>(child);
    Cell *passed = operand ? value(operand) : (statement(child), nullptr);
    if (result && passed && !(choice && operand == choice->getCond()) &&
        operand->getType()->isRecordType() == type->isRecordType())
      cells.store(result, passed, type);
  }
  return result ? cells.load(result, type) : nullptr;
}

Cell *Reach::conversion(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  switch (cast->getCastKind()) {
  case CK_LValueToRValue: {
    Cell *cell = location(operand);
    access(cast, cell, operand->getType(), KPAR_READ);
    return cells.load(cell, operand->getType());
  }
  case CK_ArrayToPointerDecay: return location(operand);
  case CK_PointerToIntegral: made_integers.push_back(value(operand)); return nullptr;
  case CK_IntegralToPointer:
    value(operand);
    from_integers = cells.unify(from_integers, cells.fresh());
    cells.mark(from_integers, file.ast.CharTy, KPAR_INDEXED);
    return from_integers;
  default: return any_operand(cast);
  }
}

Cell *Reach::modify(const Expr *node, const Expr *lvalue, const Expr *stored) {
  QualType type = lvalue->getType();
  Cell *cell = location(lvalue);
  if (stored) cells.store(cell, value(stored), type);
  access(node, cell, type, stored ? KPAR_WRITTEN : read_write);
  Cell *result = cells.load(cell, type);
  if (stored || !result) return result;
  std::optional<Update> update = match_update(file, node);
  cells.mark(result, without_atomic(type)->getPointeeType(), movement(update && update->subtracts));
  return result;
}

Cell *Reach::binary(const BinaryOperator *operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  if (operation->getOpcode() == BO_Assign) return modify(operation, left, right);
  if (operation->isCompoundAssignmentOp()) return value(right), modify(operation, left, nullptr);
  if (operation->isCommaOp()) return value(left), value(right);
  if (right->getType()->isPointerType() && !left->getType()->isPointerType())
    std::swap(left, right);
  if (!left->getType()->isPointerType() || operation->isLogicalOp()) return any_operand(operation);
  Cell *cell = pointee(
      left, !operation->getType()->isPointerType()
                ? 0
                : movement(operation->getOpcode() == BO_Sub || looks_negative(file, right)));
  // Two pointers that are compared must both be the host's, or both the device's.
  Cell *other = value(right);
  cell = cells.unify(cell, other);
  if (other) cell->compared_by = operation;
  return operation->getType()->isPointerType() ? cell : nullptr;
}

Cell *Reach::atomic(const AtomicExpr *operation) {
  QualType type = operation->getPtr()->getType()->getPointeeType();
  Cell *cell = pointee(operation->getPtr(), 0);
  synchronises = true;
  access(operation, cell, type, read_write);
  for (const Stmt *child : operation->children()) {
    const auto *operand = cast<Expr>(child);
    if (operand == operation->getPtr()) continue;
    Cell *given = value(operand);
    bool by_address =
        given && !file.ast.hasSameUnqualifiedType(operand->getType(), without_atomic(type));
    if (by_address) access(operation, given, without_atomic(type), read_write);
    cells.store(cell, by_address ? cells.load(given, type) : given, type);
  }
  Cell *result = cells.load(cell, type);
  if (result) Cells::find(result)->flags |= KPAR_INDEXED;
  return holds_pointers(file.ast, operation->getType()) ? result : nullptr;
}

Cell *Reach::value(const Expr *expression) {
  expression = expression->IgnoreParens();
  if (expression->isLValue()) return location(expression), nullptr;
  if (const auto *cast = dyn_cast<CastExpr>(expression)) return conversion(cast);
  if (const auto *operation = dyn_cast<BinaryOperator>(expression)) return binary(operation);
  if (const auto *invocation = dyn_cast<CallExpr>(expression)) return call(invocation);
  if (const auto *operation = dyn_cast<AtomicExpr>(expression)) return atomic(operation);
  if (isa<MemberExpr, ArraySubscriptExpr>(expression))
    return cells.load(location(expression), expression->getType());
  if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
    if (unary->getOpcode() == UO_AddrOf) return location(unary->getSubExpr());
    if (unary->isIncrementDecrementOp()) return modify(unary, unary->getSubExpr(), nullptr);
  }
  const auto *block = dyn_cast<StmtExpr>(expression);
  if (!block) return any_operand(expression);
  Cell *last = nullptr;
  for (const Stmt *child : block->getSubStmt()->body())
    last = isa<Expr>(child) ? value(cast<Expr>(child)) : (statement(child), nullptr);
  return last;
}

// Calls.

Reach::Frame &Reach::enter(const FunctionDecl *function) {
  Frame *known = latest.lookup(function);
  if (known && (known->open || frames.size() > most_frames)) return *known;
  Frame &callee = *(latest[function] = &frames.emplace_back());
  llvm::SaveAndRestore inside(frame, &callee);
  callee.function = function;
  callee.result = cells.fresh();
  for (const ParmVarDecl *parameter : function->parameters()) declare(parameter);
  for (const ParmVarDecl *parameter : function->parameters())
    for (const VariableArrayType *array : own_variable_arrays(parameter->getType()))
      value(array->getSizeExpr());
  statement(function->getBody());
  callee.open = false;
  std::set<std::pair<Effect::Kind, Cell *>> seen;
  llvm::erase_if(callee.effects, [&](const Effect &effect) {
    return !seen.insert({effect.kind, Cells::find(effect.cell)}).second;
  });
  return callee;
}

Cell *Reach::visible_call(const Expr *node, const FunctionDecl *function, ArrayRef<Cell *> values) {
  Frame &callee = enter(function);
  for (auto [parameter, given] : llvm::zip(function->parameters(), values))
    cells.store(callee.locals[parameter], given, parameter->getType());
  if (!callee.open)
    for (Effect effect : callee.effects) record(node, effect);
  return cells.load(callee.result, function->getReturnType());
}

void Reach::call_named(const Expr *name) {
  Call named = classify(file, named_function(name));
  if (named.kind == Call::Visible) visible_call(name, named.function, {});
}

Cell *Reach::library_call(const CallExpr *node, const Call &call, ArrayRef<Cell *> values) {
  StringRef letters = call.library->pointers;
  for (auto [letter, cell, argument] : llvm::zip(letters, values, call.arguments)) {
    if (!cell || letter == '-') continue;
    QualType type = letter == 'w' ? argument->getType()->getPointeeType() : file.ast.VoidTy;
    access(node, cell, type,
           letter == 'w' ? KPAR_WRITTEN
                         : KPAR_INDEXED | (letter == 'W' ? KPAR_WRITTEN : KPAR_READ));
  }
  if (letters.starts_with("WR") && values.size() > 1 && values[0] && values[1]) {
    auto element = [&](size_t i) {
      return bare(call.arguments[i])->getType()->getPointeeOrArrayElementType();
    };
    QualType to(element(0), 0), from(element(1), 0);
    auto is_bytes = [](QualType type) { return type->isVoidType() || type->isCharType(); };
    if (file.ast.hasSameUnqualifiedType(to, from) && !is_bytes(to)) {
      for (Cell *cell : values.take_front(2)) cells.mark(cell, to, 0);
      cells.store(values[0], cells.load(values[1], to), to);
    } else if (holds_pointers(file.ast, to) || holds_pointers(file.ast, from) ||
               (to->isVoidType() && from->isVoidType())) {
      cells.unify(values[0], values[1]);
    }
  }
  return node->getType()->isPointerType() && !values.empty() ? values[0] : nullptr;
}

Cell *Reach::unknown_call(const CallExpr *node, const Call &call, ArrayRef<Cell *> values) {
  bool summarised = call.kind == Call::External && has_summaries, pure = call.is_declared_pure();
  if (!pure) record(node, {Effect::Output, nullptr});
  Cell *elsewhere = cells.fresh();
  results_from_outside.push_back(elsewhere);
  access(node, elsewhere, file.ast.VoidTy, pure ? KPAR_READ : read_write);
  size_t number = 0;
  for (auto [given, argument] : llvm::zip(values, call.arguments))
    for (Cell *pointer : cells.pointers_in(given, argument->getType())) {
      if (summarised)
        Cells::find(pointer)->external.insert(pointer_symbol(call.function, number++));
      record(node, {Effect::Read, pointer});
      if (!pure) record(node, {Effect::Write, pointer});
    }
  return cells.load(elsewhere, node->getType());
}

// Other pointers can only be printed as addresses.
static bool is_text(const ASTContext &ast, const Call &call, QualType type) {
  if (!type->isPointerType()) return false;
  const auto *format = dyn_cast<StringLiteral>(bare(call.arguments[0]));
  bool wide = !format || format->getBytes().contains("ls") || format->getBytes().contains('S');
  type = type->getPointeeType();
  return type->isCharType() || (wide && ast.hasSameUnqualifiedType(type, ast.getWideCharType()));
}

Cell *Reach::call(const CallExpr *expression) {
  Call call = classify(file, expression);
  if (expression->isUnevaluatedBuiltinCall(file.ast)) return nullptr;
  if (call.kind == Call::Indirect) value(expression->getCallee());
  SmallVector<Cell *, 4> values;
  for (const Expr *argument : call.arguments) values.push_back(value(argument));
  if (call.kind == Call::Visible) return visible_call(expression, call.function, values);
  if (call.kind == Call::Library) return library_call(expression, call, values);
  if (call.is_unknown()) return unknown_call(expression, call, values);
  for (auto [cell, argument] : llvm::zip(values, call.arguments))
    if (cell && is_text(file.ast, call, argument->getType()))
      access(expression, cell, file.ast.VoidTy, KPAR_READ | KPAR_INDEXED);
  if (call.kind == Call::Print)
    record(expression, {Effect::Output, nullptr});
  else if (call.kind != Call::Check)
    record(expression, {Effect::Stop, nullptr});
  return nullptr;
}

} // namespace kpar
