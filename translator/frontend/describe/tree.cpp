// Builds the device's statement tree of a kernel.
//
// All threads of a group run its body together, and each holds a copy of its plain variables. A
// statement that changes only those runs in every thread. Any other runs in the first, which then
// broadcasts the variables that it set. Arrays, and whatever is reached by address, live in
// scratch.
#include "tree.h"

#include <kpar/grid.h>

namespace kpar {

size_t partial_bytes(const File &file, const Nest &nest) {
  size_t bytes = 0, strictest = 1;
  auto add = [&](size_t size, size_t alignment) {
    bytes = llvm::alignTo(bytes, alignment) + size;
    strictest = std::max(strictest, alignment);
  };
  for (const Target &target : nest.targets) {
    if (target.model.holding != HELD_IN_REGISTERS || target.model.inherited) continue;
    add(target.model.elements * file.size_of(target.element),
        file.ast.getTypeAlign(target.element.getCanonicalType()) / 8);
    if (target.model.is_location) add(sizeof(long), alignof(long));
  }
  return llvm::alignTo(bytes, strictest);
}

namespace {

const size_t most_copied_bytes = 256; // of a struct that every thread holds

struct node *add_node(struct node *parent, node_kind kind, const string &text = "") {
  auto *node = NEW(struct node);
  node->kind = kind;
  node->text = keep(text);
  if (!parent) return node;
  node->offset = parent->offset;
  return *APPEND(parent->children) = node;
}

bool is_spread(const Nest *nest) { return !nest->serial; }

class TreeBuilder {
public:
  TreeBuilder(File &file, Printer &printer, const Reach &reach, const Models &models,
              struct kernel &kernel)
      : file(file), printer(printer), reach(reach), models(models), kernel(kernel) {}

  void body(const Nest &nest) {
    struct parallel &model = *models.lookup(&nest);
    llvm::SaveAndRestore outer_names(printer.names);
    llvm::SaveAndRestore outer_scan(printer.in_scan, nest.is_scan());
    llvm::SaveAndRestore outer_group(group, &nest);
    llvm::SaveAndRestore outer_copies(copies, {});
    model.grouped = nest.outer ? llvm::any_of(nest.inner, is_spread) : nest.is_team();
    model.tree = add_node(nullptr, NODE_BLOCK);
    model.tree->offset = model.offset;
    struct node *temporaries = nest.outer ? nullptr : add_node(model.tree, NODE_STEP);
    name_indices(nest, model);
    for (size_t i = 0; i < nest.targets.size(); i++)
      name_target(nest, nest.targets[i], model.targets.items[i]);
    for (const Private &own : nest.privates) {
      auto owner = model.grouped ? home(own.variable, own.count) : std::nullopt;
      add_node(model.tree, NODE_STEP, printer.declare_private(own, owner));
    }
    if (model.grouped)
      expand(nest.body, model.tree);
    else
      add_node(model.tree, NODE_STEP, printer.statement(nest.body));
    if (temporaries) temporaries->text = keep(printer.temporaries);
  }

private:
  File &file;
  Printer &printer;
  const Reach &reach;
  const Models &models;
  struct kernel &kernel;
  const Nest *group = nullptr;
  llvm::DenseSet<const VarDecl *> copies; // the group's variables that every thread holds
  llvm::DenseMap<const VarDecl *, memory_set> bits;

  // Loops and targets.

  void name_indices(const Nest &nest, struct parallel &model) {
    for (size_t i = 0; i < nest.headers.size(); i++) {
      const VarDecl *index = nest.headers[i].index;
      struct loop_text &text = model.loops.items[i].device;
      text.index = keep(printer.names.variables[index] = printer.fresh_name(index->getName()));
      text.type = keep(printer.types.value_name(index->getType()));
    }
  }

