// Holds device code to what the host compiler's options, pragmas and attributes make of it. The
// parser and the printer follow most of them; this file deals with the rest.
#include "semantics.h"

#include "../parse/dialect.h"

namespace kpar {
namespace {

bool is_floating_operation(const Expr *expression) {
  const auto *operation = dyn_cast<BinaryOperator>(expression->IgnoreParens());
  return operation && (operation->isAdditiveOp() || operation->isMultiplicativeOp()) &&
         operation->getType()->isFloatingType();
}

// The name by which the assembler knows a function.
string symbol_of(const FunctionDecl *function) {
  const auto *label = function->getAttr<AsmLabelAttr>();
  return (label ? label->getLabel() : function->getName()).str();
}

// One kernel's body, or one function that runs on the device.
class DeviceCode {
public:
  DeviceCode(File &file, const FunctionDecl *function, vector<Note> chain)
      : file(file), here(semantics_of(file, function)), chain(std::move(chain)) {}

  void check(const Stmt *code) {
    file.device_may_contract &= may_contract(&here);
    scan(code);
  }

private:
  File &file;
  const struct semantics here;
  const vector<Note> chain;
  llvm::DenseSet<const Decl *> followed;

  void refuse(Where where, const string &problem, const string &remedy) const {
    file.error(where, problem + "; " + remedy + ", or add on(host) to the kernel's directive",
               chain);
  }

  void scan(const Stmt *code) {
    walk(file, code, [&](const Stmt *node) {
      if (const auto *access = dyn_cast<MemberExpr>(node)) check_member(access);
      if (const auto *list = dyn_cast<InitListExpr>(node)) check_initialiser(list);
      if (const auto *name = dyn_cast<DeclRefExpr>(node)) check_name(name);
      if (const auto *declarations = dyn_cast<DeclStmt>(node)) check_auto(declarations);
      if (const auto *value = dyn_cast<Expr>(node)) {
        check_literal(value);
        check_values(value);
        check_precision(value);
      }
      return true;
    });
  }

  // The settings of a type: those of its definition, or of a typedef that changes them.
  struct semantics of_type(QualType type) const {
    struct semantics found = {};
    auto add = [&](const Decl *declaration) {
      struct semantics own = semantics_of(file, declaration);
      struct semantics around = *semantics_at(&file.options.host, file.offset(declaration));
      found.reversed |= own.reversed && (isa<RecordDecl>(declaration) || !around.reversed);
      found.own_layout |= own.own_layout;
      found.own_values |= own.own_values && !around.own_values;
    };
    for (; const auto *named = type->getAs<TypedefType>(); type = named->desugar())
      add(named->getDecl());
    if (const RecordDecl *record = type->getAsRecordDecl()) add(record);
    return found;
  }

  // Pointers, single bytes and nested structs keep their order in a big-endian struct.
  void check_field(const Expr *at, QualType record, const FieldDecl *field) const {
    struct semantics type = of_type(record);
    QualType scalar = file.ast.getBaseElementType(field->getType());
    if (type.reversed &&
        (field->isBitField() || (scalar->isArithmeticType() && file.size_of(scalar) > 1)))
      refuse(at, "a GPU cannot use the big-endian member " + quote(field),
             "drop scalar_storage_order and swap the bytes with __builtin_bswap32 or its kind");
    if (type.own_layout && here.ms_bitfields &&
        llvm::any_of(field->getParent()->fields(), [](auto *f) { return f->isBitField(); }))
      refuse(at, "kpar cannot lay out the bit-fields of a gcc_struct under -mms-bitfields",
             "drop that option and mark the other structs ms_struct");
  }

  void check_member(const MemberExpr *access) const {
    QualType base = access->getBase()->getType();
    if (const auto *field = dyn_cast<FieldDecl>(access->getMemberDecl()))
      check_field(access, access->isArrow() ? base->getPointeeType() : base, field);
  }

  void check_initialiser(const InitListExpr *list) const {
    if (!list->getType()->isRecordType() || list->isTransparent()) return;
    for (auto [field, value] : initialised_members(list))
      if (!isa<ImplicitValueInitExpr>(value) && constant_integer(file, value) != 0)
        check_field(value, list->getType(), field);
  }

  // The device has its own copy of a constant, made from the initialiser.
  void check_name(const DeclRefExpr *name) {
    const ValueDecl *named = name->getDecl();
    if (!followed.insert(named).second) return;
    if (const auto *function = dyn_cast<FunctionDecl>(named)) return check_callee(name, function);
    const auto *variable = dyn_cast<VarDecl>(named);
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(named))
      scan(enumerator->getInitExpr());
    else if (variable && variable->hasGlobalStorage() &&
             (variable->isStaticLocal() || variable->getType().isConstant(file.ast)))
      scan(variable->getAnyInitializer());
  }

  void check_callee(const DeclRefExpr *name, const FunctionDecl *function) const {
    Call call = classify(file, function);
    if (call.function->hasAttr<IFuncAttr>() ||
        (call.function->isMultiVersion() && !call.function->isTargetClonesMultiVersion()))
      refuse(name, "the loader chooses the body of " + quote(function) + ", and a GPU cannot",
             "call one version by its own name");
    else if (call.kind == Call::External && call.function->hasAttr<WeakRefAttr>())
      refuse(name, "a GPU cannot call the weak reference " + quote(function),
             "call its target by its own name");
  }

  void check_auto(const DeclStmt *declarations) const {
    for (const Decl *declaration : declarations->decls()) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      const AutoType *deduced = variable ? variable->getType()->getContainedAutoType() : nullptr;
      if (deduced && !deduced->isGNUAutoType() && !infers_auto(&here) &&
          !variable->getType()->isSpecificBuiltinType(BuiltinType::Int))
        refuse(variable, "this compiler takes 'auto' for 'int', unlike C23", "write out the type");
    }
  }

