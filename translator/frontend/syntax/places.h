// Lvalues as ways from a variable, and whether two are the same.
#ifndef KPAR_FRONTEND_PLACES_H
#define KPAR_FRONTEND_PLACES_H

#include "forms.h"

namespace kpar {

// Equal for expressions that are spelled alike, or differ only as `*p` and `p[0]` do.
string spelling_key(const File &file, const Expr *expression);

// An lvalue as a variable and the way from it.
struct Place {
  struct Step {
    const Expr *lvalue;     // where the way has led after this step
    const FieldDecl *field; // or else a subscript:
    const Expr *index;      // null for 0
    bool through_pointer;
  };
  const VarDecl *root = nullptr; // null if the way starts elsewhere
  const Expr *start = nullptr;
  SmallVector<Step, 4> steps;

  // Where the first steps lead; null after the `*p` that `p->member` leaves unspoken.
  const Expr *after(size_t count) const { return count ? steps[count - 1].lvalue : start; }
  // The variable that holds the lvalue; null if it lies behind a pointer.
  const VarDecl *storage() const;
  // Whether any step, from the one with this number on, goes through a pointer.
  bool follows_pointer(size_t from) const;
  size_t pointers() const; // that it follows
};
Place place_of(const Expr *lvalue);

// Whether both start at one variable, and no member or constant subscript parts their ways.
bool may_overlap(const File &file, const Place &a, const Place &b);

} // namespace kpar

#endif
