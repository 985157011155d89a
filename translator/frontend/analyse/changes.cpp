// Which variables and members keep their values while a kernel runs.
#include "changes.h"

namespace kpar {

Changes::Changes(const File &file, const Nest &kernel, const Liveness &liveness)
    : file(file), kernel(kernel), liveness(liveness) {
  note_escapes(kernel.body);
  for (const Use &use : kernel.uses) note_use(use, false);
  for (const FunctionDecl *function : kernel.callees->functions()) {
    note_escapes(function->getBody());
    for (const Use &use : uses_in_body(file, function)) note_use(use, true);
  }
}

static const Type *type_key(QualType type) {
  return type->getBaseElementTypeUnsafe()->getCanonicalTypeUnqualified().getTypePtr();
}

void Changes::mark_changed(QualType type, bool through_pointers) {
  type = file.ast.getBaseElementType(type);
  if (through_pointers && type->isPointerType() && !type->getPointeeType().isConstQualified())
    return mark_changed(type->getPointeeType(), true);
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record || !changed.insert(record).second) return;
  for (const FieldDecl *field : record->fields()) {
    changed.insert(field);
    mark_changed(field->getType(), through_pointers);
  }
}

// Structs that code out of sight, or a pointer of another type, may change.
void Changes::note_escapes(const Stmt *code) {
  walk(file, code, [&](const Stmt *node) {
    if (const auto *call = dyn_cast<CallExpr>(node); call && classify(file, call).is_unknown())
      for (const Expr *argument : call->arguments())
        if (argument->getType()->isPointerType()) mark_changed(argument->getType(), true);
    const auto *cast = dyn_cast<CastExpr>(node);
    if (cast && cast->getCastKind() == CK_BitCast && cast->getType()->isPointerType() &&
        !cast->getType()->getPointeeType().isConstQualified() &&
        cast->getSubExpr()->getType()->isPointerType())
      mark_changed(cast->getSubExpr()->getType()->getPointeeType(), false);
    return true;
  });
}

void Changes::note_use(const Use &use, bool in_function) {
  const VarDecl *storage = use.place.storage();
  if (use.kind == Use::Read) return;
  if (storage)
    reassigned.insert(storage);
  else if (use.writes())
    stored_types.insert(type_key(use.lvalue->getType()));
  if (storage && (in_function ? storage->hasLocalStorage() : kernel.owns(file, storage))) return;
  // A pointer to a whole struct changes it only by naming members, or after a cast.
  if (use.writes()) mark_changed(use.lvalue->getType(), false);
  bool leaf = use.writes() || !file.ast.getBaseElementType(use.lvalue->getType())->isRecordType();
  for (const Place::Step &step : llvm::reverse(use.place.steps)) {
    if (step.through_pointer) break;
    if (!step.field) continue;
    if (step.field->getParent()->isUnion())
      mark_changed(file.ast.getRecordType(step.field->getParent()), false);
    if (std::exchange(leaf, false)) changed.insert(step.field);
  }
}

// A pointer from outside may lead to a member too. Independent iterations can only share out an
// array that way, and nobody points into a view's shape.
bool Changes::is_changed(const FieldDecl *field) const {
  bool divisible =
      field->getType()->isArrayType() && field->getParent()->getName() != "kpar_view_shape";
  return changed.count(field) ||
         ((divisible || kernel.headers.empty()) && stored_types.count(type_key(field->getType())));
}

bool Changes::is_changed(QualType type) const {
  type = file.ast.getBaseElementType(type);
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type.isVolatileQualified() || type->isAtomicType();
  return record->hasFlexibleArrayMember() ||
         llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return is_changed(field) || is_changed(field->getType());
         });
}

bool Changes::is_stable(const VarDecl *variable) const {
  return !reassigned.count(variable) && is_stable(Place{variable, nullptr, {}}, 0);
}

bool Changes::is_stable(const Place &place, size_t steps) const {
  QualType type = steps ? place.steps[steps - 1].lvalue->getType() : place.root->getType();
  bool behind_pointer = false;
  const FieldDecl *last = nullptr;
  for (const Place::Step &step : ArrayRef(place.steps).take_front(steps)) {
    behind_pointer |= step.through_pointer;
    last = step.field ? step.field : step.through_pointer ? nullptr : last;
    if (step.field && changed.count(step.field) && (behind_pointer || liveness.escape(place.root)))
      return false;
  }
  QualType element = file.ast.getBaseElementType(type);
  if (element.isVolatileQualified() || element->isAtomicType() ||
      (behind_pointer && !last && !type->isRecordType()))
    return false;
  if (!behind_pointer && place.root->hasLocalStorage() && !liveness.escape(place.root) &&
      !reassigned.count(place.root))
    return true;
  return !(last && is_changed(last)) && !is_changed(type);
}

} // namespace kpar
