// What a kernel takes from outside.
#include "captures.h"

#include "../check/liveness.h"

namespace kpar {

// A kernel's parameters may take 4 KiB.
static const size_t most_path_bytes = 2048, most_large_bytes = 2560, most_constant_bytes = 1 << 16;

QualType fixed_element(const ASTContext &ast, QualType type) {
  while (has_open_size(type)) type = ast.getAsArrayType(type)->getElementType();
  return type;
}

// A flexible array member, or the older idiom for one.
bool runs_to_end(const ASTContext &ast, const FieldDecl *field) {
  const ConstantArrayType *array = ast.getAsConstantArrayType(field->getType());
  bool last = llvm::none_of(field->getParent()->fields(),
                            [&](auto *f) { return f->getFieldIndex() > field->getFieldIndex(); });
  return field->getType()->isIncompleteArrayType() || (array && last && array->getZExtSize() <= 1);
}

static bool is_literal(const File &file, const Expr *value) {
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return !value->getType()->isUnionType() &&
           llvm::all_of(list->inits(),
                        [&](const Expr *element) { return is_literal(file, element); });
  if (isa<ImplicitValueInitExpr>(value)) return true;
  if (const auto *text = dyn_cast<StringLiteral>(bare(value))) return text->getCharByteWidth() == 1;
  if (value->getType()->isPointerType())
    return value->IgnoreParenCasts()->isNullPointerConstant(file.ast,
                                                            Expr::NPC_NeverValueDependent);
  return value->getType()->isArithmeticType() && value->isEvaluatable(file.ast);
}

static bool has_plain_layout(const ASTContext &ast, QualType type) {
  const RecordDecl *record = ast.getBaseElementType(type)->getAsRecordDecl();
  return !record || (!record->hasAttrs() && !record->hasFlexibleArrayMember() &&
                     llvm::all_of(record->fields(), [&](const FieldDecl *field) {
                       return !field->hasAttrs() && has_plain_layout(ast, field->getType());
                     }));
}

void find_addressed_constants(File &file) {
  for (const Decl *declaration : file.ast.getTranslationUnitDecl()->decls())
    if (const auto *function = dyn_cast<FunctionDecl>(declaration);
        function && function->doesThisDeclarationHaveABody() && function->getBody())
      for (const Use &use : uses_in(file, function->getBody()))
        if (use.kind == Use::Address && use.place.storage())
          file.addressed_constants.insert(use.place.root);
}

bool is_constant(const File &file, const VarDecl *variable) {
  // A copy has another address than the one that the host's pointers hold. But a launch cannot name
  // another function's static variable, to send that instead.
  if (!variable->isStaticLocal() && file.addressed_constants.count(variable)) return false;
  const Expr *value = variable->getAnyInitializer(variable);
  QualType element = value ? file.ast.getBaseElementType(variable->getType()) : QualType();
  if (!value || isa<ParmVarDecl>(variable) || variable->isWeak() || element.isVolatileQualified() ||
      value->containsErrors())
    return false;
  if (!element.isConstQualified()) {
    const auto *function =
        variable->isStaticLocal() ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
    if (!function || llvm::any_of(uses_in(file, function->getBody()), [&](const Use &use) {
          return use.place.storage() == variable &&
                 (use.writes() ||
                  (use.kind == Use::Address && fate_of(file, function, use.by) != Fate::Read));
        }))
      return false;
  }
  return (file.size_of(variable->getType()) <= most_constant_bytes || variable->isStaticLocal()) &&
         has_plain_layout(file.ast, element) && is_literal(file, value);
}

bool is_global_object(const File &file, const VarDecl *variable) {
  return !is_scalar(variable->getType()) || variable->getType()->isAtomicType() ||
         variable->getType().isVolatileQualified() || file.shared_globals.count(variable);
}

bool has_file_scope(const VarDecl *variable) {
  return variable->getTLSKind() == VarDecl::TLS_None &&
         llvm::any_of(variable->redecls(),
                      [](const VarDecl *d) { return d->getLexicalDeclContext()->isFileContext(); });
}

Captures::Captures(const File &file, const Nest *kernel, const Liveness *liveness)
    : file(file), kernel(kernel), liveness(liveness) {
  if (!kernel) return;
  find_changed_fields();
  for (const Use &use : kernel->uses)
    if (size_t steps =
            use.kind == Use::Read && !use.is_hidden() ? loadable_steps(use.place) + 1 : 0)
      loadable[steps > 1 ? use.place.steps[steps - 2].lvalue : use.place.start] = {&use.place,
                                                                                   steps - 1};

  // A variable-size type keeps the size that it had when it was declared, which only sizeof tells.
  walk_text(file, kernel->body, [&](const Stmt *node) {
    const VarDecl *named = isa<DeclRefExpr>(node) ? named_variable(cast<Expr>(node)) : nullptr;
    if (named && (!file.within(named, kernel->range) || kernel->is_index(named)))
      find_extents(named->getType(), named->getName().str());
  });
  for (const Header &header : kernel->headers)
    find_extents(header.index->getType(), header.model.index);
  for (const Decl *declaration : kernel->function->decls())
    if (const auto *name = dyn_cast<TypedefNameDecl>(declaration);
        name && file.offset(name) < kernel->range.begin)
      find_extents(name->getUnderlyingType(), "(*(" + name->getName().str() + " *)0)");
}

void Captures::find_extents(QualType type, const string &expression) {
  if (!type->isVariablyModifiedType()) return;
  const ArrayType *array = file.ast.getAsArrayType(type);
  if (const auto *open = dyn_cast_or_null<VariableArrayType>(array))
    extents.insert({open->getSizeExpr(), "sizeof " + expression + " / " +
                                             to_string(std::max<size_t>(
                                                 file.size_of(fixed_element(file.ast, type)), 1))});
  if (array || type->isPointerType())
    find_extents(array ? array->getElementType() : type->getPointeeType(), expression + "[0]");
}

std::optional<string> Captures::outer_extent(const VariableArrayType *type) const {
  auto found = extents.find(type->getSizeExpr());
  return found == extents.end() ? std::nullopt : std::optional(found->second);
}

Root &Captures::add(Root root) {
  if (!root.global) root.number = argument_count++;
  return roots.emplace_back(std::move(root));
}

Root *Captures::variable(const VarDecl *variable, bool in_function) {
  in_function |= kernel && file.within(variable, kernel->range) && variable->hasGlobalStorage();
  if (in_function && !has_file_scope(variable)) return nullptr;
  Root *&root = variables[{variable, in_function}];
  if (root) return root;
  string name = variable->getName().str();
  // At the end of the file an array may have a size that it lacks at the kernel.
  QualType type = variable->getType();
  for (const VarDecl *other : variable->redecls())
    if (!other->getType()->isIncompleteType() && other->getLexicalDeclContext()->isFileContext() &&
        (in_function || file.offset(other) < kernel->range.begin))
      type = other->getType();
  bool object =
      is_global_object(file, variable) || (!in_function && kernel->shared_scalars.count(variable));
  Root made = {object ? KPAR_ARGUMENT_OBJECT : KPAR_ARGUMENT_VALUE, name, type, variable,
               object || in_function ? "&" + name : name};
  if (object && !type->isIncompleteType()) made.bytes = "sizeof " + name;
  made.global = in_function;
  return root = &add(made);
}

// Paths. A member may be loaded early if the kernel changes no member of that name in any struct of
// that type, so it does not matter which pointers are equal.

static const Type *type_key(QualType type) {
  return type->getBaseElementTypeUnsafe()->getCanonicalTypeUnqualified().getTypePtr();
}

void Captures::mark_changed(QualType type, bool through_pointers) {
  type = file.ast.getBaseElementType(type);
  if (through_pointers && type->isPointerType() && !type->getPointeeType().isConstQualified())
    return mark_changed(type->getPointeeType(), true);
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record || !changed.insert(record).second) return;
  for (const FieldDecl *field : record->fields()) {
    changed.insert(field);
    mark_changed(field->getType(), through_pointers);
  }
}

