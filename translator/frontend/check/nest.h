// A parallel directive and its loops, as the checks understand them. Each check fills in its part.
#ifndef KPAR_FRONTEND_NEST_H
#define KPAR_FRONTEND_NEST_H

#include "../syntax/updates.h"
#include "../syntax/uses.h"

namespace kpar {

struct Header {
  const ForStmt *statement = nullptr;
  const VarDecl *index = nullptr;
  const Expr *first = nullptr, *bound = nullptr;
  const Expr *step = nullptr; // null for ++ and --
  QualType compared_as;
  struct loop model = {};
  std::optional<long> trips; // if constant
};

struct Target {
  const Expr *lvalue = nullptr;
  const Expr *first = nullptr, *count = nullptr; // of a section
  const Expr *function = nullptr, *identity = nullptr;
  QualType element;
  struct target model = {};

  vector<const Expr *> mentions; // in the body: lvalues that name it, or the whole array
  vector<Update> updates;
  bool passed_by_address = false;
};

struct Private {
  const VarDecl *variable;
  const Expr *named = nullptr;                   // in a clause; null if it is private by itself
  const Expr *first = nullptr, *count = nullptr; // of a section
  string first_text = {}, count_text = {};
};

struct Nest {
  const Directive &directive;
  const FunctionDecl *function;
  Nest *outer;
  vector<Nest *> inner = {};

  vector<Header> headers = {};
  const Stmt *body = nullptr;
  struct range range = {}; // the loops, without the directive
  vector<Use> uses = {};   // in the body
  std::optional<Callees> callees = {};
  std::deque<Target> targets = {};
  vector<Private> privates = {};
  llvm::DenseSet<const VarDecl *> shared_scalars = {};

  unsigned level = 0;
  bool serial = false; // on the device, one thread runs it as written

  bool is_team() const { return directive.kind() == DIRECTIVE_TEAM; }
  bool is_scan() const { return directive.kind() == DIRECTIVE_SCAN; }
  const Nest &kernel() const { return outer ? outer->kernel() : *this; }
  bool on_host() const { return kernel().directive.find(CLAUSE_ON); }
  bool is_index(const VarDecl *variable) const;
  const Private *find_private(const VarDecl *variable) const;

  // Whether each iteration has the variable to itself.
  bool owns(const File &file, const VarDecl *variable) const;

  // The target that the use is of, or of an element of.
  const Target *target_of(const Use &use) const;
};

// loops.cpp
std::optional<Header> read_header(const File &file, const ForStmt *loop, bool report);
bool read_loops(File &file, Nest &nest); // false after an error
void check_bounds(const File &file, const Nest &nest);

// jumps.cpp
void check_jumps_in(File &file, const FunctionDecl *function, const Stmt *region,
                    const string &what);
void check_jumps_out(const File &file, const Stmt *region, bool may_continue, const string &what);
bool has_crossing_jump(const File &file, const Stmt *statement);

// targets.cpp
bool read_targets(File &file, Nest &nest); // false if a clause is wrong

// sharing.cpp
vector<Private> named_privates(const Directive &directive); // null variables too
void read_privates(const File &file, Nest &nest);
void check_sharing(File &file, Nest &nest, class Liveness &liveness);

void check_exported(File &file, const FunctionDecl *function);

// dependences.cpp
void check_dependences(const File &file, const Nest &nest);

} // namespace kpar

#endif
