// Which memory a call reaches.
#include "reach.h"

namespace kpar {

static const size_t most_frames = 2000; // then a function's calls share one

string summary_symbol(const FunctionDecl *function) {
  return function->getName().str() + "_needs_pragma_kpar_function";
}

string pointer_symbol(const FunctionDecl *function, size_t number) {
  return summary_symbol(function) + "_" + to_string(number);
}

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

// memcpy and memmove may carry pointers.
void Reach::copy_memory(const Call &call, Cell *to, Cell *from) {
  auto element = [&](size_t i) {
    return QualType(bare(call.arguments[i])->getType()->getPointeeOrArrayElementType(), 0);
  };
  QualType written = element(0), read = element(1);
  if (file.ast.hasSameUnqualifiedType(written, read) && !written->isVoidType() &&
      !written->isCharType()) {
    for (Cell *cell : {to, from}) cells.mark(cell, written, 0);
    cells.store(to, cells.load(from, written), written);
  } else if (holds_pointers(file.ast, written) || holds_pointers(file.ast, read) ||
             (written->isVoidType() && read->isVoidType())) {
    Cell *both = cells.unify(to, from);
    both->copied_blindly = true;
    if (written->isArithmeticType() || read->isArithmeticType()) both->as_number |= read_write;
  }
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
  if (letters.starts_with("WR") && values.size() > 1 && values[0] && values[1])
    copy_memory(call, values[0], values[1]);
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