void Captures::find_changed_fields() {
  auto search = [&](const Stmt *code, const vector<Use> &uses, bool in_function) {
    walk(file, code, [&](const Stmt *node) {
      if (const auto *call = dyn_cast<CallExpr>(node); call && classify(file, call).is_unknown())
        for (const Expr *argument : call->arguments())
          if (argument->getType()->isPointerType()) mark_changed(argument->getType(), true);
      const auto *cast = dyn_cast<CastExpr>(node);
      if (cast && cast->getCastKind() == CK_BitCast && cast->getType()->isPointerType() &&
          !cast->getType()->getPointeeType().isConstQualified() &&
          cast->getSubExpr()->getType()->isPointerType())
        mark_changed(cast->getSubExpr()->getType()->getPointeeType(), false);
      return true;
    });
    for (const Use &use : uses) {
      const VarDecl *storage = use.place.storage();
      if (use.kind == Use::Read) continue;
      if (storage)
        reassigned.insert(storage);
      else if (use.writes())
        stored_types.insert(type_key(use.lvalue->getType()));
      if (storage && (in_function ? storage->hasLocalStorage() : kernel->owns(file, storage)))
        continue;
      // A pointer to a whole struct changes it only by naming members, or after a cast.
      if (use.writes()) mark_changed(use.lvalue->getType(), false);
      bool leaf =
          use.writes() || !file.ast.getBaseElementType(use.lvalue->getType())->isRecordType();
      for (const Place::Step &step : llvm::reverse(use.place.steps)) {
        if (step.through_pointer) break;
        if (!step.field) continue;
        if (step.field->getParent()->isUnion())
          mark_changed(file.ast.getRecordType(step.field->getParent()), false);
        if (std::exchange(leaf, false)) changed.insert(step.field);
      }
    }
  };
  search(kernel->body, kernel->uses, false);
  for (const FunctionDecl *function : kernel->callees->functions())
    search(function->getBody(), uses_in(file, function->getBody()), true);
}

