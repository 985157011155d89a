/* The grammar of `#pragma omp` and `#pragma acc`, which share most of it. Expressions stay runs of
 * tokens, for the front end to parse. */
#ifndef KPAR_LANGUAGE_OPENMP_H
#define KPAR_LANGUAGE_OPENMP_H

#include "directive.h"
#include "source.h"

enum omp_language { OMP_OPENMP = 1, OMP_OPENACC = 2 };

/* A combined directive, such as `parallel for simd`, is a set of these. */
enum omp_construct {
  OMP_PARALLEL,
  OMP_TEAMS,
  OMP_TARGET,
  OMP_KERNELS,
  OMP_SERIAL,
  OMP_FOR,
  OMP_LOOP,
  OMP_SIMD,
  OMP_DISTRIBUTE,
  OMP_TASKLOOP,
  OMP_SECTIONS,
  OMP_SECTION,
  OMP_SINGLE,
  OMP_MASKED, /* or `master` */
  OMP_SCOPE,
  OMP_TASK,
  OMP_TASK_CONTROL, /* taskwait, taskgroup, taskyield, depobj */
  OMP_CANCEL,
  OMP_BARRIER,
  OMP_CRITICAL,
  OMP_ATOMIC,
  OMP_FLUSH,
  OMP_ORDERED,
  OMP_SCAN,
  OMP_WAIT,
  OMP_DATA,
  OMP_ENTER_DATA,
  OMP_EXIT_DATA,
  OMP_UPDATE_DATA,
  OMP_HOST_DATA,
  OMP_CACHE,
  OMP_THREADPRIVATE,
  OMP_DECLARE_DATA,   /* acc declare */
  OMP_DECLARE_TARGET, /* also `begin declare target`, and acc routine */
  OMP_END_DECLARE_TARGET,
  OMP_DECLARE_SIMD,
  OMP_DECLARE_REDUCTION,
  OMP_TRANSFORM, /* tile, unroll and their kind */
  OMP_OTHER_CONSTRUCT
};

typedef unsigned long long omp_constructs;
#define OMP_SET(construct) (1ULL << (construct))

enum omp_clause_kind {
  OMP_ARGUMENT, /* what the directive's own name takes: threadprivate(list), critical(name) */

  OMP_PRIVATE,
  OMP_FIRSTPRIVATE,
  OMP_LASTPRIVATE,
  OMP_SHARED,
  OMP_DEFAULT,
  OMP_LINEAR,
  OMP_REDUCTION, /* also in_reduction and task_reduction */
  OMP_THREAD_COPYIN,
  OMP_COPYPRIVATE,
  OMP_INCLUSIVE,
  OMP_EXCLUSIVE,

  OMP_IF,
  OMP_NUM_THREADS,
  OMP_NUM_TEAMS, /* or num_gangs */
  OMP_TEAM_SIZE, /* thread_limit, num_workers */
  OMP_VECTOR_LENGTH,
  OMP_SAFELEN,
  OMP_COLLAPSE,
  OMP_TILE,
  OMP_SCHEDULE,
  OMP_IN_ORDER, /* `ordered` */
  OMP_NOWAIT,
  OMP_ASYNC,
  OMP_DEPEND, /* or OpenACC's wait */
  OMP_GANG,
  OMP_WORKER,
  OMP_VECTOR,
  OMP_SEQ,
  OMP_INDEPENDENT,
  OMP_AUTO,
  OMP_DEVICE_TYPE, /* in OpenACC, the clauses after it hold only for those devices */

  OMP_READ,
  OMP_WRITE,
  OMP_UPDATE,
  OMP_CAPTURE,
  OMP_COMPARE,
  OMP_MEMORY_ORDER,

  OMP_MAP,
  OMP_COPY,
  OMP_COPYIN,
  OMP_COPYOUT,
  OMP_CREATE,
  OMP_DELETE,
  OMP_PRESENT,
  OMP_TO_DEVICE,
  OMP_TO_HOST,
  OMP_DEVICE_POINTER,
  OMP_USE_DEVICE,

  OMP_OTHER_CLAUSE /* a hint, or one that kpar does not know; its argument is one expression */
};

/* `[first : count : stride]`, or a plain subscript in `first`. An absent part is empty. */
struct omp_subscript {
  bool is_section;
  struct span first, count, stride;
};

/* A variable, or a part of one, in a clause's list. */
struct omp_item {
  const char *variable; /* `s` in `s->rows[0:n][2]` */
  struct span base;     /* `s->rows`: all before the first section */
  LIST(struct omp_subscript) subscripts;
};

struct omp_clause {
  enum omp_clause_kind kind;
  const char *name;
  size_t token;
  LIST(struct span) modifiers; /* before the colon; of a reduction, without its operator */
  const char *op;              /* of a reduction: `+`, `max`, or the user's identifier */
  LIST(struct omp_item) items;
  LIST(struct span) values; /* expressions or keywords; also what follows the list of `linear` */
};

struct omp_directive {
  enum omp_language language;
  const char *const *tokens; /* a copy, which the spans index */
  size_t token_count;
  omp_constructs constructs; /* empty if the name is unknown */
  LIST(struct omp_clause) clauses;
  const char *error; /* the first one; the clauses after it are still read */
  size_t error_token;
};

/* The tokens follow the word `omp` or `acc`, and their macros are expanded. */
struct omp_directive omp_parse(enum omp_language language, const char *const *tokens, size_t count);

const struct omp_clause *omp_find_clause(const struct omp_directive *directive,
                                         enum omp_clause_kind kind);

#define OMP_STARTS_THREADS (OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_TEAMS))
#define OMP_SHARES_LOOP (OMP_SET(OMP_FOR) | OMP_SET(OMP_LOOP) | OMP_SET(OMP_DISTRIBUTE))

static inline bool has_construct(const struct line *line, omp_constructs wanted) {
  return line->openmp && (line->openmp->constructs & wanted);
}

static inline bool is_openmp_atomic(const struct line *line) {
  return line->openmp && line->openmp->constructs == OMP_SET(OMP_ATOMIC);
}

/* What an active OpenMP directive does with a variable, before its construct runs. */
enum mention { MENTION_NONE, MENTION_PRIVATE, MENTION_READ };
enum mention openmp_mention(const struct line *line, const char *name);

#endif