  void name_target(const Nest &nest, const Target &target, struct target &model) {
    if (model.inherited) return;
    model.device_type = keep(printer.types.value_name(target.element));
    if (!printer.types.is_supported(target.element))
      printer.refuse(target.lvalue, "a GPU has no type " + quote(target.element.getAsString()));
    if (holds_pointers(file.ast, target.element))
      printer.refuse(target.lvalue, "a GPU cannot reduce the pointer in " + quote(model.text) +
                                        " (an index would do)");
    if (model.is_array) {
      QualType type = target.lvalue->getType();
      QualType row = type->isPointerType() ? type->getPointeeType()
                                           : file.ast.getAsArrayType(type)->getElementType();
      model.device_row_type = keep(printer.types.name(row));
      string first = !target.first ? "0"
                     : nest.outer  ? printer.as(file.ast.LongTy, target.first)
                                   : printer.pass("first", model.name + string("_first"));
      model.device_first =
          keep(target.first ? "(" + first + ") * " + printer.extent(row, target.lvalue) : first);
    }
    if (target.function) {
      model.device_function = keep(printer.function_name(target.function));
      model.device_identity = keep(nest.outer ? printer.as(target.element, target.identity)
                                              : model.name + string("_identity"));
    }
    if (!nest.outer || model.holding == HELD_IN_REGISTERS)
      for (const Expr *mention : target.mentions) printer.names.expressions[mention] = model.name;
    if (model.holding == HELD_BY_ATOMICS)
      for (const Update &update : target.updates)
        printer.names.merges[update.statement] = {&target, &update};
  }

  void describe_bounds(const Header &header, struct loop_text &text, struct node *bounds) {
    QualType type = header.index->getType();
    for (const Expr *part : {header.first, header.bound, header.step}) note_effects(part, bounds);
    if (bounds->once)
      printer.refuse(header.statement,
                     "the threads of a team cannot all evaluate this loop's header");
    if (header.model.pointer && type->getPointeeType()->isVariablyModifiedType())
      printer.refuse(
          header.statement,
          "kpar does not translate a loop in a team whose index points to variable-size arrays");
    if (header.model.pointer) printer.types.name(type->getPointeeType());
    text.compared_as = keep(printer.types.value_name(header.compared_as));
    text.first = keep(printer.as(type, header.first));
    text.bound = keep(printer.expression(header.bound));
    if (header.step)
      text.step = keep((header.model.subtracts ? "-(long)(" : "(long)(") +
                       printer.expression(bare_value(header.step)) + ")");
    if (header.model.may_overrun) printer.flags |= KPAR_MAY_FAIL;
  }

  // As the host sees the step: before it is converted to the index's type.
  static const Expr *bare_value(const Expr *value) {
    const auto *cast = dyn_cast<ImplicitCastExpr>(value);
    return cast && cast->getCastKind() == CK_IntegralCast ? cast->getSubExpr() : value;
  }

  // Moves the value of an inner loop's target into, or out of, the variable that the loop joins
  // into.
  void move_total(const Target &target, const struct target &model, struct node *parent, bool out) {
    const Expr *mention = target.mentions[0];
    string total = model.name + string("_total"), place = printer.expression(mention);
    string type = printer.types.value_name(target.element);
    Cell *cell = reach.cell_at(mention);
    memory_set memory =
        bits_of(cell && mention->getType()->isPointerType() && target.count ? cell->target : cell);
    if (target.first) place = "(" + place + ") + " + printer.expression(target.first);
    string text = !model.is_array
                      ? (out ? place + " = " + total : total + " = " + place)
                      : "::memcpy(" + (out ? place + ", &" + total : "&" + total + ", " + place) +
                            ", sizeof " + total + ")";
    if (!out)
      add_node(parent, NODE_STEP,
               (model.is_array ? "kpar::values<" + type + ", " + to_string(model.elements) + ">"
                               : type) +
                   " " + total + ";\n");
    struct node *step = add_node(parent, NODE_STEP, text + ";\n");
    note_effects(mention, step);
    (out ? step->effects.writes : step->effects.reads) |= memory;
    step->once = out && memory;
  }

  void inner_loop(const Nest &nest, struct node *parent) {
    struct parallel &model = *models.lookup(&nest);
    struct node *block = add_node(parent, NODE_BLOCK);
    block->offset = model.offset;
    struct node *bounds = add_node(block, NODE_BOUNDS);
    bounds->parallel = &model;
    for (size_t i = 0; i < nest.headers.size(); i++)
      describe_bounds(nest.headers[i], model.loops.items[i].device, bounds);
    auto move_totals = [&](bool out) {
      for (const Target &target : nest.targets)
        if (!target.model.inherited && target.model.holding == HELD_IN_REGISTERS)
          move_total(target, target.model, block, out);
    };
    move_totals(false);
    struct node *loop = add_node(block, NODE_PARALLEL);
    loop->parallel = &model;
    body(nest);
    note_memory(nest.body, loop);
    move_totals(true);
    for (const Header &header : nest.headers) {
      if (!header.model.outlives) continue;
      string name = "kpar_l" + to_string(header.model.id);
      const Expr *index =
          cast<BinaryOperator>(bare(cast<Expr>(header.statement->getInit())))->getLHS();
      struct node *step = add_node(block, NODE_STEP,
                                   "if (" + name + "_reached) " + printer.expression(index) +
                                       " = " + name + "_last;\n");
      step->effects.writes = bits_of(reach.cell_at(index->IgnoreParens()));
      step->once = step->effects.writes;
    }
    kernel.exchange_bytes = std::max(kernel.exchange_bytes, partial_bytes(file, nest));
  }

