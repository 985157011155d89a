// Builds the device's statement tree. Only code with an inner loop, a barrier or a jump is split.
#include "../check/rules.h"
#include "group.h"

namespace kpar {

namespace {

class TreeBuilder {
public:
  TreeBuilder(Kernel &kernel, const Nest &nest, Group::ScratchBits &bits)
      : file(kernel.file), printer(kernel.printer), nest(nest), group(kernel, nest, bits) {}

  void build() {
    struct parallel &model = *group.kernel.parallels[&nest];
    llvm::SaveAndRestore outer_names(printer.names);
    llvm::SaveAndRestore outer_scan(printer.in_scan, nest.is_scan());
    auto is_spread = [](const Nest *inner) { return !inner->serial; };
    model.grouped = nest.outer ? llvm::any_of(nest.inner, is_spread) : nest.is_team();
    model.tree = add_node(nullptr, NODE_BLOCK);
    model.tree->offset = model.offset;
    struct node *temporaries = nest.outer ? nullptr : add_node(model.tree, NODE_STEP);
    name_indices_and_targets(group.kernel, nest);
    for (const Private &own : nest.privates) {
      auto owner = model.grouped ? group.home(own.variable, own.count) : std::nullopt;
      add_node(model.tree, NODE_STEP, printer.declare_private(own, owner));
    }
    if (model.grouped)
      expand(nest.body, model.tree);
    else
      add_node(model.tree, NODE_STEP, printer.statement(nest.body));
    if (temporaries) temporaries->text = keep(printer.temporaries);
  }

private:
  const File &file;
  Printer &printer;
  const Nest &nest;
  Group group;

  // An expression that has the same value in every thread, and needs no barrier.
  string decision(const Expr *condition, struct node *parent, QualType type) {
    group.place_literals(condition, parent);
    if (group.is_plain(condition)) return printer.as(type, condition);
    string name = printer.fresh_name("decision");
    add_node(parent, NODE_STEP, printer.types.value_name(type) + " " + name + ";\n");
    group.add_step(parent, condition, name + " = " + printer.as(type, condition) + ";\n", name,
                   file.size_of(type));
    return name;
  }

  void declaration(const Decl *declared, struct node *parent) {
    const auto *variable = dyn_cast<VarDecl>(declared);
    if (variable && !variable->hasLocalStorage()) variable = nullptr;
    if (variable) group.place_literals(variable->getInit(), parent);
    auto owner = variable ? group.home(variable) : std::nullopt;
    Declaration parts = printer.declare(declared, owner);
    struct node *declare = add_node(parent, NODE_STEP, parts.declare);
    declare->offset = file.offset(declared);
    for (const VariableArrayType *array : own_variable_arrays(declared_type(declared)))
      group.note_effects(array->getSizeExpr(), declare);
    if (std::exchange(declare->once, false))
      printer.refuse(declared, "the threads of a team cannot all evaluate this size");
    if (!parts.initialise.empty()) group.add_initialiser(parent, variable, parts.initialise);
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
    for (const Expr *part : {condition, next}) group.place_literals(part, parent);
    if (tests_first && group.is_plain(condition) && group.is_plain(next)) {
      string header = in_order({"for (; ", condition ? printer.condition(condition) : "", "; ",
                                next ? printer.effect(next) : "", ")"});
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
    for (const Nest *inner : nest.inner)
      if (&inner->directive == directive && !inner->serial) return inner;
    return nullptr;
  }

  bool must_expand(const Stmt *node) const {
    return isa<DeclStmt>(node) || node == nest.body || has_crossing_jump(file, node) ||
           contains(file, node, [&](const Stmt *inner) {
             const Directive *directive = file.directive(inner);
             return directive &&
                    (spread_nest(directive) || directive->kind() == DIRECTIVE_BARRIER ||
                     directive->kind() == DIRECTIVE_SCRATCH);
           });
  }

  void whole(const Stmt *node, struct node *parent) {
    group.place_literals(node, parent);
    group.add_step(parent, node, printer.statement(node));
  }

  void directive(const Directive &inner, struct node *parent) {
    if (const Nest *loop = spread_nest(&inner))
      add_inner_loop(group, *loop, parent,
                     [&] { TreeBuilder(group.kernel, *loop, group.bits).build(); });
    else if (inner.kind() == DIRECTIVE_BARRIER)
      add_node(parent, NODE_BARRIER)->offset = inner.offset;
    else if (is_hint(inner.kind()))
      expand(inner.statement(), parent);
    else if (inner.kind() != DIRECTIVE_SCRATCH)
      whole(inner.carrier, parent);
  }

  void expand(const Stmt *node, struct node *parent) {
    if (isa<NullStmt>(node)) return;
    if (const Directive *inner = file.directive(node)) return directive(*inner, parent);
    if (isa<Expr>(node) && has_crossing_jump(file, node))
      printer.refuse(node, "the threads of a team cannot jump out of an expression");
    if (!must_expand(node) || isa<Expr, AsmStmt>(node) || printer.names.merges.count(node)) {
      whole(node, parent);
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

void build_tree(Kernel &kernel) {
  Group::ScratchBits bits;
  TreeBuilder(kernel, kernel.nest, bits).build();
}

} // namespace kpar
