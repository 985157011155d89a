// Reads one target of a reduction or scan from its clause, and checks its type.
#include "targets.h"

namespace kpar {

namespace {

string type_problem(const File &file, const Target &target) {
  QualType type = target.element;
  reduce_operator op = target.model.op;
  if (type.isConstQualified()) return "is const";
  if (type->isAtomicType()) return "is _Atomic, so it needs no clause";
  if (!file.size_of(type)) return "has no known size";
  if (target.lvalue->refersToBitField())
    return "is a bit-field; reduce into a variable, and store that afterwards";
  if (target.model.is_array && has_location(op))
    return "is an array, but minloc and maxloc take scalars";
  if (op == REDUCE_CUSTOM || target.model.is_location) return "";
  if (type->isPointerType() && target.model.is_array)
    return "holds pointers; keep the elements in one array, and name that";
  if (type->isPointerType())
    return "is a pointer; name a section, as in " + string(target.model.lvalue) +
           "[0:COUNT], or count with an integer";
  if (!type->isArithmeticType())
    return "is not a number; name its members, or give a function and an identity";
  if (op == REDUCE_ADD || op == REDUCE_MULTIPLY)
    return type->isBooleanType() ? "is a _Bool; use || or &&" : "";
  if (type->isAnyComplexType()) return "is complex, which takes + and * only";
  bool bitwise = op == REDUCE_AND || op == REDUCE_OR || op == REDUCE_XOR;
  return bitwise && !type->isIntegerType() ? "is not an integer" : "";
}

bool check_function(const File &file, const Target &target) {
  const FunctionDecl *function = named_function(target.function);
  auto takes_element = [&](const ParmVarDecl *parameter) {
    return parameter->getType()->isPointerType() &&
           file.ast.hasSameUnqualifiedType(parameter->getType()->getPointeeType(), target.element);
  };
  string type = target.element.getUnqualifiedType().getAsString();
  if (!function || function->getNumParams() != 2 ||
      !llvm::all_of(function->parameters(), takes_element)) {
    file.error(target.function, "expected the name of a function 'void f(" + type +
                                    " *into, const " + type + " *from)'");
    return false;
  }
  QualType identity = target.identity->getType();
  if (file.ast.hasSameUnqualifiedType(identity, target.element) ||
      (identity->isArithmeticType() && target.element->isArithmeticType()))
    return true;
  file.error(target.identity, "the identity must have the type " + quote(type));
  return false;
}

bool read_extent(const File &file, Target &target) {
  struct target &model = target.model;
  QualType type = target.lvalue->getType();
  model.elements = 1;
  model.is_array = target.count || type->isArrayType();
  if (!model.is_array) return true;
  if (!type->isArrayType() && !type->isPointerType()) return false;
  QualType row = row_type(file.ast, type);
  target.element = row;
  for (model.dimensions = 1; target.element->isArrayType(); model.dimensions++)
    target.element = file.ast.getAsArrayType(target.element)->getElementType();
  long rows = target.count ? std::max(constant_integer(file, target.count).value_or(0), 0L) : 0;
  size_t bytes = target.count ? static_cast<size_t>(rows) * file.size_of(row) : file.size_of(type);
  model.elements = bytes / std::max<size_t>(file.size_of(target.element), 1);
  return target.count || !type->isIncompleteArrayType();
}

} // namespace

bool read_target(File &file, const Directive &directive, const struct clause &clause,
                 const struct item &item, Target &target) {
  target.item = item;
  target.lvalue = bare(directive.expression(item.base));
  target.element = target.lvalue->getType();
  target.first = directive.expression(item.first);
  target.count = directive.expression(item.count);
  target.function = directive.expression(clause.function);
  target.identity = directive.expression(clause.value);
  struct target &model = target.model;
  model.name = keep("kpar_r" + to_string(++file.last_id));
  model.text = keep(directive.text(item));
  model.lvalue = keep(directive.text(item.base));
  model.op = clause.op;
  model.is_location = has_location(clause.op) && &item != clause.items.items;
  model.first = keep(directive.text(item.first));
  model.count = item.section ? keep(directive.text(item.count)) : nullptr;
  model.function = target.function ? keep(directive.text(clause.function)) : nullptr;
  model.identity = target.identity ? keep(directive.text(clause.value)) : nullptr;
  string problem =
      !target.lvalue->isLValue() ? "is not an lvalue"
      : !read_extent(file, target)
          ? "has no known extent; name a section of an array or a pointer, as in a[0:COUNT]"
          : type_problem(file, target);
  if (!problem.empty())
    file.error(target.lvalue, "the " + quote(operator_name(clause.op)) + " target " +
                                  quote(model.text) + " " + problem);
  model.complex = target.element->isAnyComplexType();
  // Nothing is known of a custom operator, so it is taken to round.
  model.floating = target.element->isFloatingType() || model.op == REDUCE_CUSTOM;
  model.addressable = model.is_array || !named_variable(target.lvalue);
  return problem.empty() && (!target.function || check_function(file, target));
}

} // namespace kpar
