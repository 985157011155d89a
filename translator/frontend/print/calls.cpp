// Calls and atomic operations for the device.
#include "printer.h"

namespace kpar {

// Each has the type of its parameter, or its own where there is none, so C++ picks no other
// overload.
string Printer::arguments(const Call &call, size_t first) {
  vector<string> list;
  bool declared = call.kind == Call::Visible || call.kind == Call::External;
  for (size_t i = first; i < call.arguments.size(); i++) {
    const Expr *argument = call.arguments[i];
    if (declared && i < call.function->getNumParams())
      list.push_back(as(call.function->getParamDecl(i)->getType(), argument));
    else if (argument->getType()->isAnyComplexType())
      list.push_back(expression(argument));
    else
      list.push_back("(" + types.value_name(argument->getType()) + ")" + tight(argument));
  }
  return llvm::join(list, ", ");
}

string Printer::call(const CallExpr *node) {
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
    return device.function_name(call.function, call.kind == Call::Visible) + "(" + arguments(call) +
           ")";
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

// GCC's __atomic builtins and Clang's __c11_atomic ones, to which <stdatomic.h> expands.
string Printer::atomic_builtin(const AtomicExpr *operation) {
  StringRef name = operation->getOpAsString();
  bool c11 = name.consume_front("__c11_atomic_");
  QualType type = without_atomic(operation->getPtr()->getType()->getPointeeType());
  if ((!c11 && !name.consume_front("__atomic_")) ||
      !types.is_supported(file.ast.getAtomicType(type)))
    return refuse(operation, "a GPU cannot do this atomic operation");
  bool by_value = name.consume_back("_n") || c11, exchanges = name.starts_with("compare_exchange");
  string own = types.value_name(type), fence;
  if (name != "init" && constant_integer(file, operation->getOrder()) != 0)
    fence = "kpar::atomic_fence();\n";
  auto value = [&](const Expr *given) { return by_value ? as(type, given) : "*" + tight(given); };

  string text = "({\n" + own + " *kpar_at = (" + own + " *)" + tight(operation->getPtr()) + ";\n",
         result = "kpar_old", access;
  if (name == "load") {
    access = "kpar::atomic_load(kpar_at)";
    if (!by_value) result = "(void)(*" + tight(operation->getVal1()) + " = kpar_old)";
  } else if (name == "store" || name == "init" || name == "exchange") {
    text += own + " kpar_by = " + value(operation->getVal1()) + ";\n";
    access = name == "exchange" ? "kpar::atomic_exchange(kpar_at, kpar_by)"
                                : "(kpar::atomic_store(kpar_at, kpar_by), 0)";
    if (name == "exchange" && !by_value)
      result = "(void)(*" + tight(operation->getVal2()) + " = kpar_old)";
  } else if (exchanges) {
    text += own + " *kpar_expected = (" + own + " *)" + tight(operation->getVal1()) + ";\n" + own +
            " kpar_by = " + value(operation->getVal2()) + ";\n";
    access = "kpar::atomic_compare_exchange(kpar_at, kpar_expected, kpar_by)";
  } else {
    static const std::map<StringRef, string> operators = {
        {"add", "+"}, {"sub", "-"}, {"and", "&"}, {"or", "|"}, {"xor", "^"}};
    bool gives_new = name.consume_back("_fetch");
    name.consume_front("fetch_");
    if (!operators.count(name)) return refuse(operation, "a GPU cannot do this atomic operation");
    // GCC's builtins move a pointer by bytes.
    string next = "(" + own + ")(" + (type->isPointerType() && !c11 ? "(char *)" : "") +
                  "kpar_old " + operators.at(name) + " kpar_by)";
    text += "auto kpar_by = " + expression(operation->getVal1()) + ";\n";
    access = type->isPointerType() ? "kpar::atomic_update(kpar_at, [&](" + own +
                                         " kpar_old) { return " + next + "; })"
                                   : "kpar::atomic_" + name.str() + "(kpar_at, kpar_by)";
    if (gives_new) result = next;
  }
  return text + fence + "auto kpar_old = " + access + ";\n" + fence + result + ";\n})";
}

// The statement itself says what the update does, with a copy in place of the object.
string Printer::atomic_statement(const AtomicUpdate &atomic) {
  const Update &update = atomic.update;
  QualType type = without_atomic(update.object->getType());
  string own = types.value_name(type);
  string text = line(update.statement) + "{\n" + own + " *kpar_object = (" + own + " *)&" +
                tight(update.object) + ";\n";
  const Expr *operand = update.operands.empty() ? nullptr : update.operands[0];
  text += operand ? types.value_name(operand->getType()) +
                        " kpar_operand = " + expression(operand) + ";\n"
                  : "int kpar_operand = 1;\n";
  string capture = atomic.capture ? expression(atomic.capture) : "";

  llvm::SaveAndRestore outer_names(names);
  for (const Expr *mention : update.mentions) names.expressions[mention] = "kpar_new";
  for (const Expr *spelled : update.operands) names.expressions[spelled] = "kpar_operand";
  bool same_type = operand && types.value_name(bare(operand)->getType()) == own;
  string native = atomic.native() ? atomic.native() : "";
  if (update.op == REDUCE_ADD && type->isRealFloatingType())
    native = update.subtracts ? "sub" : "add";
  if ((update.op == REDUCE_MIN || update.op == REDUCE_MAX) && same_type && type->isIntegerType())
    native = operator_name(*update.op);
  if (!update.op && update.mentions.size() == 1 && !isa<CompoundAssignOperator>(update.statement))
    native = "exchange";
  string access = native.empty()
                      ? "kpar::atomic_update(kpar_object, [&](" + own + " kpar_new) {\n" +
                            statement(update.statement) + "return kpar_new;\n})"
                      : "kpar::atomic_" + native + "(kpar_object, (" + own + ")kpar_operand)";
  if (!atomic.capture) return text + access + ";\n}\n";
  return text + own + " kpar_new = " + access + ";\n" + capture + " = " +
         as(atomic.capture->getType(), cast<Expr>(update.statement)) + ";\n}\n";
}

} // namespace kpar
