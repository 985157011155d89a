// Reads the targets of a reduction or scan, and checks that the body only updates them.
#include "nest.h"

namespace kpar {
namespace {

const size_t most_register_bytes = 256;      // of a struct
const size_t most_register_array_bytes = 64; // a run-time subscript sends an array to local memory

string update_forms(const Target &target) {
  string name = target.model.is_array ? string(target.model.lvalue) + "[k]" : target.model.text;
  string op = operator_name(target.model.op);
  switch (target.model.op) {
  case REDUCE_CUSTOM: return string(target.model.function) + "(&" + name + ", &value)";
  case REDUCE_MIN: return "if (e < " + name + ") " + name + " = e";
  case REDUCE_MAX: return "if (e > " + name + ") " + name + " = e";
  case REDUCE_MINLOC: return "if (e < value) { value = e; index = i; }";
  case REDUCE_MAXLOC: return "if (e > value) { value = e; index = i; }";
  case REDUCE_ALL:
  case REDUCE_ANY: return name + " = " + name + " " + op + " e";
  default: return name + " " + op + "= e";
  }
}

// Clauses.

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
  target.element = type;
  model.elements = 1;
  model.is_array = target.count || type->isArrayType();
  if (!model.is_array) return true;
  if (!type->isArrayType() && !type->isPointerType()) return false;
  QualType row = type->isArrayType() ? file.ast.getAsArrayType(type)->getElementType()
                                     : type->getPointeeType();
  target.element = row;
  for (model.dimensions = 1; target.element->isArrayType(); model.dimensions++)
    target.element = file.ast.getAsArrayType(target.element)->getElementType();
  long rows = target.count ? std::max(constant_integer(file, target.count).value_or(0), 0L) : 0;
  size_t bytes = target.count ? static_cast<size_t>(rows) * file.size_of(row) : file.size_of(type);
  model.elements = bytes / std::max<size_t>(file.size_of(target.element), 1);
  return target.count || !type->isIncompleteArrayType();
}

bool read_item(File &file, const Directive &directive, const struct clause &clause,
               const struct item &item, Target &target) {
  target.lvalue = bare(directive.expression(item.base));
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

// The body.

// Whether the way to the lvalue passes through, or ends at, one of the target's mentions.
bool lies_in(const Place &place, const Target &target) {
  auto is_mention = [&](const Expr *lvalue) {
    return lvalue && llvm::is_contained(target.mentions, lvalue);
  };
  size_t after = is_mention(place.start) ? 0 : place.steps.size() + 1;
  for (size_t i = 0; i < place.steps.size(); i++)
    if (is_mention(place.steps[i].lvalue)) after = i + 1;
  if (after > place.steps.size()) return false;
  if (target.count && after < place.steps.size()) after++;
  return !place.follows_pointer(after);
}

void find_mentions(const File &file, const Nest &nest, Target &target) {
  string key = spelling_key(file, target.lvalue);
  walk(file, nest.body, [&](const Stmt *node) {
    const auto *lvalue = dyn_cast<Expr>(node);
    if (!lvalue || !lvalue->isLValue() || lvalue->IgnoreParens() != lvalue ||
        !file.ast.hasSameUnqualifiedType(lvalue->getType(), target.lvalue->getType()) ||
        spelling_key(file, lvalue) != key)
      return true;
    target.mentions.push_back(lvalue);
    return false;
  });
}

class BodyChecker {
public:
  BodyChecker(File &file, Nest &nest, Target &target, Target *location)
      : file(file), nest(nest), target(target), location(location), model(target.model) {}

  void check() {
    walk(file, nest.body, [&](const Stmt *node) {
      const Directive *directive = file.directive(node);
      if (directive && directive->kind() == DIRECTIVE_FINAL && nest.is_scan()) return false;
      if (auto update = directive ? std::nullopt : match_update(file, node)) consider(*update);
      return true;
    });
    for (const Use &use : nest.uses) {
      if (lies_in(use.place, target) || (location && lies_in(use.place, *location)))
        check_use(use);
      else
        check_overlap(use);
    }
  }

private:
  File &file;
  Nest &nest;
  Target &target, *location;
  struct target &model;
  llvm::DenseSet<const Expr *> explained; // by an update, or by an error about one

  bool has_right_operator(const Update &update) const {
    if (!location) return update.op == model.op && !update.companion;
    return update.op == (model.op == REDUCE_MINLOC ? REDUCE_MIN : REDUCE_MAX) && update.companion &&
           llvm::is_contained(location->mentions, update.companion->getLHS()->IgnoreParens());
  }

  string operand_problem(const Update &update, const Expr *operand) const {
    QualType type = bare(operand)->getType();
    bool arithmetic = model.op == REDUCE_ADD || model.op == REDUCE_MULTIPLY;
    if (arithmetic && target.element->isIntegerType() && type->isFloatingType())
      return "the integer " + quote(model.text) +
             " is rounded after each floating operand, which depends on their order; "
             "make it floating, or cast the operand to an integer";
    if (model.op == REDUCE_MULTIPLY && !model.complex && type->isAnyComplexType())
      return quote(model.text) + " loses its imaginary part after each operand; make it complex";
    if (location && type->isRealFloatingType() &&
        (!target.element->isRealFloatingType() ||
         file.size_of(type) > file.size_of(target.element)))
      return quote(model.text) +
             " rounds this value, so the winner would depend on the order; give it the type " +
             quote(type.getAsString());
    bool skipped_at_times =
        model.op == REDUCE_ALL || model.op == REDUCE_ANY || update.operands.size() == 2;
    if (!arithmetic && skipped_at_times && !is_pure(file, operand))
      return "how often this operand runs depends on " + quote(model.text) +
             ", so it must have no side effects; compute it into a variable first";
    return "";
  }

  void check_update(const Update &update) {
    model.nan_rule = std::max(model.nan_rule, update.nan_rule);
    model.compares_unsigned |= update.compares_unsigned && target.element->isSignedIntegerType();
    for (const Expr *operand : update.operands)
      if (string problem = operand_problem(update, operand); !problem.empty())
        return file.error(operand, problem);
    if (location && !update.strict)
      file.error(update.statement,
                 string(operator_name(model.op)) +
                     " gives a tie to the earliest iteration; compare with < or >, not <= or >=");
    if (update.mentions.size() > 1 && !is_pure(file, update.object))
      file.error(update.object,
                 "this element is named twice, so its subscript must have no side effects");
  }

  void consider(const Update &update) {
    if (explained.count(update.object) || !lies_in(place_of(update.object), target) ||
        !file.ast.hasSameUnqualifiedType(update.object->getType(), target.element) ||
        !is_discarded(file.parents(nest.function), update.statement) || !has_right_operator(update))
      return;
    check_update(update);
    explained.insert(update.mentions.begin(), update.mentions.end());
    if (update.companion) explained.insert(update.companion->getLHS()->IgnoreParens());

    target.updates.push_back(update);
  }

  // Reading a section's pointer only to subscript it uses nothing.
  bool is_way_to_element(const Use &use) const {
    if (!target.count || use.kind != Use::Read || !llvm::is_contained(target.mentions, use.lvalue))
      return false;
    return llvm::any_of(nest.uses, [&](const Use &other) {
      return other.lvalue != use.lvalue && llvm::is_contained(mentions_on(other.place), use.lvalue);
    });
  }

  static SmallVector<const Expr *, 4> mentions_on(const Place &place) {
    SmallVector<const Expr *, 4> lvalues = {place.start};
    for (const Place::Step &step : place.steps) lvalues.push_back(step.lvalue);
    return lvalues;
  }

  bool gives_address(const Use &use) const {
    return use.kind == Use::Address || (target.count && use.kind == Use::Read &&
                                        llvm::is_contained(target.mentions, use.lvalue));
  }

  void check_final_use(const Use &use) {
    bool may_write =
        gives_address(use) ? fate_of(file, nest.function, use.by) == Fate::Written : use.writes();
    if (may_write)
      file.error(use.lvalue, "'final' may only read the accumulator " + quote(model.text) +
                                 "; update it before or after the final statement");
  }

  // A function that gets the address must keep to the same forms, as far as it can be seen.
  void check_receiver(const FunctionDecl *caller, const Expr *address, const Use &passed) {
    auto [expression, number] = receiving_call(file.parents(caller), address);
    Call call = expression ? classify(file, expression) : Call();
    if (call.kind == Call::Library)
      file.error(address, quote(call.function) + " does not update " + quote(model.text) +
                              " with " + quote(operator_name(model.op)) +
                              "; call it before or after the loop");
    if (call.kind != Call::Visible || number >= call.function->getNumParams()) return;
    const VarDecl *parameter = call.function->getParamDecl(number);
    if (!receivers.insert(parameter).second) return;
    llvm::DenseSet<const Expr *> updated;
    walk(file, call.function->getBody(), [&](const Stmt *node) {
      auto update = file.directive(node) ? std::nullopt : match_update(file, node);
      if (!update || place_of(update->object).root != parameter || !has_right_operator(*update) ||
          !is_discarded(file.parents(call.function), node))
        return true;
      updated.insert(update->mentions.begin(), update->mentions.end());
      check_update(*update);
      return true;
    });
    for (const Use &use : uses_in(file, call.function->getBody())) {
      if (use.place.root != parameter || updated.count(use.lvalue)) continue;
      if (use.place.steps.empty() || use.kind == Use::Address)
        check_receiver(call.function, use.by, passed);
      else
        file.error(use.lvalue,
                   "this is a partial result of " + quote(model.text) + ", so " +
                       quote(call.function) + " may only update it, with " +
                       quote(operator_name(model.op)),
                   {{passed.lvalue, "its address is passed here"}});
    }
  }

  void check_use(const Use &use) {
    if (explained.count(use.lvalue) || is_way_to_element(use)) return;
    if (nest.is_scan() && use.setting.in_final) return check_final_use(use);
    bool whole_array = use.lvalue->getType()->isArrayType() && isa<UnaryOperator>(use.by);
    if (gives_address(use) && !location && !whole_array &&
        receiving_call(file.parents(nest.function), use.by).first &&
        fate_of(file, nest.function, use.by) != Fate::Read) {
      target.passed_by_address = true;
      if (model.op != REDUCE_CUSTOM) check_receiver(nest.function, use.by, use);
      return;
    }
    // One message for a statement is enough.
    const Stmt *statement = use.by;
    const ParentMap &parents = file.parents(nest.function);
    while (isa_and_nonnull<Expr>(parents.getParent(statement)))
      statement = parents.getParent(statement);
    if (!refused.insert(statement).second) return;
    string remedy = use.writes() ? ""
                    : nest.is_scan()
                        ? "; to use its value, put '#pragma kpar final' before the statement"
                        : "; for a running value use parallel_scan";
    file.error(use.lvalue,
               quote(model.text) +
                   " holds only a partial result here, so the body may only update it, as in " +
                   quote(update_forms(target)) + remedy,
               {{target.lvalue, "it is a " + quote(operator_name(model.op)) + " target"}});
  }

  // The way to the target must stay put, and what holds the target must not be used whole.
  void check_overlap(const Use &use) {
    if (use.is_hidden() || !use.place.root) return;
    for (const Use &part : way)
      if (use.writes() && use.place.root == part.place.root &&
          spelling_key(file, use.lvalue) == spelling_key(file, part.lvalue))
        file.error(use.lvalue, "the body changes " + quote(file.code(use.lvalue)) +
                                   ", so the target " + quote(model.text) +
                                   " is not one fixed place");
    if (use.kind != Use::Address && use.lvalue->getType()->isRecordType() &&
        use.place.root == place.root && use.place.steps.size() < place.steps.size() &&
        StringRef(key).starts_with(spelling_key(file, use.lvalue)) &&
        !place.follows_pointer(use.place.steps.size()))
      file.error(use.lvalue, quote(file.code(use.lvalue)) + " holds the target " +
                                 quote(model.text) + "; name only the members that the body needs");
  }

  llvm::DenseSet<const Stmt *> refused;
  llvm::DenseSet<const VarDecl *> receivers;
  const vector<Use> way = uses_in(file, target.lvalue);
  const Place place = place_of(target.lvalue);
  const string key = spelling_key(file, target.lvalue);
};

// Whether it is a member of one of a function's own variables.
bool is_own(const MemberExpr *member) {
  const VarDecl *storage = place_of(member).storage();
  return storage && storage->hasLocalStorage();
}

// A called function would see the real variable, not the partial result.
void check_callees(const File &file, const Nest &nest, const Target &target) {
  Place place = place_of(target.lvalue);
  if (!place.root) return;
  const FieldDecl *field = nullptr;
  for (const Place::Step &step : place.steps) field = step.field ? step.field : field;
  bool handed_over =
      place.root->hasGlobalStorage() || llvm::any_of(nest.uses, [&](const Use &use) {
        return use.place.root == place.root && !lies_in(use.place, target) &&
               (use.kind == Use::Address || use.lvalue->getType()->isPointerType()) &&
               use.place.steps.size() < place.steps.size() &&
               receiving_call(file.parents(nest.function), use.by).first;
      });
  bool whole = place.steps.empty() || place.steps.back().field;
  if (!handed_over) return;
  string key = spelling_key(file, target.lvalue);
  for (const FunctionDecl *function : nest.callees->functions())
    walk(file, function->getBody(), [&](const Stmt *node) {
      const auto *member = dyn_cast<MemberExpr>(node);
      const auto *lvalue = dyn_cast<Expr>(node);
      bool names_it = field && whole
                          ? member && member->getMemberDecl() == field && !is_own(member)
                          : lvalue && lvalue->isLValue() && spelling_key(file, lvalue) == key;
      if (names_it)
        file.error(node,
                   quote(function) + " names the target " + quote(target.model.text) +
                       ", and would miss the partial result; pass its address instead, or return "
                       "the value to add",
                   nest.callees->chain(function));
      return !names_it;
    });
}

bool may_be_one_element(const File &file, const Expr *first, const Expr *second) {
  Place a = place_of(first), b = place_of(second);
  auto may_agree = [&](const Place::Step &x, const Place::Step &y) {
    auto left = x.index ? constant_integer(file, x.index) : 0,
         right = y.index ? constant_integer(file, y.index) : 0;
    return x.field == y.field && (!left || !right || left == right);
  };
  return a.root == b.root && a.steps.size() == b.steps.size() &&
         std::equal(a.steps.begin(), a.steps.end(), b.steps.begin(), may_agree);
}

void check_target(const File &file, const Nest &nest, const Target &target) {
  for (const Use &use : uses_in(file, target.lvalue))
    if (nest.is_index(use.place.root))
      file.error(use.lvalue, "the target " + quote(target.model.text) +
                                 " depends on the index; name the whole array, or a section");
  const VarDecl *variable = named_variable(target.lvalue);
  if (variable && (nest.is_index(variable) || nest.find_private(variable)))
    file.error(target.lvalue, quote(variable) + " is also " +
                                  (nest.is_index(variable) ? "the index" : "private") +
                                  ", so it cannot be a target");
  for (const Target &earlier : nest.targets) {
    if (&earlier == &target) break;
    string a = spelling_key(file, earlier.lvalue), b = spelling_key(file, target.lvalue);
    if (StringRef(a + ".").starts_with(b + ".") || StringRef(b).starts_with(a + ".") ||
        StringRef(a).starts_with(b + "[") || StringRef(b).starts_with(a + "["))
      file.error(target.lvalue, quote(target.model.text) + " overlaps the target " +
                                    quote(earlier.model.text) + "; name it once");
    // A kernel's own targets are compared when it starts.
    else if (nest.outer && may_be_one_element(file, earlier.lvalue, target.lvalue))
      file.error(target.lvalue, quote(target.model.text) + " may be the same element as " +
                                    quote(earlier.model.text) +
                                    "; reduce into two variables, and add those afterwards");
  }
  if (nest.is_scan() && !target.model.elements)
    file.error(target.lvalue,
               "the accumulator " + quote(target.model.text) + " must have a constant size");
  check_callees(file, nest, target);
}

enum holding choose_holding(const File &file, const Nest &nest, const Target &target) {
  size_t bytes = target.model.elements * file.size_of(target.element);
  if (nest.is_scan() || has_location(target.model.op) ||
      (bytes && bytes <= (target.model.is_array ? most_register_array_bytes : most_register_bytes)))
    return HELD_IN_REGISTERS;
  bool atomic_type = target.element->isRealType() && file.size_of(target.element) <= 8;
  return atomic_type && !target.passed_by_address ? HELD_BY_ATOMICS : HELD_IN_COPIES;
}

// An inner loop adds to the partial results of the loops round it, whether it names them or not.
void inherit(File &file, Nest &nest, const Nest &outer, const Target &theirs) {
  vector<const Expr *> mentions;
  llvm::copy_if(theirs.mentions, std::back_inserter(mentions),
                [&](const Expr *m) { return file.within(m, nest.range); });
  bool only_reads = outer.is_scan() && llvm::any_of(outer.uses, [&](const Use &use) {
                      return use.setting.in_final && file.within(use.lvalue, nest.range);
                    });
  if (mentions.empty() || only_reads) return;
  bool ordered = outer.is_scan() || has_location(theirs.model.op), named = false;
  for (Target &own : nest.targets) {
    if (own.mentions.empty() || !lies_in(place_of(own.mentions[0]), theirs)) continue;
    named = true;
    own.model.inherited = !ordered;
    if (nest.is_scan())
      file.error(own.lvalue, quote(own.model.text) +
                                 " is a partial result of the enclosing loop; scan a "
                                 "variable of its own, and add that afterwards");
  }
  if (named) return;
  nest.serial |= ordered || nest.is_scan();
  Target &own = nest.targets.emplace_back(theirs);
  own.mentions = mentions;
  own.model.inherited = true;
  own.model.name = keep("kpar_r" + to_string(++file.last_id));
}

} // namespace

const Target *Nest::target_of(const Use &use) const {
  for (const Target &target : targets)
    if (lies_in(use.place, target)) return &target;
  return nullptr;
}

bool read_targets(File &file, Nest &nest) {
  bool all_fine = true;
  for (const struct clause *clause : nest.directive.all(CLAUSE_REDUCE)) {
    vector<Target> read(clause->items.count);
    bool fine = true;
    for (size_t i = 0; i < read.size(); i++)
      fine &= read_item(file, nest.directive, *clause, clause->items.items[i], read[i]);
    for (Target &target : read) find_mentions(file, nest, target);
    all_fine &= fine;
    size_t first = nest.targets.size();
    nest.targets.insert(nest.targets.end(), read.begin(), read.end());
    for (size_t i = first; fine && i < nest.targets.size(); i++) {
      Target &target = nest.targets[i];
      check_target(file, nest, target);
      if (target.model.is_location) continue;
      BodyChecker(file, nest, target, has_location(clause->op) ? &nest.targets[i + 1] : nullptr)
          .check();
      target.model.holding = choose_holding(file, nest, target);
      nest.serial |= nest.outer && target.model.holding == HELD_IN_COPIES;
    }
  }
  // An inner loop has nothing to join into a target that it never names.
  for (Target &target : nest.targets)
    target.model.inherited = nest.outer && target.mentions.empty();
  for (const Nest *outer = nest.outer; outer; outer = outer->outer)
    for (const Target &theirs : outer->targets)
      if (!theirs.model.inherited) inherit(file, nest, *outer, theirs);
  return all_fine;
}

} // namespace kpar
