// Names on the device, and the functions, globals and constants that kernels reach.
#include "printer.h"

namespace kpar {

Printer::Printer(DeviceFile &device, const FunctionDecl *function, const Stmt *body,
                 Captures *captures, struct kernel *kernel, vector<Note> chain)
    : types(device.types), device(device), file(device.file), function(function),
      captures(captures), kernel(kernel), chain(std::move(chain)),
      has_jumps(
          contains(file, body, [](const Stmt *node) { return isa<LabelStmt, SwitchStmt>(node); })),
      demands_shared(contains(file, body, [&](const Stmt *node) {
        const Expr *level =
            file.directive(node) ? file.directive(node)->value(CLAUSE_LEVEL) : nullptr;
        return level && constant_integer(file, level) == 0;
      })) {}

// Unique in the whole function, since the scopes of C and C++ differ.
string Printer::fresh_name(StringRef wanted) {
  string name = device_identifier(wanted);
  unsigned count = ++taken[name];
  return count == 1 ? name : name + to_string(count);
}

string Printer::name_of(Root &root) {
  if (root.global) return root.name = device.global_name(root.variable);
  if (!root.name.empty()) return root.name;
  SmallVector<StringRef, 4> words;
  llvm::SplitString(root.text, words, " ()[].->*&+");
  return root.name = fresh_name(StringRef(llvm::join(words, "_")).take_front(40));
}

string Printer::refuse(Where where, const string &what) {
  if (file.options.cuda)
    file.error(where,
               what + "; move it out of the kernel, or add on(host) to the kernel's directive",
               chain);
  return "0";
}

string Printer::extent(QualType type, Where where) {
  const VariableArrayType *array = file.ast.getAsVariableArrayType(type);
  if (!array) return "1";
  if (string known = extents.lookup(array->getSizeExpr()); !known.empty()) return known;
  std::optional<string> host = captures ? captures->outer_extent(array) : std::nullopt;
  if (!host) return refuse(where, "the size of this array type is not known on the GPU");
  return extents[array->getSizeExpr()] = pass("extent", *host);
}

string Printer::pass(const string &text, const string &host) {
  Root &root =
      captures->add({KPAR_ARGUMENT_VALUE, text, file.ast.LongTy, nullptr, "(long)(" + host + ")"});
  root.passed = true;
  return name_of(root);
}

size_t Printer::request(const string &text, const string &bytes, size_t alignment,
                        kpar_scratch_owner owner, kpar_scratch_level level) {
  *APPEND(kernel->scratch) = {keep(text), keep(bytes), alignment, owner, level};
  return kernel->scratch.count - 1;
}

string Printer::variable(const DeclRefExpr *name) {
  const VarDecl *named = named_variable(name);
  if (!named)
    return refuse(name, "a GPU cannot use a pointer to the function " + quote(name->getDecl()));
  if (string local = names.variables.lookup(named); !local.empty()) return local;
  if (named->getName() == "signgam")
    return refuse(name, "on a GPU lgamma does not set 'signgam' (lgamma_r would do)");
  if (is_constant(file, named)) {
    const Expr *value = named->getAnyInitializer(named);
    string type = types.name(named->getType());
    if (!device.names.count(named)) {
      string own = device_identifier(named->getName()) + "c" + to_string(device.names.size());
      device.declarations += "static __device__ " + type + " const " + own + " = " +
                             constant(named->getType(), value) + ";\n";
      device.names[named] = own;
    }
    return "const_cast<" + type + " &>(" + device.names[named] + ")";
  }
  Root *root = captures ? captures->variable(named, false) : nullptr;
  if (!root && !has_file_scope(named)) {
    if (file.options.cuda)
      file.error(name,
                 "a launch cannot name " + quote(named) +
                     " to send it, and it is no plain constant; declare it at file scope",
                 chain);
    return "0";
  }
  bool object = root ? root->kind == KPAR_ARGUMENT_OBJECT : is_global_object(file, named);
  string own = root ? name_of(*root) : device.global_name(named);
  if (!object) return own;
  // Declarations of one array may differ in whether they give its size.
  string type = types.name(name->getType());
  if (type !=
      types.name(root && !root->global ? root->type : named->getMostRecentDecl()->getType()))
    own = "((" + type + " *)" + own + ")";
  return has_open_size(name->getType()) ? own : "(*" + own + ")";
}

string Printer::function_name(const Expr *name) {
  Call call = classify(file, named_function(name));
  if (call.kind != Call::Visible && call.kind != Call::External)
    return refuse(name, "a GPU cannot run this function");
  return device.function_name(call.function, call.kind == Call::Visible);
}

string Printer::signature(const FunctionDecl *callee, const string &name) {
  vector<string> parameters;
  for (const ParmVarDecl *parameter : callee->parameters()) {
    string own = names.variables[parameter] = fresh_name(parameter->getName());
    parameters.push_back(types.value_name(parameter->getType()) + " " + own);
  }
  return types.value_name(callee->getReturnType()) + " " + name + "(" +
         llvm::join(parameters, ", ") + ")";
}

string DeviceFile::global_name(const VarDecl *variable) {
  if (string known = names.lookup(variable); !known.empty()) return known;
  string name = names[variable] = device_identifier(variable->getName()) + "global" + suffix;
  QualType type = variable->getMostRecentDecl()->getType();
  declarations +=
      "extern \"C\" { __constant__ " +
      (is_global_object(file, variable) ? types.name(type) + " *" : types.value_name(type) + " ") +
      name + "; }\n";
  return name;
}

string DeviceFile::function_name(const FunctionDecl *function, bool defined) {
  if (string known = names.lookup(function); !known.empty()) return known;
  string name = names[function] = device_identifier(function->getName()) + "function";
  string prototype = Printer(*this, function, nullptr, nullptr, nullptr).signature(function, name);
  declarations += (!defined || exported.count(function) ? "extern \"C\" __device__ "
                                                        : "static __device__ inline ") +
                  prototype + ";\n";
  return name;
}

unsigned DeviceFile::print_function(const FunctionDecl *function, vector<Note> chain) {
  if (printed.count(function)) return printed[function];
  Printer printer(*this, function, function->getBody(), nullptr, nullptr, std::move(chain));
  if (function->isVariadic())
    printer.refuse(function, "a GPU cannot run the variadic function " + quote(function));
  string start = printer.line(function->getBody());
  start += (exported.count(function) ? "extern \"C\" __device__ " : "static __device__ inline ") +
           printer.signature(function, function_name(function, true)) + " {\n";
  string body;
  for (const ParmVarDecl *parameter : function->parameters())
    body += printer.declare_extents(parameter->getType());
  for (const Stmt *child : function->getBody()->children()) body += printer.statement(child);
  // C lets a function end without a value that nobody uses. C++ does not.
  if (!function->getReturnType()->isVoidType()) body += "return {};\n";
  functions += start + printer.temporaries + body + "}\n\n";
  return printed[function] = printer.flags;
}

unsigned DeviceFile::print_functions(const Callees &callees, const Note &reason) {
  unsigned flags = 0;
  for (const FunctionDecl *function : callees.functions()) {
    vector<Note> chain = printed.count(function) ? vector<Note>() : callees.chain(function);
    chain.push_back(reason);
    flags |= print_function(function, chain);
  }
  return flags;
}

} // namespace kpar