// A pointer from outside may lead to a member too. Independent iterations can only share out an
// array that way, and nobody points into a view's shape.
bool Captures::is_changed(const FieldDecl *field) const {
  bool divisible =
      field->getType()->isArrayType() && field->getParent()->getName() != "kpar_view_shape";
  return changed.count(field) ||
         ((divisible || kernel->headers.empty()) && stored_types.count(type_key(field->getType())));
}

bool Captures::is_changed(QualType type) const {
  type = file.ast.getBaseElementType(type);
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type.isVolatileQualified() || type->isAtomicType();
  return record->hasFlexibleArrayMember() ||
         llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return is_changed(field) || is_changed(field->getType());
         });
}

bool Captures::is_stable(const VarDecl *variable) const {
  return !reassigned.count(variable) && is_stable(Place{variable, nullptr, {}}, 0);
}

// Whether what the first steps lead to keeps its value.
bool Captures::is_stable(const Place &place, size_t steps) const {
  QualType type = steps ? place.steps[steps - 1].lvalue->getType() : place.root->getType();
  bool behind_pointer = false;
  const FieldDecl *last = nullptr;
  for (const Place::Step &step : ArrayRef(place.steps).take_front(steps)) {
    behind_pointer |= step.through_pointer;
    last = step.field ? step.field : step.through_pointer ? nullptr : last;
    if (step.field && changed.count(step.field) && (behind_pointer || liveness->escape(place.root)))
      return false;
  }
  QualType element = file.ast.getBaseElementType(type);
  if (element.isVolatileQualified() || element->isAtomicType() ||
      (behind_pointer && !last && !type->isRecordType()))
    return false;
  if (!behind_pointer && place.root->hasLocalStorage() && !liveness->escape(place.root) &&
      !reassigned.count(place.root))
    return true;
  return !(last && is_changed(last)) && !is_changed(type);
}

