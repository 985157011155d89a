/* Parses the tokens of one `#pragma omp` or `#pragma acc` line (OpenMP 5.2 section 3, OpenACC 3.3
 * section 2.1).
 *
 * It reads the syntax, and leaves it to the host compiler to say which clause may stand on which
 * directive. A plain build ignores these pragmas, so they may hold anything: an unknown clause is
 * kept, and after an error the parser goes on with the next clause. */
#include "openmp.h"

#include "tokens.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { OMP = OMP_OPENMP, ACC = OMP_OPENACC, BOTH = OMP | ACC };

/* What stands in the parentheses after a name. */
enum argument {
  NO_ARGUMENT,
  ITEMS,             /* [modifiers ":"] items */
  ITEMS_THEN_VALUES, /* items [":" values] */
  REDUCTION,         /* [modifiers ","] operator ":" items */
  VALUES,            /* [modifiers ":"] values */
  OPAQUE             /* any balanced tokens */
};

#define THEN(construct) OMP_SET(OMP_##construct)

/* The first row that fits wins, so a name comes after the longer ones that begin with it. */
static const struct construct_form {
  const char *name;
  unsigned languages;
  enum omp_construct construct;
  enum argument argument; /* always optional */
  omp_constructs followers;
} construct_forms[] = {
    {"target data", OMP, OMP_DATA, NO_ARGUMENT, 0},
    {"target enter data", OMP, OMP_ENTER_DATA, NO_ARGUMENT, 0},
    {"target exit data", OMP, OMP_EXIT_DATA, NO_ARGUMENT, 0},
    {"target update", OMP, OMP_UPDATE_DATA, NO_ARGUMENT, 0},
    {"target", OMP, OMP_TARGET, NO_ARGUMENT,
     THEN(TEAMS) | THEN(PARALLEL) | THEN(SIMD) | THEN(LOOP)},
    {"teams", OMP, OMP_TEAMS, NO_ARGUMENT, THEN(DISTRIBUTE) | THEN(LOOP)},
    {"distribute", OMP, OMP_DISTRIBUTE, NO_ARGUMENT, THEN(PARALLEL) | THEN(SIMD)},
    {"parallel", BOTH, OMP_PARALLEL, NO_ARGUMENT,
     THEN(FOR) | THEN(LOOP) | THEN(SECTIONS) | THEN(MASKED)},
    {"for", OMP, OMP_FOR, NO_ARGUMENT, THEN(SIMD)},
    {"loop", BOTH, OMP_LOOP, NO_ARGUMENT, 0},
    {"simd", OMP, OMP_SIMD, NO_ARGUMENT, 0},
    {"masked", OMP, OMP_MASKED, NO_ARGUMENT, THEN(TASKLOOP)},
    {"master", OMP, OMP_MASKED, NO_ARGUMENT, THEN(TASKLOOP)},
    {"taskloop", OMP, OMP_TASKLOOP, NO_ARGUMENT, THEN(SIMD)},
    {"sections", OMP, OMP_SECTIONS, NO_ARGUMENT, 0},
    {"section", OMP, OMP_SECTION, NO_ARGUMENT, 0},
    {"single", OMP, OMP_SINGLE, NO_ARGUMENT, 0},
    {"scope", OMP, OMP_SCOPE, NO_ARGUMENT, 0},
    {"task", OMP, OMP_TASK, NO_ARGUMENT, 0},
    {"taskwait", OMP, OMP_TASK_CONTROL, NO_ARGUMENT, 0},
    {"taskgroup", OMP, OMP_TASK_CONTROL, NO_ARGUMENT, 0},
    {"taskyield", OMP, OMP_TASK_CONTROL, NO_ARGUMENT, 0},
    {"depobj", OMP, OMP_TASK_CONTROL, OPAQUE, 0},
    {"cancel", OMP, OMP_CANCEL, NO_ARGUMENT, 0},
    {"cancellation point", OMP, OMP_CANCEL, NO_ARGUMENT, 0},
    {"barrier", OMP, OMP_BARRIER, NO_ARGUMENT, 0},
    {"critical", OMP, OMP_CRITICAL, VALUES, 0},
    {"atomic", BOTH, OMP_ATOMIC, NO_ARGUMENT, 0},
    {"flush", OMP, OMP_FLUSH, ITEMS, 0},
    {"ordered", OMP, OMP_ORDERED, NO_ARGUMENT, 0},
    {"scan", OMP, OMP_SCAN, NO_ARGUMENT, 0},
    {"threadprivate", OMP, OMP_THREADPRIVATE, ITEMS, 0},
    {"declare target", OMP, OMP_DECLARE_TARGET, ITEMS, 0},
    {"begin declare target", OMP, OMP_DECLARE_TARGET, NO_ARGUMENT, 0},
    {"end declare target", OMP, OMP_END_DECLARE_TARGET, NO_ARGUMENT, 0},
    {"declare simd", OMP, OMP_DECLARE_SIMD, NO_ARGUMENT, 0},
    {"declare reduction", OMP, OMP_DECLARE_REDUCTION, OPAQUE, 0},
    {"tile", OMP, OMP_TRANSFORM, NO_ARGUMENT, 0},
    {"unroll", OMP, OMP_TRANSFORM, NO_ARGUMENT, 0},
    {"interchange", OMP, OMP_TRANSFORM, NO_ARGUMENT, 0},
    {"reverse", OMP, OMP_TRANSFORM, NO_ARGUMENT, 0},
    {"declare variant", OMP, OMP_OTHER_CONSTRUCT, OPAQUE, 0},
    {"begin declare variant", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"end declare variant", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"declare mapper", OMP, OMP_OTHER_CONSTRUCT, OPAQUE, 0},
    {"allocate", OMP, OMP_OTHER_CONSTRUCT, ITEMS, 0},
    {"metadirective", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"requires", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"assume", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"assumes", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"begin assumes", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"end assumes", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"dispatch", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"interop", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"error", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"nothing", OMP, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},

    {"kernels", ACC, OMP_KERNELS, NO_ARGUMENT, THEN(LOOP)},
    {"serial", ACC, OMP_SERIAL, NO_ARGUMENT, THEN(LOOP)},
    {"data", ACC, OMP_DATA, NO_ARGUMENT, 0},
    {"enter data", ACC, OMP_ENTER_DATA, NO_ARGUMENT, 0},
    {"exit data", ACC, OMP_EXIT_DATA, NO_ARGUMENT, 0},
    {"update", ACC, OMP_UPDATE_DATA, NO_ARGUMENT, 0},
    {"host_data", ACC, OMP_HOST_DATA, NO_ARGUMENT, 0},
    {"cache", ACC, OMP_CACHE, ITEMS, 0},
    {"wait", ACC, OMP_WAIT, OPAQUE, 0},
    {"declare", ACC, OMP_DECLARE_DATA, NO_ARGUMENT, 0},
    {"routine", ACC, OMP_DECLARE_TARGET, ITEMS, 0},
    {"init", ACC, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"shutdown", ACC, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
    {"set", ACC, OMP_OTHER_CONSTRUCT, NO_ARGUMENT, 0},
};

enum { REQUIRED, OPTIONAL };

/* A row's names have a space on both sides. */
static const struct clause_form {
  const char *names;
  unsigned languages;
  enum omp_clause_kind kind;
  enum argument argument;
  bool optional;
} clause_forms[] = {
    {" private ", BOTH, OMP_PRIVATE, ITEMS, REQUIRED},
    {" firstprivate ", BOTH, OMP_FIRSTPRIVATE, ITEMS, REQUIRED},
    {" lastprivate ", OMP, OMP_LASTPRIVATE, ITEMS, REQUIRED},
    {" shared ", OMP, OMP_SHARED, ITEMS, REQUIRED},
    {" default ", BOTH, OMP_DEFAULT, VALUES, REQUIRED},
    {" linear ", OMP, OMP_LINEAR, ITEMS_THEN_VALUES, REQUIRED},
    {" reduction in_reduction task_reduction ", BOTH, OMP_REDUCTION, REDUCTION, REQUIRED},
    {" copyin ", OMP, OMP_THREAD_COPYIN, ITEMS, REQUIRED},
    {" copyprivate ", OMP, OMP_COPYPRIVATE, ITEMS, REQUIRED},
    {" inclusive ", OMP, OMP_INCLUSIVE, ITEMS, REQUIRED},
    {" exclusive ", OMP, OMP_EXCLUSIVE, ITEMS, REQUIRED},

    {" if ", BOTH, OMP_IF, VALUES, REQUIRED},
    {" num_threads ", OMP, OMP_NUM_THREADS, VALUES, REQUIRED},
    {" num_teams num_gangs ", BOTH, OMP_NUM_TEAMS, VALUES, REQUIRED},
    {" thread_limit num_workers ", BOTH, OMP_TEAM_SIZE, VALUES, REQUIRED},
    {" simdlen vector_length ", BOTH, OMP_VECTOR_LENGTH, VALUES, REQUIRED},
    {" safelen ", OMP, OMP_SAFELEN, VALUES, REQUIRED},
    {" collapse ", BOTH, OMP_COLLAPSE, VALUES, REQUIRED},
    {" tile ", ACC, OMP_TILE, VALUES, REQUIRED},
    {" schedule ", OMP, OMP_SCHEDULE, VALUES, REQUIRED},
    {" ordered ", OMP, OMP_IN_ORDER, VALUES, OPTIONAL},
    {" nowait ", OMP, OMP_NOWAIT, VALUES, OPTIONAL},
    {" async ", ACC, OMP_ASYNC, VALUES, OPTIONAL},
    {" depend doacross wait ", BOTH, OMP_DEPEND, OPAQUE, OPTIONAL},
    {" gang ", ACC, OMP_GANG, OPAQUE, OPTIONAL},
    {" worker ", ACC, OMP_WORKER, VALUES, OPTIONAL},
    {" vector ", ACC, OMP_VECTOR, VALUES, OPTIONAL},
    {" seq ", ACC, OMP_SEQ, NO_ARGUMENT, OPTIONAL},
    {" independent ", ACC, OMP_INDEPENDENT, NO_ARGUMENT, OPTIONAL},
    {" auto ", ACC, OMP_AUTO, NO_ARGUMENT, OPTIONAL},
    {" device_type dtype ", BOTH, OMP_DEVICE_TYPE, VALUES, REQUIRED},

    {" read ", BOTH, OMP_READ, NO_ARGUMENT, OPTIONAL},
    {" write ", BOTH, OMP_WRITE, NO_ARGUMENT, OPTIONAL},
    {" update ", BOTH, OMP_UPDATE, OPAQUE, OPTIONAL}, /* depobj's has an argument */
    {" capture ", BOTH, OMP_CAPTURE, NO_ARGUMENT, OPTIONAL},
    {" compare ", OMP, OMP_COMPARE, NO_ARGUMENT, OPTIONAL},
    {" seq_cst acq_rel acquire release relaxed ", OMP, OMP_MEMORY_ORDER, ITEMS, OPTIONAL},

    {" map ", OMP, OMP_MAP, ITEMS, REQUIRED},
    {" copy pcopy present_or_copy ", ACC, OMP_COPY, ITEMS, REQUIRED},
    {" copyin pcopyin present_or_copyin ", ACC, OMP_COPYIN, ITEMS, REQUIRED},
    {" copyout pcopyout present_or_copyout ", ACC, OMP_COPYOUT, ITEMS, REQUIRED},
    {" create pcreate present_or_create device_resident ", ACC, OMP_CREATE, ITEMS, REQUIRED},
    {" delete ", ACC, OMP_DELETE, ITEMS, REQUIRED},
    {" present no_create ", ACC, OMP_PRESENT, ITEMS, REQUIRED},
    {" to enter ", OMP, OMP_TO_DEVICE, ITEMS, REQUIRED},
    {" device ", ACC, OMP_TO_DEVICE, ITEMS, REQUIRED},
    {" from host ", BOTH, OMP_TO_HOST, ITEMS, REQUIRED},
    {" deviceptr is_device_ptr has_device_addr ", BOTH, OMP_DEVICE_POINTER, ITEMS, REQUIRED},
    {" use_device use_device_ptr use_device_addr ", BOTH, OMP_USE_DEVICE, ITEMS, REQUIRED},
};

static const struct clause_form other_clause = {"", BOTH, OMP_OTHER_CLAUSE, OPAQUE, OPTIONAL};

const struct omp_clause *omp_find_clause(const struct omp_directive *directive,
                                         enum omp_clause_kind kind) {
  EACH (clause, directive->clauses) {
    if (clause->kind == kind) return clause;
  }
  return NULL;
}

struct parser {
  struct tokens in;
  struct omp_directive *out;
};

static bool accept(struct parser *p, const char *sequence) {
  return tokens_accept(&p->in, sequence);
}

static bool expected(struct parser *p, const char *what) {
  if (p->out->error) return false;
  p->out->error = tokens_expected(&p->in, what);
  p->out->error_token = p->in.at;
  return false;
}

static bool expect(struct parser *p, const char *token) {
  return accept(p, token) || expected(p, format("'%s'", token));
}

/* The tokens up to one of `stops`, which may be none. */
static struct span take_until(struct parser *p, const char *stops) {
  struct span span = {p->in.at, tokens_until(&p->in, p->in.at, stops)};
  p->in.at = span.end;
  return span;
}

/* Whether a colon comes before the bracket that closes this part. */
static bool colon_follows(const struct parser *p, size_t at) {
  return strcmp(token_at(&p->in, tokens_until(&p->in, at, ":")), ":") == 0;
}

/* Grammar. */

/* values = expression {"," expression} */
static bool values(struct parser *p, struct omp_clause *clause) {
  do {
    struct span value = take_until(p, ",:");
    if (value.begin == value.end) return expected(p, "an expression");
    *APPEND(clause->values) = value;
  } while (accept(p, ","));
  return true;
}

/* modifiers = modifier {"," modifier} ":"
 *
 * They are there if a colon follows. A modifier is a word with its arguments, as in
 * `iterator(...)`, or the several words of `if (target update : c)`. */
static bool modifiers(struct parser *p, struct omp_clause *clause) {
  if (!colon_follows(p, p->in.at)) return true;
  do {
    struct span modifier = take_until(p, ",:");
    if (modifier.begin == modifier.end) return expected(p, "a modifier");
    *APPEND(clause->modifiers) = modifier;
  } while (accept(p, ","));
  return expect(p, ":");
}

/* subscript = "[" expression "]"
 *           | "[" [expression] ":" [expression] [":" [expression]] "]" */
static bool subscript(struct parser *p, struct omp_subscript *subscript) {
  subscript->first = take_until(p, ":");
  subscript->is_section = accept(p, ":");
  if (!subscript->is_section && token_is(&p->in, "]") &&
      subscript->first.begin == subscript->first.end)
    return expected(p, "a subscript");
  subscript->count = take_until(p, ":");
  if (accept(p, ":")) subscript->stride = take_until(p, ":");
  return expect(p, "]");
}

/* The first `[` of the item that opens a section, or `end`. */
static size_t section_start(const struct parser *p, size_t end) {
  for (size_t at = p->in.at; at < end; at++) {
    if (strcmp(token_at(&p->in, at), "[") != 0) continue;
    if (colon_follows(p, at + 1)) return at;
    at = tokens_until(&p->in, at + 1, "");
  }
  return end;
}

/* item = lvalue [section {subscript}]
 *
 * The lvalue is an expression such as `x`, `s->rows` or `(*p)`, whose first name is its variable.
 */
static bool item(struct parser *p, struct omp_clause *clause) {
  struct span base = {p->in.at, section_start(p, tokens_until(&p->in, p->in.at, ",:"))};
  size_t name = base.begin;
  while (name < base.end && !is_identifier(token_at(&p->in, name))) name++;
  if (name == base.end) return expected(p, "a variable");
  struct omp_item *item = APPEND(clause->items);
  *item = (struct omp_item){.variable = token_at(&p->in, name), .base = base};
  p->in.at = base.end;
  while (accept(p, "["))
    if (!subscript(p, APPEND(item->subscripts))) return false;
  return true;
}

/* items = item {"," item} */
static bool items(struct parser *p, struct omp_clause *clause) {
  do {
    if (!item(p, clause)) return false;
  } while (accept(p, ","));
  return true;
}

/* reduction = {modifier ","} operator ":" items */
static bool reduction(struct parser *p, struct omp_clause *clause) {
  if (!modifiers(p, clause)) return false;
  if (!clause->modifiers.count) return expected(p, "an operator and ':'");
  clause->op = token_at(&p->in, clause->modifiers.items[--clause->modifiers.count].begin);
  return items(p, clause);
}

static bool contents(struct parser *p, enum argument form, struct omp_clause *clause) {
  switch (form) {
  case ITEMS: return modifiers(p, clause) && items(p, clause);
  case ITEMS_THEN_VALUES: return items(p, clause) && (!accept(p, ":") || values(p, clause));
  case REDUCTION: return reduction(p, clause);
  case VALUES: return modifiers(p, clause) && values(p, clause);
  case OPAQUE: *APPEND(clause->values) = take_until(p, ""); return true;
  case NO_ARGUMENT: break;
  }
  return expected(p, format("no argument for '%s'", clause->name));
}

/* argument = "(" contents ")" */
static void argument(struct parser *p, enum argument form, struct omp_clause *clause) {
  if (!expect(p, "(")) return;
  size_t close = tokens_until(&p->in, p->in.at, "");
  if (contents(p, form, clause) && expect(p, ")")) return;
  p->in.at = close < p->in.count ? close + 1 : close;
}

static const struct clause_form *clause_form(const struct parser *p, const char *name) {
  /* OpenACC's `self` takes a list on `update`, and a condition elsewhere. */
  bool updates = p->out->constructs & OMP_SET(OMP_UPDATE_DATA);
  const char *wanted = format(" %s ", updates && strcmp(name, "self") == 0 ? "host" : name);
  for (const struct clause_form *form = clause_forms; form < clause_forms + COUNT(clause_forms);
       form++)
    if ((form->languages & p->out->language) && strstr(form->names, wanted)) return form;
  return &other_clause;
}

static struct omp_clause *add_clause(struct parser *p, enum omp_clause_kind kind, size_t token) {
  struct omp_clause *clause = APPEND(p->out->clauses);
  *clause = (struct omp_clause){.kind = kind, .name = token_at(&p->in, token), .token = token};
  return clause;
}

/* clause = name [argument] */
static void clause(struct parser *p) {
  const char *name = token_at(&p->in, p->in.at);
  if (!is_identifier(name)) {
    expected(p, "a clause");
    p->in.at++;
    return;
  }
  const struct clause_form *form = clause_form(p, name);
  struct omp_clause *clause = add_clause(p, form->kind, p->in.at++);
  if (!form->optional || token_is(&p->in, "(")) argument(p, form->argument, clause);
}

/* Takes the name of one of the allowed constructs, if it comes next. */
static const struct construct_form *construct(struct parser *p, omp_constructs allowed) {
  for (const struct construct_form *form = construct_forms;
       form < construct_forms + COUNT(construct_forms); form++)
    if ((form->languages & p->out->language) && (allowed & OMP_SET(form->construct)) &&
        accept(p, form->name))
      return form;
  return NULL;
}

/* directive = construct {construct} [argument] {[","] clause}
 *
 * Each construct of a combined directive is one that the one before it may hold. */
static void directive(struct parser *p) {
  const struct construct_form *last = construct(p, ~0ULL);
  if (!last) {
    expected(p, "the name of a directive");
    return;
  }
  for (const struct construct_form *next = last; next; next = construct(p, last->followers)) {
    last = next;
    p->out->constructs |= OMP_SET(last->construct);
  }
  if (last->argument != NO_ARGUMENT && token_is(&p->in, "("))
    argument(p, last->argument, add_clause(p, OMP_ARGUMENT, p->in.at - 1));
  while (p->in.at < p->in.count)
    if (!accept(p, ",")) clause(p);
}

struct omp_directive omp_parse(enum omp_language language, const char *const *tokens,
                               size_t count) {
  const char **copy = (const char **)allocate(count * sizeof *copy);
  for (size_t i = 0; i < count; i++) copy[i] = tokens[i];
  struct omp_directive parsed = {.language = language, .tokens = copy, .token_count = count};
  struct parser parser = {{tokens, count, 0}, &parsed};
  directive(&parser);
  return parsed;
}

static bool spells(const struct omp_directive *directive, struct span span, const char *name) {
  for (size_t i = span.begin; i < span.end; i++)
    if (strcmp(directive->tokens[i], name) == 0) return true;
  return false;
}

/* These only say whose the variable is; what the construct does with it is in its body. */
static enum mention listed_in(enum omp_clause_kind kind) {
  if (kind == OMP_PRIVATE) return MENTION_PRIVATE;
  return kind == OMP_SHARED || kind == OMP_LASTPRIVATE ? MENTION_NONE : MENTION_READ;
}

static bool is_evaluated_by(const struct omp_directive *directive, const struct omp_clause *clause,
                            const char *name) {
  bool found = false;
  EACH (value, clause->values) found |= spells(directive, *value, name);
  EACH (modifier, clause->modifiers) found |= spells(directive, *modifier, name);
  EACH (item, clause->items) {
    found |= spells(directive, (struct span){item->base.begin + 1, item->base.end}, name);
    EACH (subscript, item->subscripts)
      found |= spells(directive, subscript->first, name) ||
               spells(directive, subscript->count, name) ||
               spells(directive, subscript->stride, name);
  }
  return found;
}

enum mention openmp_mention(const struct line *line, const char *name) {
  enum mention most = MENTION_NONE;
  if (line->kind != LINE_OPENMP || line->dropped || !line->openmp) return most;
  if (line->openmp->error && strstr(line->words, name)) return MENTION_READ;
  EACH (clause, line->openmp->clauses) {
    if (is_evaluated_by(line->openmp, clause, name)) return MENTION_READ;
    EACH (item, clause->items)
      if (strcmp(item->variable, name) == 0 && listed_in(clause->kind) > most)
        most = listed_in(clause->kind);
  }
  return most;
}
