/* Parses the lines of standard input, whose tokens have spaces between them, and prints the result.
 * Given a seed and a number of rounds, it then parses damaged copies of them, and checks the spans.
 */
#include "language/openmp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(const char *) token_list;

static const char *const constructs[] = {[OMP_PARALLEL] = "parallel",
                                         [OMP_TEAMS] = "teams",
                                         [OMP_TARGET] = "target",
                                         [OMP_KERNELS] = "kernels",
                                         [OMP_FOR] = "for",
                                         [OMP_LOOP] = "loop",
                                         [OMP_SIMD] = "simd",
                                         [OMP_DISTRIBUTE] = "distribute",
                                         [OMP_CRITICAL] = "critical",
                                         [OMP_ATOMIC] = "atomic",
                                         [OMP_ENTER_DATA] = "enter-data",
                                         [OMP_UPDATE_DATA] = "update-data",
                                         [OMP_THREADPRIVATE] = "threadprivate",
                                         [OMP_DECLARE_REDUCTION] = "declare-reduction",
                                         [OMP_OTHER_CONSTRUCT] = "other"};

static struct text out;

static void show_span(const struct omp_directive *directive, size_t count, struct span span) {
  if (span.begin > span.end || span.end > count) abort();
  for (size_t at = span.begin; at < span.end; at++) text_add(&out, "%s", directive->tokens[at]);
}

static void show_item(const struct omp_directive *d, size_t count, const struct omp_item *item) {
  text_add(&out, " %s=", item->variable);
  show_span(d, count, item->base);
  EACH (subscript, item->subscripts) {
    const struct span parts[] = {subscript->first, subscript->count, subscript->stride};
    for (int i = 0; i < (subscript->is_section ? 3 : 1); i++) {
      text_add(&out, i ? "|" : "[");
      show_span(d, count, parts[i]);
    }
    text_add(&out, "]");
  }
}

static void show_clause(const struct omp_directive *d, size_t count, const struct omp_clause *c) {
  text_add(&out, "; %s%s", c->name, c->kind == OMP_OTHER_CLAUSE ? "?" : "");
  EACH (modifier, c->modifiers) {
    text_add(&out, " modifier=");
    show_span(d, count, *modifier);
  }
  if (c->op) text_add(&out, " op=%s", c->op);
  EACH (item, c->items) {
    show_item(d, count, item);
  }
  EACH (value, c->values) {
    text_add(&out, " value=");
    show_span(d, count, *value);
  }
}

static const char *shown(token_list line) {
  size_t count = line.count - 1;
  enum omp_language language = strcmp(line.items[0], "acc") ? OMP_OPENMP : OMP_OPENACC;
  struct omp_directive directive = omp_parse(language, line.items + 1, count);
  out.length = 0;
  text_add(&out, "is");
  for (int i = 0; i <= OMP_OTHER_CONSTRUCT; i++)
    if (directive.constructs & OMP_SET(i))
      text_add(&out, " %s", constructs[i] ? constructs[i] : "?");
  EACH (clause, directive.clauses) {
    show_clause(&directive, count, clause);
  }
  if (directive.error_token > count) abort();
  if (directive.error) text_add(&out, "; error: %s", directive.error);
  return out.data;
}

static size_t below(size_t limit) { return (size_t)random() % limit; }

static token_list damaged(token_list line, token_list other) {
  token_list copy = {0};
  *APPEND(copy) = line.items[0];
  for (size_t i = 1, end = 1 + below(line.count); i < end; i++) {
    size_t choice = below(16);
    if (choice < 2) *APPEND(copy) = other.items[below(other.count)];
    if (choice < 1 || choice > 2) *APPEND(copy) = line.items[i];
  }
  return copy;
}

int main(int argc, char **argv) {
  LIST(token_list) lines = {0};
  for (char text[400]; fgets(text, sizeof text, stdin);) {
    token_list *line = APPEND(lines);
    for (char *token = strtok(text, " \n"); token; token = strtok(NULL, " \n"))
      *APPEND(*line) = copy_string(token, strlen(token));
    puts(shown(*line));
  }
  if (argc != 3 || !lines.count) return 2;
  srandom((unsigned)strtoul(argv[1], NULL, 10));
  for (long round = strtol(argv[2], NULL, 10); round > 0; round--)
    shown(damaged(lines.items[below(lines.count)], lines.items[below(lines.count)]));
  return 0;
}
