/* Parses the tokens of one `#pragma kpar` line. The first error ends the directive. */
#include "directive.h"

#include "advice.h"
#include "tokens.h"

#include <ctype.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define BIT(kind) (1U << (kind))

enum {
  ANY_KERNEL = BIT(CLAUSE_NAME) | BIT(CLAUSE_TAG) | BIT(CLAUSE_PRIVATE) | BIT(CLAUSE_ON) |
               BIT(CLAUSE_INDEPENDENT),
  UNORDERED = ANY_KERNEL | BIT(CLAUSE_COLLAPSE) | BIT(CLAUSE_REDUCE) | BIT(CLAUSE_SCHEDULE),
  FLAT = UNORDERED | BIT(CLAUSE_NOWAIT),
  SCAN = ANY_KERNEL | BIT(CLAUSE_NOWAIT),
  TEAM = UNORDERED | BIT(CLAUSE_TEAM_SIZE) | BIT(CLAUSE_VECTOR_LENGTH),
  ENTER = BIT(CLAUSE_COPYIN) | BIT(CLAUSE_CREATE),
  DATA = ENTER | BIT(CLAUSE_COPY) | BIT(CLAUSE_COPYOUT)
};

enum argument { NO_ARGUMENT, EXPRESSION, OPTIONAL_EXPRESSION, WORD, ITEMS, REDUCTION, SCHEDULE };

static const struct directive_form {
  const char *name;
  enum directive_kind kind;
  enum argument argument;
  unsigned clauses;
  bool needs_clause;
} directive_forms[] = {
    {"parallel_for", DIRECTIVE_FOR, NO_ARGUMENT, FLAT, false},
    {"parallel_reduce", DIRECTIVE_REDUCE, REDUCTION, FLAT, false},
    {"reduce", DIRECTIVE_REDUCE, REDUCTION, FLAT, false},
    {"parallel_scan", DIRECTIVE_SCAN, REDUCTION, SCAN, false},
    {"scan", DIRECTIVE_SCAN, REDUCTION, SCAN, false},
    {"team", DIRECTIVE_TEAM, NO_ARGUMENT, TEAM, false},
    {"final", DIRECTIVE_FINAL, NO_ARGUMENT, 0, false},
    {"atomic", DIRECTIVE_ATOMIC, NO_ARGUMENT, 0, false},
    {"data", DIRECTIVE_DATA, NO_ARGUMENT, DATA, true},
    {"unroll", DIRECTIVE_UNROLL, OPTIONAL_EXPRESSION, 0, false},
    {"ivdep", DIRECTIVE_IVDEP, NO_ARGUMENT, 0, false},
    {"vectorize", DIRECTIVE_VECTORIZE, NO_ARGUMENT, 0, false},
    {"loop_count", DIRECTIVE_LOOP_COUNT, EXPRESSION, 0, false},
    {"simd", DIRECTIVE_SIMD, NO_ARGUMENT, 0, false},
    {"barrier", DIRECTIVE_BARRIER, NO_ARGUMENT, 0, false},
    {"scratch", DIRECTIVE_SCRATCH, NO_ARGUMENT, BIT(CLAUSE_LEVEL) | BIT(CLAUSE_BYTES), false},
    {"enter", DIRECTIVE_ENTER, NO_ARGUMENT, ENTER, true},
    {"exit", DIRECTIVE_EXIT, NO_ARGUMENT, BIT(CLAUSE_COPYOUT) | BIT(CLAUSE_DELETE), true},
    {"update", DIRECTIVE_UPDATE, NO_ARGUMENT, BIT(CLAUSE_HOST) | BIT(CLAUSE_DEVICE), true},
    {"fence", DIRECTIVE_FENCE, NO_ARGUMENT, 0, false},
    {"function", DIRECTIVE_FUNCTION, NO_ARGUMENT, 0, false},
};

/* In the order of enum clause_kind. Clauses that take a list may be repeated. */
static const struct clause_form {
  const char *name;
  enum argument argument;
} clause_forms[] = {
    {"name", EXPRESSION},
    {"tag", WORD},
    {"collapse", EXPRESSION},
    {"reduce", REDUCTION},
    {"private", ITEMS},
    {"on", WORD},
    {"schedule", SCHEDULE},
    {"team_size", EXPRESSION},
    {"vector_length", EXPRESSION},
    {"nowait", NO_ARGUMENT},
    {"independent", NO_ARGUMENT},
    {"level", EXPRESSION},
    {"bytes", EXPRESSION},
    {"copy", ITEMS},
    {"copyin", ITEMS},
    {"copyout", ITEMS},
    {"create", ITEMS},
    {"delete", ITEMS},
    {"host", ITEMS},
    {"device", ITEMS},
};

/* In the order of enum reduce_operator. */
static const char *const operator_names[] = {"+", "*", "^",  "custom", "min",    "max",
                                             "&", "|", "&&", "||",     "minloc", "maxloc"};

const char *operator_name(enum reduce_operator op) { return operator_names[op]; }

