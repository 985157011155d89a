/* How scopes nest. */
#ifndef KPAR_ANALYSIS_SCOPES_H
#define KPAR_ANALYSIS_SCOPES_H

#include "access.h"

/* A scope is within itself, and all are within null. */
static inline bool is_within(const struct scope *inner, const struct scope *outer) {
  while (inner && inner != outer) inner = inner->outer;
  return inner == outer;
}

static inline bool is_in_scope(const struct access *access, const struct scope *scope) {
  return is_within(access->position->scope, scope);
}

#endif
