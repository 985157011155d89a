// A nest's indices, bounds and targets on the device.
#include "group.h"

namespace kpar {

namespace {

void name_indices(Printer &printer, const Nest &nest, struct parallel &model) {
  for (size_t i = 0; i < nest.headers.size(); i++) {
    const VarDecl *index = nest.headers[i].index;
    struct loop_text &text = model.loops.items[i].device;
    text.index = keep(printer.names.variables[index] = printer.fresh_name(index->getName()));
    text.type = keep(printer.types.value_name(index->getType()));
  }
}

void name_rows(const File &file, Printer &printer, const Nest &nest, const Target &target,
               struct target &model) {
  QualType row = row_type(file.ast, target.lvalue->getType());
  model.device_row_type = keep(printer.types.name(row));
  model.device_first = "0";
  if (!target.first) return;
  string first = nest.outer ? printer.as(file.ast.LongTy, target.first)
                            : printer.pass("first", model.name + string("_first"));
  model.device_first = keep("(" + first + ") * " + printer.extent(row, target.lvalue));
}

void name_target(const File &file, Printer &printer, const Nest &nest, const Target &target,
                 struct target &model) {
  if (model.inherited) return;
  model.device_type = keep(printer.types.value_name(target.element));
  if (!printer.types.is_supported(target.element))
    printer.refuse(target.lvalue, "a GPU has no type " + quote(target.element));
  if (holds_pointers(file.ast, target.element))
    printer.refuse(target.lvalue, "a GPU cannot reduce the pointer in " + quote(model.text) +
                                      " (an index would do)");
  if (model.is_array) name_rows(file, printer, nest, target, model);
  if (target.function) {
    model.device_function = keep(printer.function_name(target.function));
    model.device_identity = keep(nest.outer ? printer.as(target.element, target.identity)
                                            : model.name + string("_identity"));
  }
  if (!nest.outer || model.holding == HELD_IN_REGISTERS)
    for (const Expr *mention : target.mentions) printer.names.expressions[mention] = model.name;
  for (const Expr *operand : nan_sources(target))
    printer.names.watched[operand] = model.name + string("_nan");
  if (model.holding == HELD_BY_ATOMICS && !nest.in_order)
    for (const Update &update : target.updates)
      printer.names.merges[update.statement] = {&target, &update};
}

// As the host sees the step: before it is converted to the index's type.
const Expr *bare_value(const Expr *value) {
  const auto *cast = dyn_cast<ImplicitCastExpr>(value);
  return cast && cast->getCastKind() == CK_IntegralCast ? cast->getSubExpr() : value;
}

void describe_bounds(const Group &group, const Header &header, struct loop_text &text,
                     struct node *bounds) {
  Printer &printer = group.kernel.printer;
  QualType type = header.index->getType();
  for (const Expr *part : {header.first, header.bound, header.step})
    group.note_effects(part, bounds);
  if (bounds->once)
    printer.refuse(header.statement,
                   "the threads of a team cannot all evaluate this loop's header");
  if (header.model.pointer && type->getPointeeType()->isVariablyModifiedType())
    printer.refuse(
        header.statement,
        "kpar does not translate a loop in a team whose index points to variable-size arrays");
  printer.types.define_pointee(type);
  text.compared_as = keep(printer.types.value_name(header.compared_as));
  text.first = keep(printer.as(type, header.first));
  text.bound = keep(printer.expression(header.bound));
  if (header.step)
    text.step = keep((header.model.subtracts ? "-(long)(" : "(long)(") +
                     printer.expression(bare_value(header.step)) + ")");
  if (header.model.may_overrun) printer.flags |= KPAR_MAY_FAIL;
}

// The memory that an inner loop's target lies in.
memory_set memory_of(const Group &group, const Target &target) {
  const Expr *mention = target.mentions[0];
  Cell *cell = group.kernel.reach.cell_at(mention);
  bool behind_pointer = cell && mention->getType()->isPointerType() && target.count;
  return group.bits_of(behind_pointer ? cell->target : cell);
}

// A loop that never updates its target may reach it through a null pointer.
string if_it_exists(Printer &printer, const Target &target) {
  string tests;
  for (const Expr *pointer : target.pointers_to(target.mentions[0]))
    if (!printer.names.expressions.count(target.mentions[0]))
      tests += "if (" + printer.expression(pointer) + ") ";
  return tests;
}

string move_nan_flag(const Target &target, bool out) {
  string total = target.model.name + string("_nan_total");
  if (!restarts_at_nan(&target.model) || (out && !target.continues)) return "";
  return out ? target.continues->model.name + ("_nan |= " + total + ";\n")
             : "int " + total + " = 0;\n";
}

// Moves the value of an inner loop's target into, or out of, the variable that the loop joins into.
void move_total(const Group &group, const Target &target, struct node *parent, bool out) {
  Printer &printer = group.kernel.printer;
  const struct target &model = target.model;
  string total = model.name + string("_total"), place = printer.expression(target.mentions[0]);
  string type = model.is_array ? printer.types.values_name(target.element, model.elements)
                               : printer.types.value_name(target.element);
  if (target.first) place = "(" + place + ") + " + printer.expression(target.first);
  if (!out) add_node(parent, NODE_STEP, type + " " + total + " = {};\n");
  string from = model.is_array ? "&" + total : total, to = place;
  if (!out) std::swap(from, to);
  string copy = model.is_array ? "::memcpy(" + to + ", " + from + ", sizeof " + total + ");\n"
                               : to + " = " + from + ";\n";
  struct node *step = add_node(parent, NODE_STEP,
                               if_it_exists(printer, target) + copy + move_nan_flag(target, out));
  group.note_effects(target.mentions[0], step);
  memory_set memory = memory_of(group, target);
  (out ? step->effects.writes : step->effects.reads) |= memory;
  step->once = out && (memory || target.continues);
}

void move_totals(const Group &group, const Nest &nest, struct node *parent, bool out) {
  for (const Target &target : nest.targets)
    if (in_partial(&target.model)) move_total(group, target, parent, out);
}

// An index that was declared before its loop ends with its serial value.
void store_last_index(const Group &group, const Header &header, struct node *parent) {
  const Expr *index = cast<BinaryOperator>(bare(cast<Expr>(header.statement->getInit())))->getLHS();
  struct node *step =
      add_node(parent, NODE_STEP,
               "if (" + header.variable("reached") + ") " + group.kernel.printer.expression(index) +
                   " = " + header.variable("last") + ";\n");
  step->effects.writes = group.bits_of(group.kernel.reach.cell_at(index->IgnoreParens()));
  step->once = step->effects.writes;
}

} // namespace

size_t partial_bytes(const File &file, const Nest &nest) {
  size_t bytes = 0, strictest = 1;
  auto add = [&](size_t size, size_t alignment) {
    bytes = llvm::alignTo(bytes, alignment) + size;
    strictest = std::max(strictest, alignment);
  };
  for (const Target &target : nest.targets) {
    if (!in_partial(&target.model)) continue;
    add(target.model.elements * file.size_of(target.element),
        file.ast.getTypeAlign(target.element.getCanonicalType()) / 8);
    if (target.model.is_location) add(sizeof(long), alignof(long));
  }
  for (const Target &target : nest.targets)
    if (in_partial(&target.model) && restarts_at_nan(&target.model)) add(sizeof(int), alignof(int));
  return llvm::alignTo(bytes, strictest);
}

void name_indices_and_targets(Kernel &kernel, const Nest &nest) {
  struct parallel &model = *kernel.parallels[&nest];
  name_indices(kernel.printer, nest, model);
  for (size_t i = 0; i < nest.targets.size(); i++)
    name_target(kernel.file, kernel.printer, nest, nest.targets[i], model.targets.items[i]);
}

void add_inner_loop(const Group &group, const Nest &nest, struct node *parent,
                    llvm::function_ref<void()> describe_body) {
  Kernel &kernel = group.kernel;
  struct parallel &model = *kernel.parallels[&nest];
  struct node *block = add_node(parent, NODE_BLOCK);
  block->offset = model.offset;
  struct node *bounds = add_node(block, NODE_BOUNDS);
  bounds->parallel = &model;
  for (size_t i = 0; i < nest.headers.size(); i++)
    describe_bounds(group, nest.headers[i], model.loops.items[i].device, bounds);
  move_totals(group, nest, block, false);
  struct node *loop = add_node(block, NODE_PARALLEL);
  loop->parallel = &model;
  describe_body();
  group.note_memory(nest.body, loop);
  move_totals(group, nest, block, true);
  for (const Header &header : nest.headers)
    if (header.model.outlives) store_last_index(group, header, block);
  kernel.model.exchange_bytes =
      std::max(kernel.model.exchange_bytes, partial_bytes(kernel.file, nest));
}

} // namespace kpar
