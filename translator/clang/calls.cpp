// Functions, and what a call of each means to a kernel.
#include "lowering.h"

namespace kpar {
namespace {

struct Printing {
  const char *name;
  int stream_at; // -1: standard output
  unsigned first, count;
  const char *format;
};

const unsigned all_arguments = ~0U;
const Printing printing_functions[] = {
    {"printf", -1, 0, all_arguments, nullptr},
    {"__printf_chk", -1, 1, all_arguments, nullptr},
    {"fprintf", 0, 1, all_arguments, nullptr},
    {"__fprintf_chk", 0, 2, all_arguments, nullptr},
    {"puts", -1, 0, 1, "%s\n"},
    {"fputs", 1, 0, 1, "%s"},
    {"putchar", -1, 0, 1, "%c"},
    {"fflush", 0, 0, 0, ""},
};

const std::map<StringRef, enum call_kind> special_functions = {
    {"__assert_fail", CALL_ASSERT},
    {"exit", CALL_EXIT},
    {"abort", CALL_ABORT},
    {"trap", CALL_ABORT},
    {"__atomic_thread_fence", CALL_FENCE},
    {"__c11_atomic_thread_fence", CALL_FENCE},
    {"__sync_synchronize", CALL_FENCE},
    {"__atomic_signal_fence", CALL_NOTHING},
    {"__c11_atomic_signal_fence", CALL_NOTHING},
    {"constant_p", CALL_NOTHING},
};

// GCC's older builtins, as the newer ones that they stand for. The last two have none: they take
// the
// expected value itself, and give the old one or whether it was that.
const std::map<StringRef, const char *> sync_builtins = {
    {"__sync_fetch_and_add", "__atomic_fetch_add"},
    {"__sync_add_and_fetch", "__atomic_add_fetch"},
    {"__sync_fetch_and_sub", "__atomic_fetch_sub"},
    {"__sync_sub_and_fetch", "__atomic_sub_fetch"},
    {"__sync_fetch_and_and", "__atomic_fetch_and"},
    {"__sync_and_and_fetch", "__atomic_and_fetch"},
    {"__sync_fetch_and_xor", "__atomic_fetch_xor"},
    {"__sync_xor_and_fetch", "__atomic_xor_fetch"},
    {"__sync_fetch_and_or", "__atomic_fetch_or"},
    {"__sync_or_and_fetch", "__atomic_or_fetch"},
    {"__sync_val_compare_and_swap", "__atomic_exchange_if"},
    {"__sync_bool_compare_and_swap", "__atomic_exchange_if_bool"},
};

StringRef plain_name(StringRef name) {
  name.consume_front("__builtin_");
  return name;
}

// The definition in this file that an `alias` attribute names, or else the function's own.
const FunctionDecl *definition_of(ASTContext &ast, const FunctionDecl *function) {
  llvm::DenseSet<const FunctionDecl *> passed;
  while (function && passed.insert(function).second) {
    const FunctionDecl *definition = function->getDefinition();
    const auto *alias = definition ? definition->getAttr<AliasAttr>() : nullptr;
    if (!alias) return definition && definition->getBody() ? definition : nullptr;
    function = ast.getTranslationUnitDecl()
                   ->lookup(&ast.Idents.get(alias->getAliasee()))
                   .find_first<FunctionDecl>();
  }
  return nullptr;
}

// Compilers take every definition of an inline function to be the same.
bool is_replaceable(const struct semantics &host, const FunctionDecl *function) {
  if (!function->isExternallyVisible() || function->isInlined()) return false;
  return function->isWeak() ||
         (host.shared_code && host.interposes && function->getVisibility() == DefaultVisibility);
}

int stream_number(const Expr *given) {
  const auto *name = dyn_cast<DeclRefExpr>(given->IgnoreParenImpCasts());
  const auto *stream = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (!stream || stream->hasLocalStorage()) return 0;
  return stream->getName() == "stdout" ? 1 : stream->getName() == "stderr" ? 2 : 0;
}

} // namespace

// The user may have a function of their own with a name that the C library also has, or rename one
// by an asm label or `#pragma redefine_extname`.
bool Lowering::is_the_systems(const FunctionDecl *declared) const {
  const auto *label = declared->getAttr<AsmLabelAttr>();
  if (label && label->getLabel() != declared->getName() && !in_system_header(label->getLocation()))
    return false;
  if (const FunctionDecl *definition = declared->getDefinition())
    return in_system_header(definition->getLocation());
  return declared->getBuiltinID() || llvm::any_of(declared->redecls(), [&](const Decl *other) {
           return in_system_header(other->getLocation());
         });
}

struct function *Lowering::new_function(const FunctionDecl *declared) {
  const FunctionDecl *latest = declared->getMostRecentDecl();
  const auto *label = latest->getAttr<AsmLabelAttr>();
  struct function *made = NEW(struct function);
  made->name = keep(declared->getName());
  made->symbol = label ? keep(label->getLabel()) : made->name;
  made->offset = offset(declared->getLocation());
  made->result = type_of(declared->getReturnType());
  for (const ParmVarDecl *parameter : declared->parameters()) {
    *APPEND(made->parameters) = variable_of(parameter);
    variable_of(parameter)->function = made;
  }
  made->is_variadic = declared->isVariadic();
  made->is_declared_pure = latest->hasAttr<PureAttr>() || latest->hasAttr<ConstAttr>();
  made->returns_twice =
      latest->hasAttr<ReturnsTwiceAttr>() || declared->getName().ends_with("setjmp");
  made->never_returns = latest->isNoReturn();
  return made;
}

struct function *Lowering::defined_function(const FunctionDecl *definition) {
  if (!bodies.insert(definition)) return functions[definition->getCanonicalDecl()];
  struct function *made = new_function(definition);
  made->kind = CALL_VISIBLE;
  made->range = range(definition->getSourceRange());
  made->is_offered =
      definition->isExternallyVisible() &&
      (!definition->isInlined() || definition->isInlineDefinitionExternallyVisible());
  made->is_replaceable = is_replaceable(file_semantics(unit), definition->getMostRecentDecl());
  return functions[definition->getCanonicalDecl()] = made;
}

struct function *Lowering::function_of(const FunctionDecl *declared) {
  if (struct function *known = callees.lookup(declared->getCanonicalDecl())) return known;
  declared = declared->getMostRecentDecl();
  StringRef name = declared->getName();
  bool system = is_the_systems(declared);
  const library_function *library = system ? library_find(name.str().c_str()) : nullptr;
  auto special = system ? special_functions.find(plain_name(name)) : special_functions.end();
  const FunctionDecl *definition = definition_of(ast, declared);
  // The C library's headers hold bodies that only stand in for its real functions.
  bool has_body = definition && !(system && definition->hasAttr<GNUInlineAttr>());
  // Older codes ask OpenMP without including its header.
  bool is_foreign = system || name.starts_with("kpar_") || name.starts_with("omp_get_");
  enum call_kind kind = name == "kpar_view_fail"             ? CALL_CHECK
                        : library                            ? CALL_LIBRARY
                        : special != special_functions.end() ? special->second
                        : has_body                           ? CALL_VISIBLE
                        : is_foreign                         ? CALL_FOREIGN
                                                             : CALL_EXTERNAL;
  struct function *made =
      kind == CALL_VISIBLE ? defined_function(definition) : new_function(declared);
  if (kind == CALL_VISIBLE && definition != declared->getDefinition() &&
      is_replaceable(file_semantics(unit), declared))
    made = aliases.emplace_back(new_function(declared), made).first;
  made->kind = kind;
  made->library = library;
  return callees[declared->getCanonicalDecl()] = made;
}

// Gives all ways to print on stdout and stderr one form.
bool Lowering::add_printing(const CallExpr *call, Node *made) {
  const Printing *known = llvm::find_if(printing_functions, [&](const Printing &each) {
    return plain_name(made->function->name) == each.name &&
           static_cast<int>(call->getNumArgs()) > each.stream_at;
  });
  if (known == std::end(printing_functions)) return false;
  int stream = known->stream_at < 0 ? 1 : stream_number(call->getArg(known->stream_at));
  if (!stream) return false;
  made->function = new struct function(*made->function);
  made->function->kind = CALL_PRINT;
  struct range start = {made->range.begin, made->range.begin};
  add_child(made, integer_constant(unit.types.int_type, stream, start));
  if (known->format) {
    const struct type *type = array_of(unit.types.char_type, strlen(known->format) + 1);
    add_child(made, wrap(NODE_DECAY, pointer_to(type->element),
                         string_node(type, known->format, 1, start)));
  }
  for (unsigned i = known->first; i < call->getNumArgs() && i - known->first < known->count; i++)
    add_child(made, expression(call->getArg(i)));
  return true;
}

// Null for any other call. Clang has added the operand's size to the name.
Node *Lowering::sync_builtin(const CallExpr *call) {
  if (!call->getBuiltinCallee()) return nullptr;
  auto known = sync_builtins.find(call->getDirectCallee()->getName().rsplit('_').first);
  if (known == sync_builtins.end() || !call->getArg(1)->getType()->isIntegerType()) return nullptr;
  Node *made = new_expression(NODE_ATOMIC, call, {expression(call->getArg(0))});
  add_child(made, integer_constant(unit.types.int_type, __ATOMIC_SEQ_CST,
                                   {made->range.begin, made->range.begin}));
  add_child(made, expression(call->getArg(1)));
  if (strstr(known->second, "exchange")) add_child(made, expression(call->getArg(2)));
  made->text = known->second;
  return made;
}

Node *Lowering::call(const CallExpr *call) {
  if (Node *made = sync_builtin(call)) return made;
  const FunctionDecl *callee = call->getDirectCallee();
  struct function *called = callee ? function_of(callee) : nullptr;
  if (called && called->kind != CALL_VISIBLE && call->getBuiltinCallee())
    if (Node *value = constant(call)) return value;
  Node *made = new_expression(NODE_CALL, call, {callee ? nullptr : expression(call->getCallee())});
  made->function = called;
  function->names_errno |= callee && callee->getName() == "__errno_location";
  if (called && called->kind == CALL_FOREIGN && add_printing(call, made)) return made;
  for (const Expr *given : call->arguments()) {
    if (call->isUnevaluatedBuiltinCall(ast))
      add_unevaluated(made, given);
    else
      add_child(made, given->isGLValue() ? wrap(NODE_ADDRESS, pointer_to(type_of(given->getType())),
                                                expression(given))
                                         : expression(given));
  }
  return made;
}

// GCC's __atomic builtins and Clang's __c11_atomic ones, to which <stdatomic.h> expands.
Node *Lowering::atomic(const AtomicExpr *operation) {
  StringRef name = operation->getOpAsString();
  if (!name.starts_with("__atomic_") && !name.starts_with("__c11_atomic_"))
    return other(operation, "a GPU cannot do this atomic operation");
  bool has_order = !name.ends_with("_init");
  unsigned count = operation->getNumSubExprs() + !has_order;
  Node *made = new_expression(
      NODE_ATOMIC, operation,
      {expression(operation->getPtr()), has_order ? expression(operation->getOrder()) : nullptr});
  if (count > 2) add_child(made, expression(operation->getVal1()));
  if (count > 3) add_child(made, expression(operation->getVal2()));
  if (count > 4) add_child(made, expression(operation->getOrderFail()));
  if (count > 5) add_child(made, expression(operation->getWeak()));
  made->text = keep(name);
  return made;
}

} // namespace kpar
