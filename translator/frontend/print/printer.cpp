// What the variables of a kernel or a function are called on the device.
#include "printer.h"

namespace kpar {

Printer::Printer(DeviceFile &device, const FunctionDecl *function, const Stmt *body,
                 Captures *captures, struct kernel *kernel, vector<Note> chain)
    : types(device.types), device(device), file(device.file), function(function),
      host(semantics_of(file, function)), captures(captures), kernel(kernel),
      chain(std::move(chain)),
      has_jumps(
          contains(file, body, [](const Stmt *node) { return isa<LabelStmt, SwitchStmt>(node); })),
      demands_shared(contains(file, body, [&](const Stmt *node) {
        const Expr *level =
            file.directive(node) ? file.directive(node)->value(CLAUSE_LEVEL) : nullptr;
        return level && constant_integer(file, level) == 0;
      })) {
  if (captures) launch.emplace(file, *captures);
}

// Unique in the whole function, since the scopes of C and C++ differ.
Printed Printer::fresh_name(StringRef wanted) {
  string name = device_identifier(wanted);
  unsigned count = ++taken[name];
  return count == 1 ? name : name + to_string(count);
}

Printed Printer::name_of(Root &root) {
  if (root.global) return root.name = device.global_name(root.variable);
  if (!root.name.empty()) return root.name;
  SmallVector<StringRef, 4> words;
  llvm::SplitString(root.text, words, " ()[].->*&+");
  return root.name = fresh_name(StringRef(llvm::join(words, "_")).take_front(40));
}

Printed Printer::refuse(Where where, const string &what) {
  if (file.options.cuda)
    file.error(where,
               what + "; move it out of the kernel, or add on(host) to the kernel's directive",
               chain);
  return "0";
}

Printed Printer::extent(QualType type, Where where) {
  const VariableArrayType *array = file.ast.getAsVariableArrayType(type);
  if (!array) return "1";
  if (string known = extents.lookup(array->getSizeExpr()); !known.empty()) return known;
  std::optional<string> outer = captures ? captures->outer_extent(array) : std::nullopt;
  if (!outer) return refuse(where, "the size of this array type is not known on the GPU");
  return extents[array->getSizeExpr()] = pass("extent", *outer);
}

Printed Printer::pass(const string &text, const string &value) {
  Root &root =
      captures->add({KPAR_ARGUMENT_VALUE, text, file.ast.LongTy, nullptr, "(long)(" + value + ")"});
  root.passed = true;
  return name_of(root);
}

Printed Printer::variable(const DeclRefExpr *name) {
  const VarDecl *named = named_variable(name);
  if (!named)
    return refuse(name, "a GPU cannot use a pointer to the function " + quote(name->getDecl()));
  if (string local = names.variables.lookup(named); !local.empty()) return local;
  if (named->getName() == "signgam")
    return refuse(name, "on a GPU lgamma does not set 'signgam' (lgamma_r would do)");
  if (is_constant(file, named))
    return table_lvalue(named->getType(), named->getAnyInitializer(), named->getName());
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

Printed Printer::function_name(const Expr *name) {
  Call call = classify(file, named_function(name));
  if (call.kind != Call::Visible && call.kind != Call::External)
    return refuse(name, "a GPU cannot run this function");
  return device.function_name(call.function, call.kind == Call::Visible);
}

Printed Printer::signature(const FunctionDecl *callee, const string &name) {
  vector<string> parameters;
  for (const ParmVarDecl *parameter : callee->parameters()) {
    string own = names.variables[parameter] = fresh_name(parameter->getName());
    parameters.push_back(types.value_name(parameter->getType()) + " " + own);
  }
  return types.value_name(callee->getReturnType()) + " " + name + "(" +
         llvm::join(parameters, ", ") + ")";
}

} // namespace kpar
