// The steps by which targets.cpp reads and checks a target.
#ifndef KPAR_FRONTEND_TARGETS_H
#define KPAR_FRONTEND_TARGETS_H

#include "nest.h"

namespace kpar {

// target_clauses.cpp: false after an error.
bool read_target(File &file, const Directive &directive, const struct clause &clause,
                 const struct item &item, Target &target);

// target_names.cpp
void find_mentions(const File &file, const Nest &nest, Target &target);
void check_one_place(const File &file, const Nest &nest, const Target &target);

// target_updates.cpp: `location` is the index of minloc or maxloc.
void check_updates(const File &file, Nest &nest, Target &target, const Target *location);

// target_order.cpp: `function` holds the update.
void check_order(const File &file, Nest &nest, Target &target, const FunctionDecl *function,
                 const Update &update);

// speculation.cpp: what may go wrong if this part of the update runs more often; null if nothing.
const Stmt *hazard_of_running_early(const File &file, const Nest &nest,
                                    const FunctionDecl *function, const Update &update,
                                    const Expr *part);

} // namespace kpar

#endif