  void check_literal(const Expr *node) const {
    const auto *text = dyn_cast<StringLiteral>(node);
    const auto *character = dyn_cast<CharacterLiteral>(node);
    if (here.wide_charset && ((text && text->isWide()) ||
                              (character && character->getKind() == CharacterLiteralKind::Wide)))
      refuse(node, "kpar cannot encode a wide literal in " + string(here.wide_charset),
             "pass it to the kernel in a variable that is not const");
    if (!isa<FloatingLiteral>(node) || !node->getType()->isSpecificBuiltinType(BuiltinType::Double))
      return;
    const struct semantics *at = semantics_at(&file.options.host, file.offset(node));
    if (here.single_constants != at->single_constants || at->own_values)
      refuse(node,
             "a pragma or an attribute changes the type of this constant, which kpar cannot follow",
             "write its suffix");
  }

  void check_values(const Expr *node) const {
    if (node->isLValue() && node->getType()->isIntegerType() && of_type(node->getType()).own_values)
      refuse(node, "a GPU has no hardbool type such as " + quote(node->getType()), "use _Bool");
  }

  bool is_widened(const Stmt *part) const {
    const auto *value = dyn_cast_or_null<Expr>(part);
    return value && is_floating_operation(value) && !value->isEvaluatable(file.ast) &&
           (here.evaluation == EVALUATE_IN_LONG_DOUBLE || file.size_of(value->getType()) < 8);
  }

  // A result that is stored, passed or returned is rounded to its type on both sides. One that goes
  // straight into another operation keeps a precision and a range that the GPU lacks.
  void check_precision(const Expr *node) const {
    if (here.evaluation == EVALUATE_AS_WRITTEN) return;
    const auto *operation = dyn_cast<BinaryOperator>(node);
    const auto *conversion = dyn_cast<CastExpr>(node);
    bool computes = operation
                        ? operation->getOpcode() != BO_Assign && !operation->isCommaOp()
                        : conversion && (!node->getType()->isFloatingType() ||
                                         file.size_of(node->getType()) >
                                             file.size_of(conversion->getSubExpr()->getType()));
    if (computes && llvm::any_of(node->children(), [&](auto *part) { return is_widened(part); }))
      refuse(node, "the host computes this with excess precision, which a GPU lacks",
             "compile with -mfpmath=sse");
  }
};

// The linker may replace a weak function, and the loader one of a shared library, while the device
// keeps the body that it was compiled with. An alias stays with that body, so the two addresses
// tell. If they differ, the file gives up its device code just before it registers it, which has
// the priority 101.
string replacement_guard(const File &file, ArrayRef<const FunctionDecl *> functions) {
  string aliases, tests;
  for (const FunctionDecl *function : functions) {
    string name = function->getName().str(), own = "kpar_own_" + name;
    const struct line *line = file.line(function);
    const char *notice = quoted(format("kpar: %s:%u: another definition replaces '%s', so the "
                                       "kernels of this file run on the host\n",
                                       line->file, line->number, name.c_str()));
    aliases += "static __typeof__(" + name + ") " + own + " __attribute__((__alias__(" +
               quoted(symbol_of(classify(file, function).function).c_str()) + ")));\n";
    tests += "{ __typeof__(" + name + ") *volatile kpar_linked = " + name + ";\n" +
             "if (kpar_linked != " + own + " && kpar_module.image) {\n" +
             "kpar_module.image = 0; kpar_say(2, \"%s\", " + notice + "); } }\n";
  }
  return "static struct kpar_module kpar_module;\n"
         "int kpar_say(int, const char *, ...) __asm__(\"dprintf\");\n" +
         aliases +
         "__attribute__((__constructor__(100))) static void kpar_check_linking(void) {\n" + tests +
         "}\n";
}

} // namespace

void check_device_semantics(File &file, const Checked &checked) {
  if (!file.options.cuda) return;
  llvm::SetVector<const FunctionDecl *> replaceable;
  llvm::DenseSet<const FunctionDecl *> seen;
  auto check = [&](const FunctionDecl *function, const Stmt *code, const Callees &callees,
                   const Note &reason) {
    const struct semantics &host = file.options.semantics();
    if (!keeps_ascii(host))
      return file.error(reason.where,
                        "the names of GPU kernels need ASCII, which " + string(host.charset) +
                            " lacks; drop -fexec-charset, or compile without --kpar-cuda");
    DeviceCode(file, function, {}).check(code);
    for (const FunctionDecl *callee : callees.functions()) {
      if (!seen.insert(callee).second) continue;
      vector<Note> chain = callees.chain(callee);
      chain.push_back(reason);
      DeviceCode(file, callee, chain).check(callee->getBody());
    }
    replaceable.set_union(callees.replaceable);
  };
  for (const Nest *kernel : checked.kernels)
    if (!kernel->on_host())
      check(kernel->function, kernel->body, *kernel->callees,
            {kernel->directive, "in this kernel"});
  for (const FunctionDecl *function : checked.exported) {
    if (!checked.understood.lookup(function)) continue;
    if (classify(file, function).replaceable) replaceable.insert(function);
    check(function, function->getBody(), Callees(file, function->getBody()),
          {function, "in this 'kpar function'"});
  }
  size_t end = file.unit.source.size;
  if (!replaceable.empty())
    file.replace({end - 1, end}, replacement_guard(file, replaceable.getArrayRef()));
}

} // namespace kpar