  // Variables.

  static bool changes_shared(const Nest &nest, const VarDecl *variable) {
    if (nest.is_index(variable) || nest.find_private(variable)) return false;
    return llvm::any_of(nest.uses, [&](const Use &use) {
      const Target *target = nest.target_of(use);
      return use.place.storage() == variable && use.kind != Use::Read && !use.is_hidden() &&
             !(target && target->model.holding == HELD_IN_REGISTERS);
    });
  }

  bool is_reached_by_address(const VarDecl *variable) const {
    return llvm::any_of(group->uses, [&](const Use &use) {
      bool in_inner = llvm::any_of(group->inner, [&](const Nest *inner) {
        return is_spread(inner) && file.within(use.lvalue, inner->range);
      });
      return use.place.storage() == variable && use.kind == Use::Address && !in_inner;
    });
  }

  // Says who shares the variable's memory; nobody if each thread holds a copy.
  std::optional<kpar_scratch_owner> home(const VarDecl *variable, bool section = false) {
    QualType type = variable->getType();
    auto shares = [&](const Nest *inner) {
      return is_spread(inner) && changes_shared(*inner, variable);
    };
    if (!section && !type->isArrayType() && file.size_of(type) <= most_copied_bytes &&
        !type.isVolatileQualified() && !file.scratch_directives.count(variable) &&
        !is_reached_by_address(variable) && llvm::none_of(group->inner, shares)) {
      copies.insert(variable);
      return std::nullopt;
    }
    bits.insert({variable, memory_set{1} << std::min(bits.size() + 1, 63U)});
    return group->outer ? KPAR_PER_THREAD : KPAR_PER_TEAM;
  }

  memory_set bits_of(Cell *cell) const {
    cell = Cells::find(cell);
    memory_set set = cell && cell->outside ? OUTSIDE_MEMORY : 0;
    for (const VarDecl *owner : cell ? cell->owners.getArrayRef() : ArrayRef<const VarDecl *>())
      if (!copies.count(owner)) set |= bits.lookup(owner);
    return set;
  }

  // Steps.

  bool note_memory(const Stmt *code, struct node *step) const {
    bool happens = false;
    walk(file, code, [&](const Stmt *node) {
      for (Effect effect : reach.effects(node)) {
        if (effect.kind == Effect::Read)
          step->effects.reads |= bits_of(effect.cell);
        else if (effect.kind == Effect::Write)
          step->effects.writes |= bits_of(effect.cell);
        else
          happens = true;
      }
      return true;
    });
    return happens || step->effects.writes;
  }

  void note_change(struct node *step, const string &name) {
    if (llvm::none_of(ArrayRef(step->changes.items, step->changes.count),
                      [&](StringRef known) { return known == name; }))
      *APPEND(step->changes) = keep(name);
  }

  // Returns the bytes of the variables that it changes.
  size_t note_effects(const Stmt *code, struct node *step) {
    if (!code) return 0;
    size_t bytes = 0;
    step->once |= note_memory(code, step);
    for (const Use &use : uses_in(file, code)) {
      const Target *target = nullptr;
      for (const Nest *nest = group; nest && !target; nest = nest->outer)
        if (const Target *own = nest->target_of(use); own && !own->model.inherited) target = own;
      if (use.kind == Use::Read && !target) continue;
      size_t before = step->changes.count;
      // Each thread has its own partial result, and only one of them may add this.
      if (target && !has_location(target->model.op))
        step->once = true;
      else if (target)
        note_change(step, target->model.name);
      else if (copies.count(use.place.storage()))
        note_change(step, printer.names.variables.lookup(use.place.root));
      if (step->changes.count > before)
        bytes +=
            llvm::alignTo(file.size_of(target ? target->element : use.place.root->getType()), 16);
    }
    return bytes;
  }

