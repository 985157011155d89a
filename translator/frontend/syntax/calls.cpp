// What a call in a kernel calls, and all the functions that a piece of code reaches.
#include "calls.h"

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

const std::map<StringRef, Call::Kind> special_functions = {
    {"__assert_fail", Call::Assert},
    {"exit", Call::Exit},
    {"abort", Call::Abort},
    {"trap", Call::Abort},
    {"__atomic_thread_fence", Call::Fence},
    {"__c11_atomic_thread_fence", Call::Fence},
    {"__sync_synchronize", Call::Fence},
    {"__atomic_signal_fence", Call::Nothing},
    {"__c11_atomic_signal_fence", Call::Nothing},
    {"constant_p", Call::Nothing},
};

StringRef plain_name(const FunctionDecl *function) {
  StringRef name = function->getName();
  name.consume_front("__builtin_");
  return name;
}

bool in_system_header(const File &file, const Decl *declaration) {
  return file.line(declaration)->system;
}

// By an asm label or `#pragma redefine_extname` of the user's.
bool is_renamed(const File &file, const FunctionDecl *function) {
  const auto *label = function->getAttr<AsmLabelAttr>();
  return label && label->getLabel() != function->getName() &&
         !file.line(file.offset(label->getLocation()))->system;
}

// The definition in this file that an `alias` attribute names, or else the function itself.
const FunctionDecl *without_alias(const File &file, const FunctionDecl *function) {
  llvm::DenseSet<const FunctionDecl *> passed;
  for (const FunctionDecl *at = function; at && passed.insert(at).second;) {
    const FunctionDecl *definition = at->getDefinition();
    const auto *alias = definition ? definition->getAttr<AliasAttr>() : nullptr;
    if (!alias) return definition && at != function ? definition : function;
    at = file.ast.getTranslationUnitDecl()
             ->lookup(&file.ast.Idents.get(alias->getAliasee()))
             .find_first<FunctionDecl>();
  }
  return function;
}

// Compilers take every definition of an inline function to be the same.
bool is_replaceable(const File &file, const FunctionDecl *function) {
  const struct semantics &host = file.options.semantics();
  if (!function->isExternallyVisible() || function->isInlined()) return false;
  return function->isWeak() ||
         (host.shared_code && host.interposes && function->getVisibility() == DefaultVisibility);
}

// The user may have a function of their own with a name that the C library also has.
bool is_the_systems(const File &file, const FunctionDecl *function) {
  if (is_renamed(file, function)) return false;
  if (const FunctionDecl *definition = function->getDefinition())
    return in_system_header(file, definition);
  return function->getBuiltinID() || llvm::any_of(function->redecls(), [&](const Decl *d) {
           return in_system_header(file, d);
         });
}

int stream_number(const Expr *argument) {
  const VarDecl *stream = named_variable(argument);
  if (!stream || stream->hasLocalStorage()) return 0;
  return stream->getName() == "stdout" ? 1 : stream->getName() == "stderr" ? 2 : 0;
}

void recognise_printing(const CallExpr *expression, Call &call) {
  for (const Printing &known : printing_functions) {
    int count = static_cast<int>(expression->getNumArgs());
    if (plain_name(call.function) != known.name || count <= known.stream_at) continue;
    call.stream = known.stream_at < 0 ? 1 : stream_number(expression->getArg(known.stream_at));
    call.kind = call.stream ? Call::Print : Call::Foreign;
    call.format = known.format;
    call.arguments.clear();
    for (unsigned i = known.first; i < expression->getNumArgs() && i - known.first < known.count;
         i++)
      call.arguments.push_back(expression->getArg(i));
  }
}

} // namespace

bool Call::is_declared_pure() const {
  return function && (function->hasAttr<PureAttr>() || function->hasAttr<ConstAttr>());
}

const FunctionDecl *named_function(const Expr *expression) {
  const auto *name = dyn_cast<DeclRefExpr>(bare(expression));
  return name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
}

Call classify(const File &file, const FunctionDecl *function) {
  if (!function) return {};
  function = function->getMostRecentDecl();
  if (function->getName() == "kpar_view_fail") return {Call::Check, function};
  bool system = is_the_systems(file, function);
  if (system) {
    if (const library_function *known = library_find(function->getName().str().c_str()))
      return {Call::Library, function, known};
    auto special = special_functions.find(plain_name(function));
    if (special != special_functions.end()) return {special->second, function};
  }
  // The C library's headers hold bodies that only stand in for its real functions.
  const FunctionDecl *definition = without_alias(file, function)->getDefinition();
  if (definition && definition->getBody() && !(system && definition->hasAttr<GNUInlineAttr>()))
    return {Call::Visible, definition, nullptr,
            is_replaceable(file, function) ? function : nullptr};
  return {system || function->getName().starts_with("kpar_") ? Call::Foreign : Call::External,
          function};
}

Call classify(const File &file, const CallExpr *expression) {
  Call call = classify(file, expression->getDirectCallee());
  call.arguments.assign(expression->arg_begin(), expression->arg_end());
  if (call.kind == Call::Foreign) recognise_printing(expression, call);
  return call;
}

Callees::Callees(const File &file, const Stmt *start, ArrayRef<const Expr *> named) {
  scan(file, start, nullptr);
  for (const Expr *name : named) add(file, classify(file, named_function(name)), name, nullptr);
}

void Callees::scan(const File &file, const Stmt *statement, const FunctionDecl *caller) {
  walk(file, statement, [&](const Stmt *node) {
    if (const auto *call = dyn_cast<CallExpr>(node)) add(file, classify(file, call), call, caller);
    costly |= may_repeat(file, node) || isa<GotoStmt>(node);
    if (const Directive *directive = caller ? nullptr : file.directive(node))
      for (const Expr *name : directive->operators())
        add(file, classify(file, named_function(name)), name, caller);
    return true;
  });
}

void Callees::add(const File &file, const Call &call, const Expr *at, const FunctionDecl *caller) {
  kinds.insert(call.kind);
  costly |= call.is_unknown() || call.kind == Call::Print || (call.library && call.library->costly);
  if (call.kind == Call::External) external.insert(call.function);
  if (call.replaceable) replaceable.insert(call.replaceable);
  if (call.kind != Call::Visible) return;
  auto [entry, is_new] = entries.insert({call.function, {at, caller, true}});
  if (!is_new) {
    if (entry->second.open) recursive = costly = true;
    return;
  }
  order.push_back(call.function);
  scan(file, call.function->getBody(), call.function);
  entries[call.function].open = false;
}

vector<Note> Callees::chain(const FunctionDecl *function) const {
  vector<Note> notes;
  for (auto it = entries.find(function); it != entries.end(); it = entries.find(it->second.caller))
    notes.push_back({it->second.call, quote(it->first) + " is called here"});
  return notes;
}

} // namespace kpar