const struct clause *find_clause(const struct directive *directive, enum clause_kind kind) {
  EACH (clause, directive->clauses) {
    if (clause->kind == kind) return clause;
  }
  return NULL;
}

/* Tokens. */

struct parser {
  struct tokens in;
  struct directive *out;
};

static const char *peek(const struct parser *p) { return token_at(&p->in, p->in.at); }
static bool is(const struct parser *p, const char *token) { return token_is(&p->in, token); }

static bool is_word(const char *token) {
  unsigned char first = (unsigned char)*token;
  return (isalpha(first) || first == '_' || first > 127) && !strpbrk(token, "\"'");
}

static bool accept(struct parser *p, const char *token) {
  if (!is(p, token)) return false;
  p->in.at++;
  return true;
}

static bool fail(struct parser *p, const char *message) {
  p->out->error = message;
  p->out->error_token = p->in.at;
  return false;
}

static bool expected(struct parser *p, const char *what) {
  return fail(p, tokens_expected(&p->in, what));
}

static bool expect(struct parser *p, const char *token) {
  return accept(p, token) || expected(p, format("'%s'", token));
}

/* Where an expression that starts at `at` stops: at a comma, colon or closing bracket not its own.
 */
static size_t expression_end(const struct parser *p, size_t at) {
  return tokens_until(&p->in, at, ",:;");
}

/* Grammar. */

static bool expression_until(struct parser *p, size_t end, expression_id *id) {
  if (end == p->in.at) return expected(p, "an expression");
  *APPEND(p->out->expressions) = (struct span){p->in.at, end};
  *id = p->out->expressions.count;
  p->in.at = end;
  return true;
}

static bool expression(struct parser *p, expression_id *id) {
  return expression_until(p, expression_end(p, p->in.at), id);
}

/* The first `[` of the item that opens a section, or `end`. */
static size_t section_start(const struct parser *p, size_t end) {
  for (size_t at = p->in.at; at < end; at++) {
    if (!is_one_of(p->in.texts[at], "[")) continue;
    size_t stop = expression_end(p, at + 1);
    if (stop < end && is_one_of(p->in.texts[stop], ":")) return at;
    at = stop;
  }
  return end;
}

/* item = expression ["[" [expression] ":" expression "]"] */
static bool item(struct parser *p, struct item *item) {
  if (!expression_until(p, section_start(p, expression_end(p, p->in.at)), &item->base))
    return false;
  if (!accept(p, "[")) return true;
  item->section = true;
  if (!is(p, ":") && !expression(p, &item->first)) return false;
  if (!expect(p, ":") || !expression(p, &item->count) || !expect(p, "]")) return false;
  return !is(p, "[") || fail(p, "a section has one dimension; name whole rows, as in a[0:rows]");
}

/* items = item {"," item} */
static bool items(struct parser *p, struct clause *clause) {
  do {
    if (!item(p, APPEND(clause->items))) return false;
  } while (accept(p, ","));
  return true;
}

static bool reduce_operator(struct parser *p, struct clause *clause) {
  struct suggestion suggestion = {.typed = peek(p)};
  bool has_identity = p->in.at + 1 < p->in.count && is_one_of(p->in.texts[p->in.at + 1], ",");
  if (has_identity && is_word(peek(p))) {
    clause->op = REDUCE_CUSTOM;
    return expression(p, &clause->function) && expect(p, ",") && expression(p, &clause->value);
  }
  for (size_t op = 0; op < COUNT(operator_names); op++) {
    if (op == REDUCE_CUSTOM) continue;
    clause->op = (enum reduce_operator)op;
    if (accept(p, operator_names[op])) return true;
    consider(&suggestion, operator_names[op]);
  }
  if (is(p, "-")) return fail(p, "'-' is no reduction operator; '+' also allows 's -= e'");
  if (strlen(peek(p)) < 3) suggestion.nearest = NULL;
  return fail(p, format("'%s' is no reduction operator (write 'operator: variables', or "
                        "'function, identity: variables'); %s",
                        peek(p), remedy(&suggestion)));
}

/* reduction = (operator | function "," identity) ":" items */
static bool reduction(struct parser *p, struct clause *clause) {
  if (!reduce_operator(p, clause) || !expect(p, ":") || !items(p, clause)) return false;
  return !has_location(clause->op) || clause->items.count >= 2 ||
         fail(p, format("%s takes a value and an index, as in reduce(%s: value, index)",
                        operator_name(clause->op), operator_name(clause->op)));
}

/* schedule = "static" | "dynamic" ["," expression] */
static bool schedule(struct parser *p, struct clause *clause) {
  clause->word = peek(p);
  if (accept(p, "static"))
    return !is(p, ",") || fail(p, "'static' takes no chunk size; remove it, or use 'dynamic'");
  if (!accept(p, "dynamic")) return expected(p, "'static' or 'dynamic'");
  return !accept(p, ",") || expression(p, &clause->value);
}

