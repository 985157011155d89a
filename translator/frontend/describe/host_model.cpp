// The loops of a kernel as the host runs them.
#include "kernels.h"

namespace kpar {
namespace {

const size_t most_stack_bytes = 64 << 10;
const size_t most_light_nodes = 600;

size_t count_nodes(const File &file, const Nest &nest) {
  size_t count = 0;
  auto add = [&](const Stmt *code) {
    walk(file, code, [&](const Stmt *) { return ++count <= most_light_nodes; });
  };
  add(nest.body);
  for (const FunctionDecl *function : nest.callees->functions()) add(function->getBody());
  return count;
}

double most_trips(const Nest &nest) {
  double product = 1;
  for (const Header &header : nest.headers)
    product *= header.trips ? static_cast<double>(*header.trips)
                            : std::ldexp(1, static_cast<int>(header.model.bits)) - 1;
  return product;
}

// Whether neighbouring iterations use neighbouring elements, or the same ones.
bool has_unit_stride(const File &file, const Nest &nest) {
  auto names_index = [&](const Expr *part) {
    return contains(file, part, [&](const Stmt *node) {
      return isa<DeclRefExpr>(node) &&
             named_variable(cast<Expr>(node)) == nest.headers.back().index;
    });
  };
  std::function<bool(const Expr *)> is_added = [&](const Expr *part) {
    const auto *sum = dyn_cast<BinaryOperator>(bare(part));
    return !names_index(part) || named_variable(part) ||
           (sum && sum->getOpcode() == BO_Add && is_added(sum->getLHS()) &&
            is_added(sum->getRHS()));
  };
  return nest.headers.back().model.step == 1 && llvm::all_of(nest.uses, [&](const Use &use) {
           return llvm::all_of(use.place.steps, [&](const Place::Step &step) {
             return !step.index || (&step == &use.place.steps.back() ? is_added(step.index)
                                                                     : !names_index(step.index));
           });
         });
}

// The lanes of a team's loop can run a short fixed loop in step, as in a tile's product.
bool runs_in_step(const File &file, const Nest &nest, const ForStmt *loop) {
  const long most_steps = 32;
  std::optional<Header> header = read_header(file, loop, false);
  return nest.outer && header && !header->model.outlives && header->trips &&
         *header->trips <= most_steps && has_unit_stride(file, nest) &&
         !contains(file, loop->getBody(), [](const Stmt *node) { return isa<ForStmt>(node); });
}

bool is_straight(const File &file, const Nest &nest, const Stmt *code) {
  return !contains(file, code, [&](const Stmt *node) {
    const auto *value = dyn_cast<Expr>(node);
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      return llvm::any_of(declarations->decls(), [&](const Decl *d) {
        const auto *variable = dyn_cast<VarDecl>(d);
        return variable && (variable->getType()->isArrayType() ||
                            (code == nest.body && variable->isStaticLocal()));
      });
    if (const auto *loop = dyn_cast<DoStmt>(node))
      return constant_integer(file, loop->getCond()) != 0;
    if (const auto *loop = dyn_cast<ForStmt>(node))
      return code != nest.body || !runs_in_step(file, nest, loop);
    if (const Directive *directive = file.directive(node))
      return directive->kind() != DIRECTIVE_FINAL;
    return isa<WhileStmt, LabelStmt, AsmStmt, AtomicExpr>(node) ||
           (value && (value->getType().isVolatileQualified() || value->getType()->isAtomicType()));
  });
}

// Lanes share what a thread has one of, and only plain operators have a vector form.
bool can_vectorize(const File &file, const Nest &nest) {
  const Callees &callees = *nest.callees;
  auto has_lanes = [](const Target &target) {
    const struct target &model = target.model;
    return !model.is_array && !target.passed_by_address && model.op != REDUCE_CUSTOM &&
           !has_location(model.op) && !(model.floating && model.nan_rule == NAN_TAKES_NEW) &&
           !target.mentions.empty();
  };
  if (nest.is_scan() && nest.outer) return false;
  return !nest.headers.empty() && !callees.calls_unknown() && !callees.calls(Call::Print) &&
         !callees.recursive && is_straight(file, nest, nest.body) &&
         llvm::all_of(nest.targets, has_lanes) &&
         llvm::all_of(callees.functions(),
                      [&](const FunctionDecl *function) {
                        return is_straight(file, nest, function->getBody());
                      }) &&
         llvm::all_of(nest.privates, [](const Private &own) {
           return !own.count && is_scalar(own.variable->getType());
         });
}

bool is_large(const File &file, QualType type) {
  return type->isVariableArrayType() ||
         (type->isArrayType() && file.size_of(type) > most_stack_bytes);
}

// The variable becomes a pointer to its array.
void follow_pointer(File &file, const Stmt *code, const VarDecl *variable) {
  walk_text(file, code, [&](const Stmt *node) {
    if (isa<DeclRefExpr>(node) && named_variable(cast<Expr>(node)) == variable &&
        source_line(&file.unit.source, file.offset(node))->kind == LINE_CODE)
      file.replace(file.range_of(cast<Expr>(node)), "(*" + variable->getName().str() + ")");
  });
}

bool is_all_zero(const File &file, const Expr *value) {
  if (const auto *list = dyn_cast<InitListExpr>(value))
    return llvm::all_of(list->inits(),
                        [&](const Expr *element) { return is_all_zero(file, element); });
  return isa<ImplicitValueInitExpr>(value) ||
         (isa<IntegerLiteral>(bare(value)) && constant_integer(file, bare(value)) == 0);
}

// Attributes may follow a declarator.
size_t end_of_declarator(const File &file, const VarDecl *variable) {
  size_t at = std::max(file.range(variable->getTypeSourceInfo()->getTypeLoc().getSourceRange()).end,
                       file.range(variable->getLocation()).end);
  for (int depth = 0;; at++) {
    char c = file.unit.source.text[at];
    if (source_line(&file.unit.source, at)->kind != LINE_CODE) continue;
    if (depth == 0 && (c == ',' || c == ';' || c == '=')) return at;
    depth += (c == '(') - (c == ')');
  }
}

// A jump may pass a declaration of fixed size, and then nothing would set the pointer.
bool may_be_passed(const File &file, const Nest &nest, const VarDecl *variable) {
  size_t declared = file.offset(variable);
  auto passes = [&](Where from, Where to) {
    return (file.offset(from) < declared) != (file.offset(to) < declared);
  };
  return !variable->getType()->isVariableArrayType() &&
         contains(file, nest.body, [&](const Stmt *node) {
           const auto *choice = dyn_cast<SwitchStmt>(node);
           for (const SwitchCase *label = choice ? choice->getSwitchCaseList() : nullptr; label;
                label = label->getNextSwitchCase())
             if (passes(choice, label)) return true;
           const auto *jump = dyn_cast<GotoStmt>(node);
           // One from below might enter the array's block from outside.
           return jump && file.offset(jump->getLabel()) > declared &&
                  (passes(jump, jump->getLabel()) ||
                   file.offset(jump) > file.offset(jump->getLabel()));
         });
}

void pool(File &file, const Nest &nest, const VarDecl *variable, struct kernel &kernel) {
  const Expr *value = variable->getInit();
  if (may_be_passed(file, nest, variable) ||
      (value && (!is_all_zero(file, value) ||
                 variable->getTypeSourceInfo()->getType()->isIncompleteArrayType())))
    return;
  file.replace(file.range(variable->getLocation()), "(*" + variable->getName().str() + ")");
  follow_pointer(file, nest.body, variable);
  size_t end = end_of_declarator(file, variable);
  struct site *site = APPEND(file.unit.sites);
  site->kind = SITE_POOL;
  site->range = {end, value ? file.range_of(value).end : end};
  site->text = keep(variable->getName().str());
  site->buffer = kernel.buffers++;
  site->alignment = static_cast<size_t>(file.ast.getDeclAlign(variable).getQuantity());
  site->zeroed = value;
}

void pool_arrays(File &file, const Nest &nest, struct kernel &kernel) {
  walk(file, nest.body, [&](const Stmt *node) {
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasLocalStorage() && is_large(file, variable->getType()))
          pool(file, nest, variable, kernel);
    return true;
  });
}

void add_privates(File &file, const Nest &nest, struct parallel &model, struct kernel &kernel) {
  for (const Private &own : nest.privates) {
    // One thread runs a team, so what the team owns is private enough.
    if (nest.outer && !model.vectorize && !own.count && nest.kernel().owns(file, own.variable))
      continue;
    struct private_variable *entry = APPEND(model.privates);
    entry->name = keep(own.variable->getName().str());
    entry->pooled = is_large(file, own.variable->getType());
    if (own.count) entry->first = keep(own.first_text), entry->count = keep(own.count_text);
    if (entry->pooled || own.count) entry->buffer = kernel.buffers++;
    if (entry->pooled) follow_pointer(file, nest.body, own.variable);
  }
}

// What the header reads through pointers may lie where only the device can read it.
void mark_loads(File &file, const Header &header) {
  for (const Expr *part : {header.first, header.bound, header.step})
    for (const Use &use : part ? uses_in(file, part) : vector<Use>()) {
      if (use.kind != Use::Read || use.place.storage() || use.lvalue->refersToBitField() ||
          !is_scalar(use.lvalue->getType()))
        continue;
      struct site *site = APPEND(file.unit.sites);
      site->kind = SITE_LOAD;
      site->range = file.range_of(use.lvalue);
    }
}

// Compilers vectorise a loop round straight code far more readily than one round another loop.
void unroll_inner_loops(File &file, const Nest &nest) {
  walk(file, nest.body, [&](const Stmt *node) {
    const auto *loop = dyn_cast<ForStmt>(node);
    if (!loop || !pragmas_before(file.unit.source, file.offset(loop)).empty()) return true;
    struct site *site = APPEND(file.unit.sites);
    site->kind = SITE_HINTS;
    site->range = file.range(loop);
    site->hints = {true, false, false,
                   std::max(read_header(file, loop, false)->trips.value_or(1), 1L)};
    return true;
  });
}

void add_targets(File &file, const Nest &nest, struct parallel &model) {
  for (const Target &target : nest.targets) {
    struct target *entry = APPEND(model.targets);
    *entry = target.model;
    if (nest.outer && !model.vectorize) continue;
    if (nest.outer) entry->lvalue = keep(file.replaced(file.range_of(target.mentions[0])));
    for (const Expr *mention : target.mentions)
      if (source_line(&file.unit.source, file.offset(mention))->kind == LINE_CODE)
        file.replace(file.range_of(mention), entry->name);
  }
}

} // namespace