// How many steps of a read the launch can take; -1 if it is better left to the kernel.
size_t Captures::loadable_steps(const Place &place) const {
  const size_t none = ~size_t{0};
  const VarDecl *root = place.root;
  if (!root || kernel->owns(file, root) || file.within(root, kernel->range) ||
      is_constant(file, root))
    return none;
  bool plain_pointer = root->getType()->isPointerType() && !is_global_object(file, root) &&
                       !kernel->shared_scalars.count(root);
  if (!plain_pointer && !root->getType()->isRecordType()) return none;
  size_t best = !plain_pointer && is_stable(place, 0) ? 0 : none;
  for (size_t i = 0; i < place.steps.size(); i++) {
    const Place::Step &step = place.steps[i];
    auto index = step.index ? constant_integer(file, step.index) : 0;
    if (step.through_pointer) {
      bool reached = i == 0 || best == i;
      if (!reached || index != 0 || (step.lvalue && !step.lvalue->getType()->isRecordType()))
        return none;
      best = none;
    }
    if (!index || *index < 0 ||
        (step.field && (step.field->isBitField() || runs_to_end(file.ast, step.field)))) {
      bool stays = !place.follows_pointer(i);
      best = stays && best == i && !(step.field && !step.field->isBitField()) ? best : none;
      break;
    }
    best = step.lvalue && is_stable(place, i + 1) ? i + 1 : none;
  }
  if (best == none) return none;
  size_t bytes = file.size_of(best ? place.steps[best - 1].lvalue->getType() : root->getType());
  return bytes && bytes <= most_path_bytes ? best : none;
}

Root &Captures::path(const Place &place, size_t steps) {
  const Expr *lvalue = steps ? place.steps[steps - 1].lvalue : place.start;
  Root *&known = paths[spelling_key(file, lvalue)];
  if (known) return *known;
  size_t offset = 0, at = steps;
  for (; at > 0 && !place.steps[at - 1].through_pointer; at--) {
    const Place::Step &step = place.steps[at - 1];
    if (step.field)
      offset += file.ast.getFieldOffset(step.field) / 8;
    else if (step.index)
      offset += static_cast<size_t>(constant_integer(file, step.index).value_or(0)) *
                file.size_of(step.lvalue->getType());
  }
  Root *parent = at > 1 ? &path(place, at - 1) : variable(place.root, false);
  known = &add(
      {KPAR_ARGUMENT_PATH, file.code(lvalue), lvalue->getType(), nullptr, "", "0", parent, offset});
  return *known;
}

Root *Captures::path(const Expr *lvalue) {
  auto found = loadable.find(lvalue);
  if (found == loadable.end()) return nullptr;
  size_t bytes = file.size_of(lvalue->getType());
  if (bytes > 16 && !paths.count(spelling_key(file, lvalue))) {
    if (large_bytes + bytes > most_large_bytes) return nullptr;
    large_bytes += bytes;
  }
  return &path(*found->second.first, found->second.second);
}

// Values at launch. The kernel may never evaluate them, so they must not fault.

string Captures::host_value(const Root &root) const {
  if (!root.parent || root.parent->kind == KPAR_ARGUMENT_OBJECT) return root.text;
  string parent = host_value(*root.parent), type = "__typeof__(" + root.text + ")";
  return "(" + parent + " ? *(" + type + " *)kpar_readable((const char *)" + parent + " + " +
         to_string(root.offset) + ", sizeof(" + type + ")) : 0)";
}

std::optional<string> Captures::variable_value(const VarDecl *variable) {
  if (reassigned.count(variable) || kernel->is_index(variable)) return std::nullopt;
  if (!file.within(variable, kernel->range)) return variable->getName().str();
  return variable->hasInit() ? launch_value(variable->getInit()) : std::nullopt;
}

