// A private variable starts without a value and loses its last one. Refuses reads that surely meet
// either.
#include "intervals.h"
#include "rules.h"

namespace kpar {

static bool is_scalar(const Private &own) {
  return !own.count && is_scalar(own.variable->getType());
}

static bool lies_in(const Use &use, const Private &own) {
  return use.place.root == own.variable && !use.is_hidden() &&
         !use.place.follows_pointer(own.count ? 1 : 0);
}

// Of half a complex number too, which counts as an update of the whole.
static bool is_assignment(const Use &use) {
  const auto *operation = dyn_cast<BinaryOperator>(use.by);
  return operation && operation->getOpcode() == BO_Assign;
}

static bool is_section_pointer(const Use &use, const Private &own) {
  return own.count && use.place.steps.empty();
}

// Whether the body may give a value to what the read reads, before this offset.
static bool may_be_set(const File &file, const Nest &nest, const Private &own, const Use &read,
                       size_t before) {
  return llvm::any_of(nest.uses, [&](const Use &use) {
    if (!lies_in(use, own) || file.range_of(use.by).end > before) return false;
    if (is_section_pointer(use, own)) return !nest.is_subscripted(use);
    // An address may lead to other parts, and so may a member of a union.
    auto in_union = [](const Place::Step &step) {
      return step.field && step.field->getParent()->isUnion();
    };
    return use.kind == Use::Address ||
           (is_assignment(use) &&
            (may_overlap(file, use.place, read.place) || llvm::any_of(use.place.steps, in_union)));
  });
}

// Where the text ends that can run before the use first does. A loop's body precedes its increment.
static size_t preceding_end(const File &file, const Use &use) {
  for (const ForStmt *loop : use.setting.loops)
    if (loop->getInc() && file.within(use.lvalue, file.range_of(loop->getInc())))
      return file.range(loop).end;
  return file.offset(use.lvalue);
}

// A read in the body that every iteration reaches before any write.
static const Expr *surely_unset_read(const File &file, const Nest &nest, const Private &own,
                                     const Liveness &liveness) {
  // A called function that names it has an error of its own.
  if (own.variable->hasGlobalStorage() && !nest.callees->functions().empty()) return nullptr;
  std::optional<size_t> first = is_scalar(own) && !nest.headers.empty()
                                    ? liveness.read_in_body(nest, own.variable)
                                    : std::nullopt;
  for (const Use &use : nest.uses) {
    if (!lies_in(use, own) || is_section_pointer(use, own) || use.setting.conditional ||
        use.kind == Use::Address || is_assignment(use) ||
        (is_scalar(own) && file.offset(use.lvalue) != first))
      continue;
    if (!may_be_set(file, nest, own, use, first ? preceding_end(file, use) : nest.range.end))
      return use.lvalue;
  }
  return nullptr;
}

// Whether the body may change what the use reads.
static bool is_changed_by_body(const File &file, const Nest &nest, const Private &own,
                               const Use &read) {
  if (own.count && !read.place.steps.empty() &&
      is_in_section(file, nest, read.place.steps[0].index, own.first, own.count) == false)
    return false;
  return llvm::any_of(nest.uses, [&](const Use &use) {
    return (use.kind != Use::Read || is_section_pointer(use, own)) &&
           may_overlap(file, use.place, read.place);
  });
}

// Whether the function that gets this pointer is seen to read what it points to.
static bool reads_through(const File &file, const Receiver &receiver, const Use &pointer) {
  auto is_text = [&](const Expr *argument) {
    return bare(argument) == pointer.lvalue && argument->getType()->getPointeeType()->isCharType();
  };
  if (receiver.call.kind == Call::Print) return llvm::any_of(receiver.call.arguments, is_text);
  if (!receiver.parameter) return receiver.access == 'R';
  return llvm::any_of(
      uses_of(file, receiver.call.function, receiver.parameter), [](const Use *use) {
        return use->kind == Use::Read && !use->place.steps.empty() && !use->setting.conditional;
      });
}

// What may write the variable without naming it.
static vector<const Stmt *> unnamed_writes(const File &file, const Nest &nest, const Private &own) {
  vector<const Stmt *> writes;
  bool is_reachable = own.count || own.variable->hasGlobalStorage();
  walk(file, nest.function->getBody(), [&](const Stmt *node) {
    const auto *call = dyn_cast<CallExpr>(node);
    const auto *declarations = dyn_cast<DeclStmt>(node);
    if (call && is_reachable && classify(file, call).kind != Call::Print) writes.push_back(node);
    if (declarations && llvm::is_contained(declarations->decls(), own.variable))
      writes.push_back(own.variable->hasInit() ? own.variable->getInit() : node);
    return true;
  });
  for (const Use &use : uses_in_body(file, nest.function))
    if (is_reachable && use.writes() && !use.place.storage()) writes.push_back(use.by);
  return writes;
}

// Code after the loop may fill an array again in many ways, so only a read that no write at all can
// precede counts.
static const Expr *stale_element(const File &file, const Nest &nest, const Private &own,
                                 const Liveness &liveness) {
  vector<const Stmt *> reads, writes;
  for (const Use *use : uses_of(file, nest.function, own.variable)) {
    if (!lies_in(*use, own)) continue;
    bool gives_address =
        use->kind == Use::Address || (is_section_pointer(*use, own) && !use->writes());
    Receiver receiver = gives_address ? receiver_of(file, nest.function, use->by) : Receiver();
    if (use->kind == Use::Address && !receiver.expression) return nullptr;
    if (gives_address && !receiver.expression) continue;
    if (gives_address ? fate_of(file, nest.function, use->by) != Fate::Read : use->writes())
      writes.push_back(use->place.start);
    else if ((!gives_address || reads_through(file, receiver, *use)) &&
             is_changed_by_body(file, nest, own, *use))
      reads.push_back(use->place.start);
  }
  if (reads.empty()) return nullptr;
  llvm::append_range(writes, unnamed_writes(file, nest, own));
  return liveness.unwritten_read(nest, reads, writes);
}

void check_private_values(const File &file, const Nest &nest, const Liveness &liveness) {
  for (const Private &own : nest.privates) {
    Note clause = {nest.directive, "made private here"};
    if (const Expr *read = surely_unset_read(file, nest, own, liveness))
      file.error(read,
                 "each iteration's own " + quote(own.variable) +
                     " starts without a value; set it first in the body, or " +
                     (read->getType()->isPointerType() ? "declare what it points to there"
                                                       : "keep a total with 'reduce'"),
                 {clause});
    const Expr *element = is_scalar(own) ? nullptr : stale_element(file, nest, own, liveness);
    if (std::optional<size_t> read = is_scalar(own) ? liveness.read_after(nest, own.variable, false)
                                     : element      ? std::optional(file.offset(element))
                                                    : std::nullopt)
      file.error(*read,
                 quote(own.variable) +
                     " is private in the loop, so its last value does not reach this line; "
                     "compute it again here, or keep it with 'reduce'",
                 {clause});
  }
}

} // namespace kpar
