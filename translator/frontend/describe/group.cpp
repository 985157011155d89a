// Where a group keeps its variables, and which of its threads run a step.
#include "group.h"

#include <kpar/grid.h>

namespace kpar {

static const size_t most_copied_bytes = 256; // of a struct that every thread holds

struct node *add_node(struct node *parent, node_kind kind, const string &text) {
  auto *node = NEW(struct node);
  node->kind = kind;
  node->text = keep(text);
  if (!parent) return node;
  node->offset = parent->offset;
  return *APPEND(parent->children) = node;
}

static bool changes_shared(const Nest &nest, const VarDecl *variable) {
  if (nest.is_index(variable) || nest.find_private(variable)) return false;
  return llvm::any_of(nest.uses, [&](const Use &use) {
    const Target *target = nest.target_of(use);
    return use.place.storage() == variable && use.kind != Use::Read && !use.is_hidden() &&
           !(target && target->model.holding == HELD_IN_REGISTERS);
  });
}

bool Group::is_reached_by_address(const VarDecl *variable) const {
  return llvm::any_of(nest.uses, [&](const Use &use) {
    bool in_inner = llvm::any_of(nest.inner, [&](const Nest *inner) {
      return !inner->serial && file.within(use.lvalue, inner->range);
    });
    return use.place.storage() == variable && use.kind == Use::Address && !in_inner;
  });
}

std::optional<kpar_scratch_owner> Group::home(const VarDecl *variable, bool section) {
  QualType type = variable->getType();
  auto shares = [&](const Nest *inner) {
    return !inner->serial && changes_shared(*inner, variable);
  };
  if (!section && !type->isArrayType() && file.size_of(type) <= most_copied_bytes &&
      !type.isVolatileQualified() && !file.scratch_directives.count(variable) &&
      !is_reached_by_address(variable) && llvm::none_of(nest.inner, shares)) {
    copies.insert(variable);
    return std::nullopt;
  }
  return share(variable);
}

kpar_scratch_owner Group::share(const VarDecl *variable) {
  bits.insert({variable, memory_set{1} << std::min(bits.size() + 1, 63U)});
  return nest.outer ? KPAR_PER_THREAD : KPAR_PER_TEAM;
}

void Group::place_literals(const Stmt *code, struct node *parent) {
  walk(file, code, [&](const Stmt *node) {
    const auto *made = dyn_cast<CompoundLiteralExpr>(node);
    const VarDecl *variable = made ? kernel.reach.kept_literal(made) : nullptr;
    if (!variable || bits.count(variable)) return true;
    add_node(parent, NODE_STEP, kernel.printer.declare(variable, share(variable)).declare);
    kernel.printer.names.literals[made] = variable;
    return true;
  });
}

memory_set Group::bits_of(Cell *cell) const {
  cell = Cells::find(cell);
  memory_set set = cell && cell->outside ? OUTSIDE_MEMORY : 0;
  for (const VarDecl *owner : cell ? cell->owners.getArrayRef() : ArrayRef<const VarDecl *>())
    if (!copies.count(owner)) set |= bits.lookup(owner);
  return set;
}

bool Group::note_memory(const Stmt *code, struct node *step) const {
  bool happens = false;
  walk(file, code, [&](const Stmt *node) {
    if (const VarDecl *literal = kernel.printer.names.literals.lookup(node))
      step->effects.writes |= bits.lookup(literal);
    for (Effect effect : kernel.reach.effects(node)) {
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

// Returns whether it is new to the step.
static bool note_change(struct node *step, const string &name) {
  if (llvm::is_contained(ArrayRef(step->changes.items, step->changes.count), name)) return false;
  *APPEND(step->changes) = keep(name);
  return true;
}

// The target of this loop, or of one round it, whose partial result the use is of.
const Target *Group::partial_of(const Use &use) const {
  for (const Nest *loop = &nest; loop; loop = loop->outer)
    if (const Target *target = loop->target_of(use); target && !target->model.inherited)
      return target;
  return nullptr;
}

size_t Group::note_effects(const Stmt *code, struct node *step) const {
  if (!code) return 0;
  size_t bytes = 0;
  auto change = [&](const string &name, QualType type) {
    if (note_change(step, name)) bytes += llvm::alignTo(file.size_of(type), 16);
  };
  step->once |= note_memory(code, step);
  for (const Use &use : uses_in(file, code)) {
    const Target *target = partial_of(use);
    // Each thread has its own partial result, and only one of them may add this.
    if (target && !has_location(target->model.op))
      step->once = true;
    else if (target)
      change(target->model.name, target->element);
    else if (use.kind != Use::Read && copies.count(use.place.storage()))
      change(kernel.printer.names.variables.lookup(use.place.root), use.place.root->getType());
  }
  return bytes;
}

bool Group::is_plain(const Expr *code) const {
  struct node probe = {};
  note_effects(code, &probe);
  return !probe.once && !probe.effects.reads;
}

// Room to broadcast so many bytes.
void Group::reserve_exchange(size_t bytes) const {
  kernel.model.exchange_bytes =
      std::max<size_t>(kernel.model.exchange_bytes, llvm::divideCeil(bytes, KPAR_WARP));
}

struct node *Group::add_step(struct node *parent, const Stmt *code, const string &text,
                             const string &result, size_t result_bytes) const {
  struct node *step = add_node(parent, NODE_STEP, text);
  step->offset = file.offset(code);
  size_t bytes = note_effects(code, step) + llvm::alignTo(result_bytes, 16);
  if (!result.empty()) note_change(step, result);
  if (step->once) reserve_exchange(bytes);

  return step;
}

void Group::add_initialiser(struct node *parent, const VarDecl *variable,
                            const string &text) const {
  if (copies.count(variable)) {
    add_step(parent, variable->getInit(), text, kernel.printer.names.variables.lookup(variable),
             file.size_of(variable->getType()));
    return;
  }
  struct node *step = add_step(parent, variable->getInit(), text);
  step->once = true;
  step->effects.writes |= bits.lookup(variable);
  reserve_exchange(step->changes.count * most_copied_bytes);
}

} // namespace kpar
