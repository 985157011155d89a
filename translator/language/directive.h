/* The grammar of `#pragma kpar`. Expressions stay runs of tokens, for the front end to parse. */
#ifndef KPAR_LANGUAGE_DIRECTIVE_H
#define KPAR_LANGUAGE_DIRECTIVE_H

#include "support/text.h"

enum directive_kind {
  DIRECTIVE_FOR,
  DIRECTIVE_REDUCE,
  DIRECTIVE_SCAN,
  DIRECTIVE_TEAM,
  DIRECTIVE_FINAL,
  DIRECTIVE_ATOMIC,
  DIRECTIVE_DATA,
  DIRECTIVE_UNROLL,
  DIRECTIVE_IVDEP,
  DIRECTIVE_VECTORIZE,
  DIRECTIVE_LOOP_COUNT,
  DIRECTIVE_SIMD,
  DIRECTIVE_BARRIER,
  DIRECTIVE_SCRATCH,
  DIRECTIVE_ENTER,
  DIRECTIVE_EXIT,
  DIRECTIVE_UPDATE,
  DIRECTIVE_FENCE,
  DIRECTIVE_FUNCTION
};

static inline bool is_parallel(enum directive_kind kind) { return kind <= DIRECTIVE_TEAM; }
static inline bool is_hint(enum directive_kind kind) {
  return kind >= DIRECTIVE_UNROLL && kind <= DIRECTIVE_SIMD;
}
static inline bool governs_statement(enum directive_kind kind) { return kind < DIRECTIVE_BARRIER; }

enum clause_kind {
  CLAUSE_NAME,
  CLAUSE_TAG,
  CLAUSE_COLLAPSE,
  CLAUSE_REDUCE, /* also the list of parallel_reduce and parallel_scan */
  CLAUSE_PRIVATE,
  CLAUSE_ON,
  CLAUSE_SCHEDULE,
  CLAUSE_TEAM_SIZE,
  CLAUSE_VECTOR_LENGTH,
  CLAUSE_NOWAIT,
  CLAUSE_INDEPENDENT,
  CLAUSE_LEVEL,
  CLAUSE_BYTES,
  CLAUSE_COPY,
  CLAUSE_COPYIN,
  CLAUSE_COPYOUT,
  CLAUSE_CREATE,
  CLAUSE_DELETE,
  CLAUSE_HOST,
  CLAUSE_DEVICE,
  CLAUSE_AMOUNT /* the argument of unroll and loop_count */
};

enum reduce_operator {
  REDUCE_ADD,
  REDUCE_MULTIPLY,
  REDUCE_XOR,
  REDUCE_CUSTOM,
  REDUCE_MIN,
  REDUCE_MAX,
  REDUCE_AND,
  REDUCE_OR,
  REDUCE_ALL,
  REDUCE_ANY,
  REDUCE_MINLOC,
  REDUCE_MAXLOC
};

/* Joining a value twice changes nothing, so the value before the loop serves as the identity. That
 * needs no infinity, and keeps the serial result when the value is a NaN. */
static inline bool is_idempotent(enum reduce_operator op) { return op >= REDUCE_MIN; }
static inline bool has_location(enum reduce_operator op) { return op >= REDUCE_MINLOC; }
const char *operator_name(enum reduce_operator op);

struct span {
  size_t begin, end; /* token numbers */
};

/* 1 + an index in directive.expressions; 0 when absent. */
typedef size_t expression_id;

struct item {
  expression_id base;
  bool section;
  expression_id first, count;
};

struct clause {
  enum clause_kind kind;
  size_t token;
  expression_id value; /* also schedule's chunk, and a custom operator's identity */
  const char *word;    /* of tag, on and schedule */
  enum reduce_operator op;
  expression_id function;
  LIST(struct item) items;
};

struct directive {
  enum directive_kind kind;
  const char *name;
  LIST(struct clause) clauses;
  LIST(struct span) expressions;
  const char *error; /* null if it parsed */
  size_t error_token;
};

/* The tokens follow the word `kpar`. */
struct directive directive_parse(const char *const *tokens, size_t count);

const struct clause *find_clause(const struct directive *directive, enum clause_kind kind);

#endif
