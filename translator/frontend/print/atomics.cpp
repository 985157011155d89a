// Atomic builtins, and statements under the `atomic` directive, for the device.
#include "printer.h"

namespace kpar {

// One builtin, on the object at `kpar_at`. What `access` gives is called `kpar_old`.
struct AtomicSteps {
  string operands, access, result = "kpar_old";
};

// A load, store or exchange. GCC's generic forms take and give their values by address.
AtomicSteps Printer::atomic_move(const AtomicExpr *operation, StringRef name, QualType type,
                                 bool by_value) {
  string own = types.value_name(type);
  auto by = [&](const Expr *given) -> string {
    return own + " kpar_by = " + (by_value ? as(type, given) : "*" + tight(given)) + ";\n";
  };
  auto result_in = [&](const Expr *place) { return "(void)(*" + tight(place) + " = kpar_old)"; };
  AtomicSteps steps;
  if (name == "load") {
    steps.access = "kpar::atomic_load(kpar_at)";
    if (!by_value) steps.result = result_in(operation->getVal1());
  } else if (name == "exchange") {
    steps = {by(operation->getVal1()), "kpar::atomic_exchange(kpar_at, kpar_by)"};
    if (!by_value) steps.result = result_in(operation->getVal2());
  } else if (name.starts_with("compare_exchange")) {
    steps.operands =
        own + " *kpar_expected = (" + own + " *)" + tight(operation->getVal1()) + ";\n";
    steps.operands += by(operation->getVal2());
    steps.access = "kpar::atomic_compare_exchange(kpar_at, kpar_expected, kpar_by)";
  } else {
    steps = {by(operation->getVal1()), "(kpar::atomic_store(kpar_at, kpar_by), 0)"};
  }
  return steps;
}

AtomicSteps Printer::atomic_arithmetic(const AtomicExpr *operation, StringRef name, QualType type,
                                       bool moves_by_bytes) {
  static const std::map<StringRef, string> operators = {
      {"add", "+"}, {"sub", "-"}, {"and", "&"}, {"or", "|"}, {"xor", "^"}};
  bool gives_new = name.consume_back("_fetch");
  name.consume_front("fetch_");
  if (!operators.count(name))
    return {"", refuse(operation, "a GPU cannot do this atomic operation")};
  string own = types.value_name(type);
  string next = "(" + own + ")(" + (type->isPointerType() && moves_by_bytes ? "(char *)" : "") +
                "kpar_old " + operators.at(name) + " kpar_by)";
  string access = type->isPointerType() ? "kpar::atomic_update(kpar_at, [&](" + own +
                                              " kpar_old) { return " + next + "; })"
                                        : "kpar::atomic_" + name.str() + "(kpar_at, kpar_by)";
  return {"auto kpar_by = " + expression(operation->getVal1()) + ";\n", access,
          gives_new ? next : "kpar_old"};
}

// GCC's __atomic builtins and Clang's __c11_atomic ones, to which <stdatomic.h> expands.
Printed Printer::atomic_builtin(const AtomicExpr *operation) {
  StringRef name = operation->getOpAsString();
  bool c11 = name.consume_front("__c11_atomic_");
  QualType type = without_atomic(operation->getPtr()->getType()->getPointeeType());
  if ((!c11 && !name.consume_front("__atomic_")) ||
      !types.is_supported(file.ast.getAtomicType(type)))
    return refuse(operation, "a GPU cannot do this atomic operation");
  bool by_value = name.consume_back("_n") || c11;
  bool relaxed = name == "init" || constant_integer(file, operation->getOrder()) == 0;
  string own = types.value_name(type), fence = relaxed ? "" : "kpar::atomic_fence();\n";
  string object = own + " *kpar_at = (" + own + " *)" + tight(operation->getPtr()) + ";\n";
  AtomicSteps steps = name.contains("fetch") ? atomic_arithmetic(operation, name, type, !c11)
                                             : atomic_move(operation, name, type, by_value);
  return "({\n" + object + steps.operands + fence + "auto kpar_old = " + steps.access + ";\n" +
         fence + steps.result + ";\n})";
}

// The device has more native operations than those that it shares with the host.
static const char *native_on_device(const AtomicUpdate &atomic, bool operand_has_same_type) {
  const Update &update = atomic.update;
  QualType type = without_atomic(update.object->getType());
  if (update.op == REDUCE_ADD && type->isRealFloatingType())
    return update.subtracts ? "sub" : "add";
  if ((update.op == REDUCE_MIN || update.op == REDUCE_MAX) && operand_has_same_type &&
      type->isIntegerType())
    return operator_name(*update.op);
  if (update.is_store()) return "exchange";
  return atomic.native();
}

// The statement itself says what the update does, with a copy in place of the object.
Printed Printer::atomic_statement(const AtomicUpdate &atomic, Captured captured) {
  const Update &update = atomic.update;
  QualType type = without_atomic(update.object->getType());
  string own = types.value_name(type);
  string text = line(update.statement);
  text += "{\n" + own + " *kpar_object = (" + own + " *)&" + tight(update.object) + ";\n";
  const Expr *operand = update.operands.empty() ? nullptr : update.operands[0];
  text += operand ? in_order({types.value_name(operand->getType()),
                              " kpar_operand = ", expression(operand), ";\n"})
                  : "int kpar_operand = 1;\n";
  string capture = atomic.capture ? expression(atomic.capture) : "";

  llvm::SaveAndRestore outer_names(names);
  for (const Expr *mention : update.mentions) names.expressions[mention] = "kpar_new";
  for (const Expr *spelled : update.operands) names.expressions[spelled] = "kpar_operand";
  bool same_type = operand && types.value_name(bare(operand)->getType()) == own;
  const char *native = native_on_device(atomic, same_type);
  string access =
      !native ? "kpar::atomic_update(kpar_object, [&](" + own + " kpar_new) {\n" +
                    statement(update.statement) + "return kpar_new;\n})"
              : "kpar::atomic_" + string(native) + "(kpar_object, (" + own + ")kpar_operand)";
  if (!atomic.capture) return text + access + ";\n}\n";
  text += own + " kpar_new = " + access + ";\n";
  if (captured == Captured::After) text += statement(update.statement);
  QualType wanted = atomic.capture->getType();
  return text + capture + " = " +
         (captured == Captured::Expression ? as(wanted, cast<Expr>(update.statement))
                                           : convert(wanted, type, "kpar_new")) +
         ";\n}\n";
}

} // namespace kpar
