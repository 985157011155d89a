// Abstract memory, and the shapes that the runtime gets of it.
#include "cells.h"

namespace kpar {

Cell *Cells::find(Cell *cell) {
  while (cell && cell->merged) {
    if (cell->merged->merged) cell->merged = cell->merged->merged;
    cell = cell->merged;
  }
  return cell;
}

Cell *Cells::target(Cell *pointer) {
  pointer = find(pointer);
  if (!pointer->target) pointer->target = fresh();
  return find(pointer->target);
}

Cell *Cells::part(Cell *record, const FieldDecl *field) {
  const RecordDecl *parent = field->getParent();
  mark(record, file.ast.getRecordType(parent), 0);
  // A union's pointers are one and the same.
  auto is_pointer = [](const FieldDecl *member) { return member->getType()->isPointerType(); };
  if (parent->isUnion() && is_pointer(field)) field = *llvm::find_if(parent->fields(), is_pointer);
  Cell *&part = find(record)->parts[field];
  if (!part) part = fresh();
  return find(part);
}

static void note_size(Cell *cell, size_t size) {
  cell->resized |= size && cell->size && size != cell->size;
  cell->size = std::max(cell->size, size);
}

Cell *Cells::unify(Cell *a, Cell *b) {
  a = find(a);
  b = find(b);
  if (!a || !b || a == b) return a ? a : b;
  b->merged = a;
  a->flags |= b->flags;
  a->resized |= b->resized;
  a->flat |= b->flat;
  a->as_number |= b->as_number;
  a->copied_blindly |= b->copied_blindly;
  a->outside |= b->outside;
  note_size(a, b->size);
  a->row_size = std::max(a->row_size, b->row_size);
  if (!a->literal) a->literal = b->literal;
  if (!a->stored_by) a->stored_by = b->stored_by;
  if (!a->compared_by) a->compared_by = b->compared_by;
  if (!a->example) a->example = b->example;
  a->external.insert(b->external.begin(), b->external.end());
  vector<std::pair<Cell *, Cell *>> pending = {{a->target, b->target}};
  if (!a->target) a->target = b->target;
  for (auto [field, part] : b->parts)
    pending.emplace_back(a->parts.insert({field, part}).first->second, part);
  for (auto [left, right] : pending) unify(left, right);
  return find(a);
}

void Cells::mark(Cell *cell, QualType type, unsigned flags) {
  cell = find(cell);
  cell->flags |= flags;
  if (type->isArrayType() && (flags & KPAR_INDEXED))
    cell->row_size = std::max(cell->row_size, file.size_of(type));
  if (!type->isVoidType()) note_size(cell, file.size_of(file.ast.getBaseElementType(type)));
}

Cell *Cells::load(Cell *cell, QualType type) {
  if (!holds_pointers(file.ast, type)) return nullptr;
  return without_atomic(type)->isPointerType() ? target(cell) : find(cell);
}

vector<Cell *> Cells::pointers_in(Cell *value, QualType type) {
  type = without_atomic(type);
  if (type->isPointerType()) return {value ? value : fresh()};
  vector<Cell *> pointers;
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return pointers;
  if (!value) value = fresh();
  for (const FieldDecl *field : record->fields()) {
    QualType element = file.ast.getBaseElementType(field->getType());
    if (holds_pointers(file.ast, element))
      llvm::append_range(pointers, pointers_in(load(part(value, field), element), element));
  }
  return pointers;
}

void Cells::store(Cell *cell, Cell *value, QualType type) {
  if (!value || !holds_pointers(file.ast, type)) return;
  type = file.ast.getBaseElementType(type);
  vector<Cell *> held = pointers_in(load(cell, type), type);
  for (auto [to, from] : llvm::zip(held, pointers_in(value, type))) unify(to, from);
}

Cell *Cells::anything(QualType type) {
  type = file.ast.getBaseElementType(type).getCanonicalType();
  Cell *&known = by_type[type.getAsOpaquePtr()];
  if (known) return find(known);
  Cell *cell = known = fresh();
  if (type->isFunctionType()) return cell;
  mark(cell, type, KPAR_READ | KPAR_INDEXED | (type.isConstQualified() ? 0 : KPAR_WRITTEN));
  point_anywhere(cell, type);
  return find(cell);
}

void Cells::point_anywhere(Cell *cell, QualType type) {
  if (type->isPointerType()) return point(cell, anything(type->getPointeeType()));
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return;
  for (const FieldDecl *field : record->fields()) {
    QualType element = file.ast.getBaseElementType(field->getType());
    if (holds_pointers(file.ast, element) && !element->isAtomicType())
      point_anywhere(part(cell, field), element);
  }
}

// Calls `visit` on a cell and its parts, until that returns true.
static bool any_within(Cell *cell, llvm::function_ref<bool(Cell *)> visit,
                       bool skip_first = false) {
  llvm::SmallSetVector<Cell *, 8> seen;
  auto add_parts = [&](Cell *whole) {
    for (auto [field, part] : whole->parts) seen.insert(Cells::find(part));
  };
  if (skip_first)
    add_parts(Cells::find(cell));
  else
    seen.insert(Cells::find(cell));
  for (size_t i = 0; i < seen.size(); i++) {
    if (visit(seen[i])) return true;
    add_parts(seen[i]);
  }
  return false;
}

unsigned Cells::uses(Cell *cell) {
  unsigned flags = 0;
  any_within(cell, [&](Cell *part) {
    flags |= part->flags | (part->external.empty() ? 0 : read_write);
    return false;
  });
  return flags & read_write;
}

unsigned Cells::uses_through(const Root &root) {
  Cell *cell = find(root.cell);
  if (cell && root.kind != KPAR_ARGUMENT_OBJECT) cell = cell->target;
  return cell ? uses(cell) : 0;
}

bool Cells::follows(Cell *cell) {
  return any_within(cell, [](Cell *part) { return part->target && uses(part->target); });
}

bool Cells::overlap(Cell *a, Cell *b) {
  return any_within(a, [&](Cell *part) { return part == find(b); }) ||
         any_within(b, [&](Cell *part) { return part == find(a); });
}

// A cell that contains itself, or is indexed under several sizes, loses its structure.
void Cells::flatten() {
  for (bool again = true; again;) {
    again = false;
    for (Cell &cell : all) {
      if (cell.merged || (cell.flat && cell.parts.empty())) continue;
      bool contains_itself = any_within(&cell, [&](Cell *part) { return part == &cell; }, true);
      if (!cell.flat && !contains_itself &&
          !(cell.resized && (cell.flags & KPAR_INDEXED) && follows(&cell)))
        continue;
      cell.flat = again = true;
      cell.flags |= KPAR_INDEXED;
      while (!find(&cell)->parts.empty())
        for (auto [field, part] : find(&cell)->parts.takeVector()) unify(&cell, part);
    }
  }
}

// Reading or overwriting a struct does so to its members.
void Cells::hand_down_accesses() {
  for (Cell &cell : all)
    if (unsigned flags = cell.merged ? 0 : cell.flags & read_write)
      any_within(&cell, [&](Cell *part) {
        part->flags |= flags;
        if (!part->stored_by) part->stored_by = cell.stored_by;
        return false;
      });
}

// A value that is passed in, or passed on, is read without an access of its own.
void Cells::read_followed_pointers() {
  for (bool again = true; again;) {
    again = false;
    for (Cell &cell : all)
      if (!cell.merged && !(cell.flags & read_write) && cell.target && uses(cell.target)) {
        cell.flags |= KPAR_READ;
        again = true;
      }
  }
}

// A launch translates the pointers that a kernel follows. If the kernel also uses their bytes as
// something else, it would see other values than the host does. If it writes those bytes, or they
// lie at unknown offsets, the pointers are `rebuilt`, and may lead anywhere.
void Cells::expose_pointers(Cell *cell, bool rebuilt) {
  any_within(cell, [&](Cell *part) {
    if (!part->target) return false;
    find(part->target)->flags |= KPAR_ADDRESS_SEEN;
    if (rebuilt && uses(part->target)) reach_flags |= KPAR_MAKES_POINTERS;
    return false;
  });
}

static unsigned uses_as_number(Cell *cell) {
  unsigned flags = 0;
  any_within(cell, [&](Cell *part) { return flags |= part->as_number, false; });
  return flags;
}

// Members overlap in a union, and where one object is seen as several structs.
void Cells::find_puns_among_members(Cell *cell) {
  auto start = [&](const FieldDecl *field) { return file.ast.getFieldOffset(field) / 8; };
  auto reaches = [&](const FieldDecl *field, const FieldDecl *other) {
    return runs_to_end(file.ast, field) ||
           start(field) + file.size_of(field->getType()) > start(other);
  };
  auto is_number = [](const FieldDecl *field) { return !field->getType()->isPointerType(); };
  const RecordDecl *first = cell->parts.front().first->getParent();
  if (!first->isUnion() &&
      llvm::all_of(cell->parts, [&](auto part) { return part.first->getParent() == first; }))
    return;
  for (auto [field, part] : cell->parts) {
    // A union that is stored whole may hold a number, which must not come back as a pointer.
    const RecordDecl *parent = field->getParent();
    if (parent->isUnion() && cell->flags & KPAR_WRITTEN &&
        llvm::any_of(parent->fields(), is_number))
      expose_pointers(part, false);
    for (auto [other, numbers] : cell->parts)
      if (unsigned flags = other == field ? 0 : uses_as_number(numbers))
        if (reaches(field, other) && reaches(other, field))
          expose_pointers(part, flags & KPAR_WRITTEN);
  }
}

void Cells::find_puns() {
  for (Cell &cell : all) {
    if (cell.merged) continue;
    if (cell.as_number || (cell.copied_blindly && cell.resized)) expose_pointers(&cell, true);
    if (!cell.parts.empty()) find_puns_among_members(&cell);
  }
}

void Cells::settle() {
  flatten();
  hand_down_accesses();
  read_followed_pointers();
  find_puns();
}

void Cells::mark_outside(Cell *cell) {
  llvm::SetVector<Cell *> reached;
  reached.insert(find(cell));
  for (size_t i = 0; i < reached.size(); i++) {
    reached[i]->outside = true;
    if (reached[i]->target) reached.insert(find(reached[i]->target));
    for (auto [field, part] : reached[i]->parts) reached.insert(find(part));
  }
}

void Cells::mark_owner(Cell *cell, const VarDecl *variable) {
  any_within(cell, [&](Cell *part) { return part->owners.insert(variable), false; });
}

struct part Cells::describe(const FieldDecl *field, Cell *cell) {
  long count = 0;
  if (field->getType()->isArrayType() && !cell->flat)
    count = runs_to_end(file.ast, field)
                ? long{KPAR_TO_END}
                : std::max(static_cast<long>(file.size_of(field->getType()) /
                                             std::max<size_t>(cell->size, 1)),
                           1L);
  return {file.ast.getFieldOffset(field) / 8, count, shape(cell), nullptr};
}

shape_id Cells::shape(Cell *cell) {
  cell = find(cell);
  if (!cell || !uses(cell)) return 0;
  if (shape_id known = shapes.lookup(cell)) return known;
  APPEND(file.unit.shapes);
  shape_id id = shapes[cell] = file.unit.shapes.count;
  struct shape described = {};
  described.flags = cell->flags;
  if (any_within(cell, [](Cell *part) { return part->flags & KPAR_ADDRESS_SEEN; }))
    described.flags |= KPAR_ADDRESS_SEEN;
  described.row_size = cell->row_size;
  described.target = shape(cell->target);
  described.size = described.target && (cell->flat || !cell->size)
                       ? sizeof(void *)
                       : std::max<size_t>(cell->size, 1);
  if (cell->example)
    described.text = keep(StringRef(file.code(cell->example)).take_front(80).str());
  for (auto [field, member] : cell->parts) {
    Cell *part = find(member);
    // A bit-field's cell has the size of its type, which may reach past the struct.
    if (field->isBitField()) described.flags |= uses(part);
    if (field->isBitField() || !uses(part)) continue;
    struct part entry = describe(field, part);
    *APPEND(described.parts) = entry;
  }
  for (const string &symbol : cell->external) *APPEND(described.parts) = {0, 0, 0, keep(symbol)};
  file.unit.shapes.items[id - 1] = described;
  return id;
}

shape_id Cells::value_shape(Cell *cell) { return cell && follows(cell) ? shape(cell) : 0; }

} // namespace kpar