  // `result` is a further variable that the text sets.
  struct node *step(struct node *parent, const Stmt *code, const string &text,
                    const string &result = "", size_t result_bytes = 0) {
    struct node *node = add_node(parent, NODE_STEP, text);
    node->offset = file.offset(code);
    size_t bytes = note_effects(code, node) + llvm::alignTo(result_bytes, 16);
    if (!result.empty()) note_change(node, result);
    if (node->once)
      kernel.exchange_bytes =
          std::max<size_t>(kernel.exchange_bytes, llvm::divideCeil(bytes, KPAR_WARP));
    check_literals(code, node);
    return node;
  }

  // Each thread has its own copy of a compound literal, or only the first has one.
  void check_literals(const Stmt *code, const struct node *node) {
    if (!node->changes.count && !(node->effects.writes & ~memory_set{OUTSIDE_MEMORY})) return;
    for (const Use &use : uses_in(file, code))
      if (use.kind == Use::Address && isa<CompoundLiteralExpr>(use.place.start) &&
          !receiving_call(file.parents(group->function), use.by).first)
        printer.refuse(
            use.lvalue,
            "the threads of a team cannot share a compound literal (a named array would do)");
  }

  bool is_plain(const Expr *code) {
    struct node probe = {};
    note_effects(code, &probe);
    return !probe.once && !probe.effects.reads;
  }

  // An expression that has the same value in every thread, and needs no barrier.
  string decision(const Expr *condition, struct node *parent, QualType type) {
    if (is_plain(condition)) return printer.as(type, condition);
    string name = printer.fresh_name("decision");
    add_node(parent, NODE_STEP, printer.types.value_name(type) + " " + name + ";\n");
    step(parent, condition, name + " = " + printer.as(type, condition) + ";\n", name,
         file.size_of(type));
    return name;
  }

  // Statements.

  void declaration(const Decl *declared, struct node *parent) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    if (variable && !variable->hasLocalStorage()) variable = nullptr;
    auto owner = variable ? home(variable) : std::nullopt;
    Declaration parts = printer.declare(declared, owner);
    struct node *declare = add_node(parent, NODE_STEP, parts.declare);
    declare->offset = file.offset(declared);
    for (const VariableArrayType *array : own_variable_arrays(declared_type(declared)))
      note_effects(array->getSizeExpr(), declare);
    if (std::exchange(declare->once, false))
      printer.refuse(declared, "the threads of a team cannot all evaluate this size");
    if (parts.initialise.empty()) return;
    struct node *initialise = step(parent, variable->getInit(), parts.initialise,
                                   owner ? "" : printer.names.variables.lookup(variable),
                                   owner ? 0 : file.size_of(variable->getType()));
    if (!owner) return;
    initialise->once = true;
    initialise->effects.writes |= bits.lookup(variable);
    kernel.exchange_bytes = std::max<size_t>(
        kernel.exchange_bytes, initialise->changes.count * most_copied_bytes / KPAR_WARP);
  }

  void leave_unless(const Expr *condition, struct node *parent) {
    if (!condition) return;
    struct node *test =
        add_node(parent, NODE_IF, "!(" + decision(condition, parent, file.ast.BoolTy) + ")");
    add_node(add_node(test, NODE_BLOCK), NODE_BREAK, "break;");
  }

  void serial_loop(const Stmt *loop, const Expr *condition, const Expr *next, const Stmt *inside,
                   struct node *parent) {
    bool tests_first = !isa<DoStmt>(loop);
    if (tests_first && is_plain(condition) && is_plain(next)) {
      string header = "for (; " + (condition ? printer.condition(condition) : "") + "; " +
                      (next ? printer.effect(next) : "") + ")";
      return expand(inside, add_node(parent, NODE_LOOP, printer.loop_hints(loop) + header));
    }
    string again = printer.fresh_name("again");
    struct node *node =
        add_node(parent, NODE_LOOP, "for (bool " + again + " = false;; " + again + " = true)");
    struct node *between = add_node(add_node(node, NODE_IF, again), NODE_BLOCK);
    if (next) expand(next, between);
    leave_unless(condition, tests_first ? node : between);
    expand(inside, add_node(node, NODE_BLOCK));
  }

