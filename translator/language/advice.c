/* The nearest known word, and what stands for the words of other languages. */
#include "advice.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 32 };

static size_t edit_distance(const char *typed, const char *known) {
  size_t row[LONGEST_WORD + 1], length = strlen(known);
  for (size_t j = 0; j <= length; j++) row[j] = j;
  for (size_t i = 0; typed[i]; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replace = diagonal + (tolower((unsigned char)typed[i]) != known[j - 1]);
      diagonal = row[j];
      row[j] = smaller(replace, smaller(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

void consider(struct suggestion *suggestion, const char *known) {
  const char *typed = suggestion->typed;
  /* OpenMP habits (`parallel for`, `reduction`) share a beginning with the right word. */
  bool same_start = strlen(typed) >= 5 && strncmp(typed, known, 5) == 0;
  size_t distance = edit_distance(typed, known);
  if ((same_start || distance <= (strlen(known) + 2) / 3) &&
      (!suggestion->nearest || distance < suggestion->distance)) {
    suggestion->nearest = known;
    suggestion->distance = distance;
  }
  text_add(&suggestion->all, "%s%s", suggestion->all.length ? ", " : "", known);
}

const char *remedy(const struct suggestion *suggestion) {
  if (suggestion->nearest) return format("did you mean '%s'?", suggestion->nearest);
  return suggestion->all.length ? format("expected one of: %s", suggestion->all.data)
                                : "it takes no clauses";
}

struct foreign_words {
  const char *words; /* with a space on both sides of each */
  const char *advice;
};

static const struct foreign_words directives[] = {
    {" for loop kernels target distribute ", "did you mean 'parallel_for'?"},
    {" wait taskwait ", "did you mean 'fence'?"},
    {" routine declare ", "did you mean 'function'?"},
    {" critical ", "use 'atomic' for each update, or 'reduce'"},
    {" single master masked ", "remove it, since the statements of a team run once anyway"},
    {" end ", "remove it, since a directive governs the one statement after it"},
    {NULL, NULL}};

static const struct foreign_words clauses[] = {
    {" shared default present deviceptr ", "remove it, since kpar finds what a loop uses"},
    {" firstprivate ", "remove it, since a scalar that is only read is passed by value"},
    {" lastprivate ", "remove it, and compute the last value after the loop"},
    {" map copy copyin copyout create ", "kernels move their data by themselves; to keep it on the "
                                         "GPU, use 'data copy(...)' round them"},
    {" self from ", "write 'update host(...)'"},
    {" to ", "write 'update device(...)'"},
    {" update capture write ", "remove it, since 'atomic' tells the form from the statement"},
    {" num_threads num_gangs num_teams async simd gang worker vector ",
     "remove it, since the launch chooses how to run the loop"},
    {" if ", "remove it, or put the condition round two loops"},
    {NULL, NULL}};

static const char *advice_for(const struct foreign_words *table, const char *word) {
  const char *wanted = format(" %s ", word);
  while (table->words && !strstr(table->words, wanted)) table++;
  return table->advice;
}

const char *foreign_directive(const char *word) { return advice_for(directives, word); }
const char *foreign_clause(const char *word) { return advice_for(clauses, word); }