std::optional<string> Captures::element_value(const Expr *lvalue) {
  Place place = place_of(lvalue);
  const VarDecl *storage = place.storage();
  if (!storage || reassigned.count(storage) || file.within(storage, kernel->range))
    return std::nullopt;
  string text = storage->getName().str(), inside = "1";
  for (const Place::Step &step : place.steps) {
    std::optional<string> index = step.index ? launch_value(step.index) : "0";
    if (!index) return std::nullopt;
    if (!step.field)
      inside += " && (unsigned long)" + *index + " < sizeof " + text + " / sizeof " + text + "[0]";
    text += !step.field                     ? "[" + *index + "]"
            : step.field->getName().empty() ? ""
                                            : "." + step.field->getName().str();
  }
  guesses++;
  return "(" + inside + " ? " + text + " : 0)";
}

std::optional<string> Captures::call_value(const CallExpr *expression) {
  Call call = classify(file, expression);
  if (!call.library && !(call.kind == Call::Visible && is_pure(file, expression)))
    return std::nullopt;
  vector<string> values;
  for (const Expr *argument : call.arguments) {
    std::optional<string> value = launch_value(argument);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  guesses++;
  return call.function->getName().str() + "(" + llvm::join(values, ", ") + ")";
}

std::optional<string> Captures::launch_value(const Expr *expression) {
  const int deepest = 32;
  if (auto value = constant_integer(file, expression)) return to_string(*value) + "L";
  expression = expression->IgnoreParens();
  if (depth == deepest || !expression->getType()->isRealType()) return std::nullopt;
  if (isa<FloatingLiteral>(expression) &&
      source_line(&file.unit.source, file.offset(expression))->kind == LINE_CODE)
    return file.code(expression);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (Root *root = path(expression)) return host_value(*root);
  if (isa<DeclRefExpr>(expression)) return variable_value(named_variable(expression));
  if (isa<ArraySubscriptExpr, MemberExpr>(expression)) return element_value(expression);
  if (const auto *call = dyn_cast<CallExpr>(expression)) return call_value(call);
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression))
    return launch_bytes(size->getTypeOfArgument());
  const auto *binary = dyn_cast<BinaryOperator>(expression);
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  if (!isa<CastExpr, ConditionalOperator>(expression) && !(binary && !binary->isAssignmentOp()) &&
      !(unary && unary->isArithmeticOp()))
    return std::nullopt;
  vector<string> parts;
  for (const Stmt *child : live_children(file, expression)) {
    std::optional<string> part = launch_value(cast<Expr>(child));
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  if (constant_condition(file, expression)) return binary ? "!!" + parts[0] : parts[0];
  if (unary)
    return "(" + UnaryOperator::getOpcodeStr(unary->getOpcode()).str() + " " + parts[0] + ")";
  if (parts.size() == 3) return "(" + parts[0] + " ? " + parts[1] + " : " + parts[2] + ")";
  if (!binary) {
    QualType type = expression->getType().getCanonicalType().getUnqualifiedType();
    bool same =
        cast<CastExpr>(expression)->getCastKind() == CK_LValueToRValue || type->isEnumeralType();
    return same ? parts[0] : "(" + type.getAsString() + ")" + parts[0];
  }
  guesses += expression->getType()->isFloatingType();
  string result = "(" + parts[0] + " " + binary->getOpcodeStr().str() + " " + parts[1] + ")";
  bool divides = (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem) &&
                 !constant_integer(file, binary->getRHS());
  return divides ? "(" + parts[1] + " ? " + result + " : 0)" : result;
}

std::optional<string> Captures::launch_bytes(QualType type) {
  const VariableArrayType *array = file.ast.getAsVariableArrayType(type);
  if (!array) return to_string(file.size_of(type)) + "UL";
  if (auto extent = outer_extent(array))
    return "(" + *extent + " * " + *launch_bytes(fixed_element(file.ast, type)) + ")";
  if (!file.within(array->getSizeExpr(), kernel->range)) return std::nullopt;
  auto count = launch_value(array->getSizeExpr()), element = launch_bytes(array->getElementType());
  return count && element ? std::optional(*count + " * " + *element) : std::nullopt;
}

} // namespace kpar
