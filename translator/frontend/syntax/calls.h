// What a call in a kernel calls, and all the functions that a piece of code reaches.
#ifndef KPAR_FRONTEND_CALLS_H
#define KPAR_FRONTEND_CALLS_H

#include "places.h"
#include "walk.h"

namespace kpar {

struct Call {
  enum Kind {
    Visible,  // its body is in this file
    External, // another file must mark it `kpar function`
    Library,
    Print,
    Check, // one of kpar's own has failed
    Assert,
    Exit,
    Abort,
    Fence,
    Nothing,
    Foreign, // of the system, and not for a GPU
    Indirect
  };
  Kind kind = Indirect;
  const FunctionDecl *function = nullptr; // the definition, if there is one
  const library_function *library = nullptr;
  // Of a Visible one: the function as it was named, if linking may give that name another body.
  const FunctionDecl *replaceable = nullptr;

  // Of a Print.
  int stream = 1;
  const char *format = nullptr; // null if it is the first argument
  SmallVector<const Expr *, 4> arguments = {};

  bool is_unknown() const { return kind == External || kind == Foreign || kind == Indirect; }
  bool is_declared_pure() const;
};

// The function that an expression names; null if it is no name.
const FunctionDecl *named_function(const Expr *expression);
Call classify(const File &file, const FunctionDecl *function);
Call classify(const File &file, const CallExpr *call);

// The visible functions that a statement reaches, each with one chain of calls that leads to it.
class Callees {
public:
  Callees(const File &file, const Stmt *start, ArrayRef<const Expr *> named = {});

  const vector<const FunctionDecl *> &functions() const { return order; }
  vector<Note> chain(const FunctionDecl *function) const;
  bool calls(Call::Kind kind) const { return kinds.count(kind); }
  bool calls_unknown() const {
    return calls(Call::External) || calls(Call::Foreign) || calls(Call::Indirect) ||
           !replaceable.empty();
  }

  llvm::SetVector<const FunctionDecl *> external, replaceable;
  bool recursive = false, costly = false;

private:
  struct Entry {
    const Expr *call;
    const FunctionDecl *caller;
    bool open;
  };
  void scan(const File &file, const Stmt *statement, const FunctionDecl *caller);
  void add(const File &file, const Call &call, const Expr *at, const FunctionDecl *caller);

  vector<const FunctionDecl *> order;
  llvm::DenseMap<const FunctionDecl *, Entry> entries;
  std::set<Call::Kind> kinds;
};

} // namespace kpar

#endif
