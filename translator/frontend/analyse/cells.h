// Abstract memory for the analysis in reach.h. Cells that one pointer may point to are merged.
#ifndef KPAR_FRONTEND_CELLS_H
#define KPAR_FRONTEND_CELLS_H

#include "captures.h"

namespace kpar {

inline constexpr auto read_write = static_cast<decltype(KPAR_READ)>(KPAR_READ | KPAR_WRITTEN);

// An array is the cell of its elements.
struct Cell {
  Cell *merged = nullptr;
  unsigned flags = 0; // of struct kpar_shape
  size_t size = 0, row_size = 0;
  bool resized = false;          // seen under types of different sizes
  bool flat = false;             // its structure is lost, so any word may be its pointer
  unsigned as_number = 0;        // how it is read and written as a number or as bytes
  bool copied_blindly = false;   // by a memcpy that knows neither type
  bool outside = false;          // may be memory from outside the kernel
  const Expr *literal = nullptr; // may be this constant, which only the device has
  const Expr *stored_by = nullptr;
  const Expr *compared_by = nullptr; // its address
  Cell *target = nullptr;
  llvm::MapVector<const FieldDecl *, Cell *> parts;
  std::set<string> external;                       // shapes of other files that apply too
  llvm::SmallSetVector<const VarDecl *, 1> owners; // variables of the kernel that it may be part of
  const Expr *example = nullptr;
};

class Cells {
public:
  explicit Cells(const File &file) : file(file) {}

  static Cell *find(Cell *cell);
  Cell *fresh() { return &all.emplace_back(); }
  Cell *target(Cell *pointer);
  Cell *part(Cell *record, const FieldDecl *field);
  Cell *unify(Cell *a, Cell *b); // either may be null
  void point(Cell *pointer, Cell *to) { unify(target(pointer), to); }
  void mark(Cell *cell, QualType type, unsigned flags);

  // A value of pointer type is the cell that it points to; one of struct type, a cell that holds
  // it.
  Cell *load(Cell *cell, QualType type);
  void store(Cell *cell, Cell *value, QualType type);
  vector<Cell *> pointers_in(Cell *value, QualType type); // their targets, in the order of the type

  Cell *anything(QualType type); // used in every way that its type allows

  // After the last merge.
  void settle();
  void mark_outside(Cell *cell);
  static void mark_owner(Cell *cell, const VarDecl *variable);
  static bool overlap(Cell *a, Cell *b);
  static unsigned uses(Cell *cell);               // the flags of it and its parts
  static unsigned uses_through(const Root &root); // of an object, or of what a value points to
  shape_id shape(Cell *cell);                     // added to the model; 0 if the cell is not used
  shape_id value_shape(Cell *cell);               // 0 if no pointer in it is followed

  std::deque<Cell> all;
  unsigned reach_flags = 0; // of struct kpar_reach

private:
  void point_anywhere(Cell *cell, QualType type);
  void flatten();
  void hand_down_accesses();
  void read_followed_pointers();
  void expose_pointers(Cell *cell, bool rebuilt);
  void find_puns_among_members(Cell *cell);
  void find_puns();
  static bool follows(Cell *cell);
  struct part describe(const FieldDecl *field, Cell *cell);

  const File &file;
  llvm::DenseMap<const void *, Cell *> by_type;
  llvm::DenseMap<const Cell *, shape_id> shapes;
};

} // namespace kpar

#endif
