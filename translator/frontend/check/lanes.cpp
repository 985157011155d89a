// Whether the host compiler may be told that a loop's iterations are independent.
//
// GCC and Clang conclude more from that than it says. Both stop asking whether two accesses of one
// iteration overlap, and then gather neighbours such as `p[i].x` and `p[i].y` into one access, past
// whatever stands between. Clang also lets all lanes share a local variable that stays in memory.
#include "rules.h"

namespace kpar {
namespace {

// How a value changes from one iteration to the next.
enum class Stride { None, One, Other };

class Strides {
public:
  Strides(const File &file, const Stmt *body, const Header *header, ArrayRef<Use> uses)
      : file(file), body(file.range(body)), header(header) {
    for (const Use &use : uses)
      if (use.kind != Use::Read && use.place.storage() && is_scalar(use.place.root->getType()))
        changes[use.place.root].push_back(&use);
  }

  // Whether it is one of a row of scalars, or always the same. Such accesses keep their order.
  bool is_dense(const Place &place) const {
    if (of(place.start) != Stride::None) return false;
    return llvm::all_of(place.steps, [&](const Place::Step &step) {
      Stride stride = of(step.index);
      return stride == Stride::None ||
             (stride == Stride::One && &step == &place.steps.back() && step.lvalue &&
              (step.lvalue->getType()->isRealType() || step.lvalue->getType()->isPointerType()));
    });
  }

  bool is_assigned(const VarDecl *variable) const { return changes.count(variable); }

private:
  const File &file;
  struct range body;
  const Header *header;
  llvm::DenseMap<const VarDecl *, vector<const Use *>> changes;
  mutable llvm::DenseMap<const VarDecl *, Stride> known;

  Stride of(const Expr *value) const {
    if (!value) return Stride::None;
    value = value->IgnoreParenCasts();
    if (const VarDecl *variable = variable_at(value)) return of(variable);
    if (const auto *sum = dyn_cast<BinaryOperator>(value); sum && sum->isAdditiveOp()) {
      Stride left = of(sum->getLHS()), right = of(sum->getRHS());
      return left == Stride::None ? right : right == Stride::None ? left : Stride::Other;
    }
    bool varies = contains(file, value, [&](const Stmt *node) {
      return variable_at(node) && of(variable_at(node)) != Stride::None;
    });
    return varies ? Stride::Other : Stride::None;
  }

  Stride of(const VarDecl *variable) const {
    // While it is being worked out, a variable that depends on itself finds this.
    auto [entry, is_new] = known.try_emplace(variable, Stride::Other);
    if (!is_new) return entry->second;
    Stride stride = follow(variable);
    return known[variable] = stride;
  }