  void branch(const IfStmt *choice, struct node *parent) {
    if (constant_condition(file, choice)) {
      for (const Stmt *taken : live_children(file, choice))
        expand(taken, add_node(parent, NODE_BLOCK));
      return;
    }
    struct node *node =
        add_node(parent, NODE_IF, decision(choice->getCond(), parent, file.ast.BoolTy));
    expand(choice->getThen(), add_node(node, NODE_BLOCK));
    if (choice->getElse()) expand(choice->getElse(), add_node(node, NODE_BLOCK));
  }

  const Nest *spread_nest(const Directive *directive) const {
    for (const Nest *inner : group->inner)
      if (&inner->directive == directive && is_spread(inner)) return inner;
    return nullptr;
  }

  bool must_expand(const Stmt *node) const {
    return isa<DeclStmt>(node) || node == group->body || has_crossing_jump(file, node) ||
           contains(file, node, [&](const Stmt *inner) {
             const Directive *directive = file.directive(inner);
             return directive &&
                    (spread_nest(directive) || directive->kind() == DIRECTIVE_BARRIER ||
                     directive->kind() == DIRECTIVE_SCRATCH);
           });
  }

  void directive(const Directive &inner, struct node *parent) {
    if (const Nest *nest = spread_nest(&inner))
      inner_loop(*nest, parent);
    else if (inner.kind() == DIRECTIVE_BARRIER)
      add_node(parent, NODE_BARRIER)->offset = inner.offset;
    else if (is_hint(inner.kind()))
      expand(inner.statement(), parent);
    else if (inner.kind() != DIRECTIVE_SCRATCH)
      step(parent, inner.carrier, printer.statement(inner.carrier));
  }

  void expand(const Stmt *node, struct node *parent) {
    if (isa<NullStmt>(node)) return;
    if (const Directive *inner = file.directive(node)) return directive(*inner, parent);
    if (isa<Expr>(node) && has_crossing_jump(file, node))
      printer.refuse(node, "the threads of a team cannot jump out of an expression");
    if (!must_expand(node) || isa<Expr, AsmStmt>(node) || printer.names.merges.count(node)) {
      step(parent, node, printer.statement(node));
    } else if (const auto *declarations = dyn_cast<DeclStmt>(node)) {
      for (const Decl *declared : declarations->decls()) declaration(declared, parent);
    } else if (const auto *choice = dyn_cast<IfStmt>(node)) {
      branch(choice, parent);
    } else if (const auto *counted = dyn_cast<ForStmt>(node)) {
      struct node *block = add_node(parent, NODE_BLOCK);
      if (counted->getInit()) expand(counted->getInit(), block);
      serial_loop(counted, counted->getCond(), counted->getInc(), counted->getBody(), block);
    } else if (const auto *loop = dyn_cast<WhileStmt>(node)) {
      serial_loop(loop, loop->getCond(), nullptr, loop->getBody(), parent);
    } else if (const auto *repeated = dyn_cast<DoStmt>(node)) {
      serial_loop(repeated, repeated->getCond(), nullptr, repeated->getBody(), parent);
    } else if (const auto *cases = dyn_cast<SwitchStmt>(node)) {
      string value = decision(cases->getCond(), parent, cases->getCond()->getType());
      expand(cases->getBody(), add_node(parent, NODE_SWITCH, "switch (+(" + value + "))"));
    } else if (const auto *value = dyn_cast<SwitchCase>(node)) {
      add_node(parent, NODE_CASE, printer.case_label(value));
      expand(value->getSubStmt(), parent);
    } else if (const auto *label = dyn_cast<LabelStmt>(node)) {
      add_node(parent, NODE_LABEL, printer.label_name(label->getDecl()) + ":;");
      expand(label->getSubStmt(), parent);
    } else if (isa<CompoundStmt, AttributedStmt>(node)) {
      struct node *block = add_node(parent, NODE_BLOCK);
      for (const Stmt *child : node->children()) expand(child, block);
    } else {
      add_node(parent,
               isa<BreakStmt>(node)      ? NODE_BREAK
               : isa<ContinueStmt>(node) ? NODE_CONTINUE
                                         : NODE_GOTO,
               StringRef(printer.statement(node)).rtrim().str());
    }
  }
};

} // namespace

void build_tree(File &file, Printer &printer, const Reach &reach, const Nest &nest,
                const Models &models, struct kernel &kernel) {
  TreeBuilder(file, printer, reach, models, kernel).body(nest);
}

} // namespace kpar
