// A parallel directive and its loops, as the checks understand them. Each check fills in its part.
#ifndef KPAR_FRONTEND_NEST_H
#define KPAR_FRONTEND_NEST_H

#include "../syntax/addresses.h"
#include "../syntax/updates.h"

namespace kpar {

struct Header {
  const ForStmt *statement = nullptr;
  const VarDecl *index = nullptr;
  const Expr *first = nullptr, *bound = nullptr;
  const Expr *step = nullptr; // null for ++ and --
  QualType compared_as;
  struct loop model = {};
  std::optional<long> trips; // if constant

  // One of those that the emitters declare for the loop; see struct loop.
  string variable(const string &part) const { return "kpar_l" + to_string(model.id) + "_" + part; }
};

struct Target {
  struct item item = {};
  const Expr *lvalue = nullptr;
  const Expr *first = nullptr, *count = nullptr; // of a section
  const Expr *function = nullptr, *identity = nullptr;
  QualType element;
  struct target model = {};

  vector<const Expr *> mentions; // in the body: lvalues that name it, or the whole array
  vector<Update> updates;
  bool passed_by_address = false;
  bool has_rule = false;             // an update has said how it treats NaNs and ties
  const Target *continues = nullptr; // an enclosing loop's, whose updates it keeps in order

  // Those that must not be null for it to exist, in the order of the way.
  vector<const Expr *> pointers_to(const Expr *mention) const;

  // Whether the way to a place passes through, or ends at, one of the mentions.
  bool holds(const Place &place) const;
};

struct Private {
  const VarDecl *variable;
  const Expr *named = nullptr;                   // in a clause; null if it is private by itself
  const Expr *first = nullptr, *count = nullptr; // of a section
  struct item item = {};
  string first_text = {}, count_text = {}; // for the host; set in a nest's own
};

// Those that a directive names. The variable is null if an item is none.
vector<Private> named_privates(const Directive &directive);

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
  bool serial = false;   // on the device, one thread runs it as written
  bool in_order = false; // on any backend, since nothing else gives its result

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

  // Whether the use reads a pointer only to follow it there and then.
  bool is_subscripted(const Use &use) const;

  // Visits it, and then those inside it.
  void each(llvm::function_ref<void(const Nest &)> visit) const;
};

} // namespace kpar

#endif