  Stride follow(const VarDecl *variable) const {
    if (!header) return Stride::Other;
    vector<const Use *> writes = changes.lookup(variable);
    if (variable == header->index)
      return std::abs(header->model.step) == 1 && writes.empty() ? Stride::One : Stride::Other;
    bool own = file.within(variable, body);
    if (own && !is_scalar(variable->getType())) return Stride::Other;
    if (own && variable->hasInit()) return writes.empty() ? of(variable->getInit()) : Stride::Other;
    if (writes.empty()) return Stride::None;
    if (writes.size() > 1 || writes[0]->kind != Use::Write || writes[0]->setting.conditional)
      return Stride::Other;
    return of(cast<BinaryOperator>(writes[0]->by)->getRHS());
  }
};

// Not a scalar variable, nor a part of one of the code's own.
bool is_in_memory(const File &file, const Use &use, struct range own) {
  const VarDecl *storage = use.place.storage();
  return use.kind != Use::Address &&
         (!storage || (!is_scalar(storage->getType()) && !file.within(storage, own)));
}

bool are_surely_apart(const File &file, const Strides &strides, const Place &a, const Place &b) {
  if (a.root != b.root) return a.storage() && b.storage();
  auto is_plain = [](const Place &place) {
    return !place.follows_pointer(1) && llvm::none_of(place.steps, [](const Place::Step &step) {
      return step.field && step.field->getParent()->isUnion();
    });
  };
  return a.root && !strides.is_assigned(a.root) && is_plain(a) && is_plain(b) &&
         !may_overlap(file, a, b);
}

enum class CallEffect { None, Reads, Writes };

CallEffect effect_of_calls(const File &file, const Stmt *body, const Callees &callees) {
  auto takes_pointers = [&](const Stmt *node) {
    Call call = isa<CallExpr>(node) ? classify(file, cast<CallExpr>(node)) : Call();
    return call.library && *call.library->pointers;
  };
  if (callees.calls_unknown() || contains(file, body, takes_pointers)) return CallEffect::Writes;
  CallEffect effect = CallEffect::None;
  for (const FunctionDecl *function : callees.functions()) {
    if (contains(file, function->getBody(), takes_pointers)) return CallEffect::Writes;
    for (const Use &use : uses_in_body(file, function))
      if (is_in_memory(file, use, file.range(function->getSourceRange())))
        effect = std::max(effect, use.writes() ? CallEffect::Writes : CallEffect::Reads);
  }
  return effect;
}

// A use knows the `for` loops round it, but no other way of coming back to it.
bool repeats_unseen(const File &file, const Stmt *body) {
  return contains(file, body, [&](const Stmt *node) {
    return isa<LabelStmt>(node) || (!isa<ForStmt>(node) && may_repeat(file, node));
  });
}

// Loads move up and stores down, so only what comes after a store can change places with it.
bool keeps_order(const File &file, const Stmt *body, const Header *header, const Callees &callees,
                 llvm::function_ref<bool(const Use &)> is_exempt) {
  CallEffect calls = effect_of_calls(file, body, callees);
  if (calls == CallEffect::Writes) return false;
  const vector<Use> uses = uses_in(file, body);
  vector<const Use *> accesses;
  for (const Use &use : uses)
    if (is_in_memory(file, use, file.range(body)) && !is_exempt(use)) accesses.push_back(&use);
  Strides strides(file, body, header, uses);
  bool repeats = repeats_unseen(file, body);

  return llvm::none_of(accesses, [&](const Use *store) {
    auto follows = [&](const Stmt *node) {
      return repeats || !store->setting.loops.empty() ||
             file.offset(node) >= file.range_of(store->by).end;
    };
    auto is_later_call = [&](const Stmt *node) { return isa<CallExpr>(node) && follows(node); };
    if (!store->writes()) return false;
    if (calls == CallEffect::Reads && contains(file, body, is_later_call)) return true;
    bool dense = strides.is_dense(store->place);
    return llvm::any_of(accesses, [&](const Use *other) {
      // An assignment to it may begin before the store, and still end after it.
      bool encloses = other != store && other->writes() &&
                      file.range_of(other->by).end >= file.range_of(store->by).end;
      return (follows(other->lvalue) || encloses) && !(dense && strides.is_dense(other->place)) &&
             !are_surely_apart(file, strides, store->place, other->place);
    });
  });
}

bool has_object_in_memory(const File &file, const Stmt *code, struct range own) {
  auto is_object = [&](const Stmt *node) {
    const VarDecl *variable = variable_at(node);
    if (variable)
      return file.within(variable, own) &&
             (!is_scalar(variable->getType()) || variable->getType()->isVectorType());
    return isa<CompoundLiteralExpr>(node) ||
           (isa<CallExpr>(node) && cast<Expr>(node)->getType()->isRecordType());
  };
  return contains(file, code, is_object) || llvm::any_of(uses_in(file, code), [](const Use &use) {
           const VarDecl *storage = use.place.storage();
           return use.kind == Use::Address && storage && is_scalar(storage->getType());
         });
}

} // namespace

bool suits_lanes(const File &file, const Stmt *body, const Header *header,
                 llvm::function_ref<bool(const Use &)> is_exempt) {
  auto is_unknown = [](const Stmt *node) {
    return isa<Expr>(node) && cast<Expr>(node)->containsErrors();
  };
  if (contains(file, body, is_unknown)) return false;
  Callees callees(file, body);
  auto has_object = [&](const FunctionDecl *function) {
    return has_object_in_memory(file, function->getBody(), file.range(function->getSourceRange()));
  };
  if (file.unit.clang_host && (has_object_in_memory(file, body, file.range(body)) ||
                               llvm::any_of(callees.functions(), has_object)))
    return false;
  return keeps_order(file, body, header, callees, is_exempt);
}

} // namespace kpar
