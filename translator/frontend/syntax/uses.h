// Every place where a piece of code reads an lvalue, writes it or takes its address.
#ifndef KPAR_FRONTEND_USES_H
#define KPAR_FRONTEND_USES_H

#include "calls.h"

namespace kpar {

struct Use {
  enum Kind { Read, Write, Update, Address };
  Kind kind;
  const Expr *lvalue;
  const Expr *by; // the conversion, assignment or operator
  Place place;

  // Where it stands, within the code that was searched.
  struct Setting {
    bool conditional = false;
    bool singled_out = false; // under a test for equality, which may hold in just one iteration
    const Stmt *atomic = nullptr;
    bool in_final = false, in_inner_scan = false;
    SmallVector<const ForStmt *, 2> loops = {};
    SmallVector<const VarDecl *, 2> privates = {}; // of the directives round it

    void enter(const Directive &directive);
  } setting;
  bool atomic = false;

  bool writes() const { return kind == Write || kind == Update; }
  bool is_hidden() const { return llvm::is_contained(setting.privates, place.root); }
};

vector<Use> uses_in(const File &file, const Stmt *statement);

// Those in a function's body, and those whose way starts at one variable. Both are found once.
ArrayRef<Use> uses_in_body(const File &file, const FunctionDecl *function);
ArrayRef<const Use *> uses_of(const File &file, const FunctionDecl *function,
                              const VarDecl *variable);

// Whether the function never gives the variable a new value, nor takes its address.
bool keeps_its_value(const File &file, const FunctionDecl *function, const VarDecl *variable);
// The initialiser of a local variable that keeps its value; null for any other.
const Expr *lasting_value(const File &file, const FunctionDecl *function, const VarDecl *variable);

// The scalars that it reads through pointers or subscripts, of which a device may hold the only
// current copy. The expression may be null.
vector<const Expr *> memory_loads(const File &file, const Expr *expression);

// Whether evaluating it changes nothing outside the functions that it calls.
bool is_pure(const File &file, const Expr *expression);

} // namespace kpar

#endif
