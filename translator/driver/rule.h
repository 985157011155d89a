/* The Make rule that a compiler writes under -MD. */
#ifndef KPARCC_RULE_H
#define KPARCC_RULE_H

#include "base.h"

typedef struct {
  const char *targets; /* as written; null if there is no rule */
  Words spellings;     /* of the source, then of each header, with Make's escapes */
  Words paths;         /* the same without them */
} Rule;

Rule read_rule(const char *path);

/* Writes what -MMD would have, given no folder of system headers but the compiler's own. */
void write_user_rule(const char *path, Rule rule, bool with_empty_rules);

/* Whether a header is in a folder that the compiler searches by itself. */
bool is_system_header(const char *path);

#endif