static bool word(struct parser *p, struct clause *clause) {
  if (clause->kind == CLAUSE_ON && !is(p, "host")) return expected(p, "'host'");
  if (!is_word(peek(p))) return expected(p, "an identifier");
  clause->word = p->in.texts[p->in.at++];
  return true;
}

/* Adds a clause whose name is the token before the current one. */
static bool argument(struct parser *p, enum clause_kind kind, enum argument form) {
  struct clause *clause = APPEND(p->out->clauses);
  clause->kind = kind;
  clause->token = p->in.at - 1;
  if (form == NO_ARGUMENT || (form == OPTIONAL_EXPRESSION && p->in.at == p->in.count)) return true;
  if (form == REDUCTION && !is(p, "("))
    return expected(p, format("'(', as in %s(+: sum)", p->in.texts[clause->token]));
  if (!expect(p, "(")) return false;
  switch (form) {
  case WORD: return word(p, clause) && expect(p, ")");
  case ITEMS: return items(p, clause) && expect(p, ")");
  case REDUCTION: return reduction(p, clause) && expect(p, ")");
  case SCHEDULE: return schedule(p, clause) && expect(p, ")");
  default: return expression(p, &clause->value) && expect(p, ")");
  }
}

/* A line that was OpenMP's has several, and should not take a compilation for each. */
static const char *later_foreign_clauses(const struct parser *p) {
  struct text words = {0};
  size_t depth = 0;
  for (size_t at = p->in.at + 1; at < p->in.count; at++) {
    const char *token = p->in.texts[at];
    depth += is_one_of(token, "(") - (depth && is_one_of(token, ")"));
    if (!depth && (foreign_clause(token) || strcmp(token, "reduction") == 0))
      text_add(&words, "%s'%s'", words.length ? ", " : "", token);
  }
  return words.length ? format(" (also not kpar's: %s)", words.data) : "";
}

static bool clause(struct parser *p, const struct directive_form *form) {
  struct suggestion suggestion = {.typed = peek(p)};
  bool exists = false;
  /* A scan repeats its own name for accumulators with another operator. */
  if (form->kind == DIRECTIVE_SCAN && accept(p, "scan"))
    return argument(p, CLAUSE_REDUCE, REDUCTION);
  for (size_t kind = 0; kind < COUNT(clause_forms); kind++) {
    const struct clause_form *known = &clause_forms[kind];
    exists |= is(p, known->name);
    if (!(form->clauses & BIT(kind))) continue;
    consider(&suggestion, known->name);
    if (!is(p, known->name)) continue;
    bool repeatable = known->argument == ITEMS || known->argument == REDUCTION;
    if (!repeatable && find_clause(p->out, (enum clause_kind)kind))
      return fail(p, format("'%s' is given twice; keep one", known->name));
    p->in.at++;
    return argument(p, (enum clause_kind)kind, known->argument);
  }
  if (p->in.at == p->in.count)
    return fail(p, format("'%s' needs a clause; %s", form->name, remedy(&suggestion)));
  if (is(p, "(") && (form->clauses & BIT(CLAUSE_NAME)))
    return fail(
        p, format("'%s' takes no argument here; a label is written name(\"...\")", form->name));
  if (exists) suggestion.nearest = NULL;
  const char *advice = exists && !is_parallel(form->kind) ? NULL : foreign_clause(peek(p));
  return fail(
      p,
      format(exists ? "'%s' is not a clause of '%s'; %s%s" : "unknown clause '%s' on '%s'; %s%s",
             peek(p), form->name, advice ? advice : remedy(&suggestion), later_foreign_clauses(p)));
}

static const struct directive_form *directive_name(struct parser *p) {
  struct suggestion suggestion = {.typed = peek(p)};
  for (size_t i = 0; i < COUNT(directive_forms); i++) {
    if (accept(p, directive_forms[i].name)) return &directive_forms[i];
    consider(&suggestion, directive_forms[i].name);
  }
  const char *advice = foreign_directive(peek(p));
  fail(p, p->in.count
              ? format("unknown directive '%s'; %s", peek(p), advice ? advice : remedy(&suggestion))
              : format("the directive has no name; %s", remedy(&suggestion)));
  return NULL;
}

/* directive = name ["data"] ["(" argument ")"] {[","] clause} */
struct directive directive_parse(const char *const *tokens, size_t count) {
  struct directive directive = {0};
  struct parser p = {{tokens, count, 0}, &directive};
  const struct directive_form *form = directive_name(&p);
  if (!form) return directive;
  directive.kind = form->kind;
  directive.name = form->name;
  bool fine = true;
  if (form->kind == DIRECTIVE_ENTER || form->kind == DIRECTIVE_EXIT) fine = expect(&p, "data");
  if (form->argument != NO_ARGUMENT)
    fine =
        argument(&p, form->argument == REDUCTION ? CLAUSE_REDUCE : CLAUSE_AMOUNT, form->argument);
  if (fine && form->needs_clause) fine = clause(&p, form);
  while (fine && p.in.at < count) {
    if (p.in.at + 1 < count) accept(&p, ",");
    fine = clause(&p, form);
  }
  return directive;
}
