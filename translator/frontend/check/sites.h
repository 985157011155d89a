// The directives and pragmas that are not loops of kpar's.
#ifndef KPAR_FRONTEND_SITES_H
#define KPAR_FRONTEND_SITES_H

#include "nest.h"

namespace kpar {

// sites.cpp
void add_atomic(File &file, const Directive &directive);
void add_final(File &file, const Directive &directive);
void add_data(File &file, const FunctionDecl *function, const Directive &directive);
void add_scratch(File &file, const FunctionDecl *function, const Directive &directive);
void list_statics(File &file);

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