void describe_for_host(File &file, const Nest &nest, Models &models, struct kernel &kernel) {
  struct parallel &model = *(models[&nest] = NEW(struct parallel));
  model.id = ++file.last_id;
  model.level = nest.level;
  model.offset = nest.directive.offset;
  model.pattern = nest.is_scan()         ? KPAR_PATTERN_SCAN
                  : nest.targets.empty() ? KPAR_PATTERN_FOR
                                         : KPAR_PATTERN_REDUCE;
  model.body = file.range(nest.body);
  model.nowait = nest.directive.find(CLAUSE_NOWAIT);
  model.light = !nest.callees->costly && count_nodes(file, nest) <= most_light_nodes;
  model.short_count = most_trips(nest) < 0x1p32;
  model.vectorize = can_vectorize(file, nest);
  if (model.vectorize) unroll_inner_loops(file, nest);
  kernel.has_nowait |= model.nowait;
  for (const Header &header : nest.headers) {
    *APPEND(model.loops) = header.model;
    if (!nest.outer) mark_loads(file, header);
  }
  if (!nest.outer) pool_arrays(file, nest, kernel);
  add_privates(file, nest, model, kernel);
  add_targets(file, nest, model);

  struct site *site = APPEND(file.unit.sites);
  site->kind = nest.outer ? SITE_INNER_LOOP : SITE_KERNEL;
  site->range = file.range(nest.directive.carrier);
  site->statement = nest.range;
  site->parallel = &model;
  site->kernel = &kernel;
  for (const Nest *inner : nest.inner) describe_for_host(file, *inner, models, kernel);
}

} // namespace kpar
