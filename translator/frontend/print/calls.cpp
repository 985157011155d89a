// Calls for the device.
#include "printer.h"

namespace kpar {

// Each has the type of its parameter, or its own where there is none, so C++ picks no other
// overload.
Printed Printer::arguments(const Call &call) {
  vector<string> list;
  bool declared = call.kind == Call::Visible || call.kind == Call::External;
  for (size_t i = 0; i < call.arguments.size(); i++) {
    const Expr *argument = call.arguments[i];
    if (declared && i < call.function->getNumParams())
      list.push_back(as(call.function->getParamDecl(i)->getType(), argument));
    else if (argument->getType()->isAnyComplexType())
      list.push_back(expression(argument));
    else
      list.push_back(in_order({"(", types.value_name(argument->getType()), ")", tight(argument)}));
  }
  return llvm::join(list, ", ");
}

Printed Printer::call(const CallExpr *node) {
  Call call = classify(file, node);
  if (call.kind != Call::Visible && node->getBuiltinCallee())
    if (auto value = folded(node)) return *value;
  switch (call.kind) {
  case Call::Visible:
  case Call::External:
    if (!call.function->isVariadic() && call.arguments.size() != call.function->getNumParams())
      return refuse(node, quote(call.function) + " has no prototype that matches this call");
    if (call.kind == Call::External && call.function->isVariadic())
      return refuse(node, "a GPU cannot run the variadic function " + quote(call.function));
    return in_order({device.function_name(call.function, call.kind == Call::Visible), "(",
                     arguments(call), ")"});
  case Call::Library: {
    string text = string(call.library->device) + "(" + arguments(call) + ")";
    return node->getType()->isAnyComplexType()
               ? text
               : "((" + types.value_name(node->getType()) + ")" + text + ")";
  }
  case Call::Print: {
    if (!is_discarded(file.parents(function), node))
      return refuse(node, "on a GPU " + quote(call.function) + " returns no value");
    string format =
        call.format ? quoted(call.format) + string(call.arguments.empty() ? "" : ", ") : "";
    return "(kpar::print(" + to_string(call.stream) + ", " + format + arguments(call) + "), 0)";
  }
  case Call::Check: flags |= KPAR_MAY_FAIL; return "kpar::fail(" + arguments(call) + ")";
  case Call::Assert: return "kpar::assert_fail(" + arguments(call) + ")";
  case Call::Exit: return "kpar::exit(" + arguments(call) + ")";
  case Call::Abort: return "kpar::abort()";
  case Call::Fence: return "kpar::atomic_fence()";
  case Call::Nothing: return "((" + types.value_name(node->getType()) + ")0)";
  case Call::Foreign: return refuse(node, "a GPU cannot run " + quote(call.function));
  case Call::Indirect: break;
  }
  return refuse(node, "a GPU cannot call a function through a pointer");
}

} // namespace kpar
