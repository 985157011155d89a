// The rules of the language, by the file that holds them. checker.cpp applies them.
#ifndef KPAR_FRONTEND_RULES_H
#define KPAR_FRONTEND_RULES_H

#include "liveness.h"

namespace kpar {

// attach.cpp
struct Attached {
  llvm::SetVector<const FunctionDecl *> with_directives, exported;
};
Attached attach_directives(File &file);

// clauses.cpp
void check_clause_values(const File &file, const Directive &directive);
// A part of an item, as the host evaluates it before a launch. A place is named, not read.
string text_at_launch(const File &file, const Directive &directive, expression_id id,
                      bool is_place = false);
void check_clause_levels(const File &file, const Nest &nest);

// loops.cpp
std::optional<Header> read_header(const File &file, const ForStmt *loop, bool report);
bool read_loops(File &file, Nest &nest); // false after an error
void check_bounds(const File &file, const Nest &nest);

// jumps.cpp
void check_jumps_in(File &file, const FunctionDecl *function, const Stmt *region,
                    const string &what);
void check_jumps_out(const File &file, const Stmt *region, bool may_continue, const string &what);
bool has_crossing_jump(const File &file, const Stmt *statement);

// privates.cpp
void read_privates(const File &file, Nest &nest);
// What to do about shared memory that lies so many pointers away from a variable.
string working_space_remedy(const VarDecl *variable, size_t pointers, bool has_inner_loop);

// private_values.cpp
void check_private_values(const File &file, const Nest &nest, const Liveness &liveness);

// targets.cpp
bool read_targets(File &file, Nest &nest); // false if a clause is wrong

// other_names.cpp
void check_other_names(const File &file, const Nest &nest);

// aliases.cpp
// Whether the code is seen to keep this address, or the variable's, for later.
bool is_kept(const File &file, const FunctionDecl *function, const Expr *address);
bool is_address_stored(const File &file, const Nest &nest, const VarDecl *variable);
const Expr *read_through_pointer(const File &file, const Nest &nest, const VarDecl *variable);
bool may_be_written_through_pointer(const File &file, const Nest &nest, const VarDecl *variable);

// sharing.cpp
void check_sharing(File &file, Nest &nest, const Liveness &liveness);
bool is_per_thread(const File &file, const VarDecl *variable); // or meant to be, by `threadprivate`
void check_exported(File &file, const FunctionDecl *function);

// dependences.cpp
void check_dependences(const File &file, const Nest &nest);

// shared_space.cpp
void check_shared_space(const File &file, const Nest &nest);

// atomics.cpp, data.cpp and scratch.cpp check a directive, and record it for the later passes.
void add_atomic(File &file, const Directive &directive);
void add_data(File &file, const FunctionDecl *function, const Directive &directive);
void add_scratch(File &file, const FunctionDecl *function, const Directive &directive);

// lanes.cpp. `header` is null for a loop that has none; an exempt use does not reach memory there.
bool suits_lanes(const File &file, const Stmt *body, const Header *header,
                 llvm::function_ref<bool(const Use &)> is_exempt);

// hints.cpp
class Hints {
public:
  explicit Hints(File &file) : file(file) {}
  void add(const Directive &directive);
  void adopt_vendors(const Stmt *code); // for every loop in it
  void add_sites(const std::deque<Nest> &nests);

private:
  void adopt(const Stmt *loop);

  File &file;
  std::map<size_t, const Stmt *> loops;
};

// openmp.cpp: the user's own OpenMP.
void select_openmp(File &file);
void check_openmp_round(File &file, const Nest &kernel);
void check_replaced_clauses(const File &file, const Nest &nest);
void check_openmp_within(File &file, struct range range, bool in_function, bool on_host);

} // namespace kpar

#endif
