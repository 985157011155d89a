/* Pragmas that were surely meant as directives. An ignored `atomic` would leave a race.
 *
 * Other vendors' pragmas have short names too (`mark`, `pack`, `oss`, `xmp`), so a word that is
 * merely close to `kpar` counts only if one of kpar's directives follows it. */
#include "near_miss.h"

#include "advice.h"
#include "directive.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *take_word(const char **at) {
  const char *start = *at + strspn(*at, " \t"), *end = start;
  while (isalnum((unsigned char)*end) || *end == '_') end++;
  *at = end;
  return copy_string(start, (size_t)(end - start));
}

/* Any error of the grammar's then lies after the name. */
static bool is_directive_name(const char *word) {
  struct directive directive = directive_parse(&word, 1);
  return !directive.error || directive.error_token > 0;
}

/* The number of edits between the words, whatever their case; 9 if it is more than a slip. */
static size_t distance(const char *typed, const char *known) {
  struct suggestion suggestion = {.typed = typed};
  consider(&suggestion, known);
  return suggestion.nearest ? suggestion.distance : 9;
}

static bool has_same_letters(const char *typed, const char *known) {
  int letters[256] = {0};
  for (const char *at = typed; *at; at++) letters[tolower((unsigned char)*at)]++;
  for (const char *at = known; *at; at++)
    if (letters[(unsigned char)*at]-- == 0) return false;
  return strlen(typed) == strlen(known);
}

static const char *intended_kpar(const char *first, const char *second) {
  const size_t length = strlen("kpar");
  if (strncasecmp(first, "kpar", length) == 0) {
    const char *glued = first + length + (first[length] == '_');
    if (is_directive_name(glued)) return format("kpar %s", glued);
  }
  size_t edits = distance(first, "kpar");
  if (is_directive_name(second) && (edits <= 2 || strcasecmp(first, "kokkos") == 0))
    return format("kpar %s", second);
  if (edits <= 1 && tolower((unsigned char)*first) == 'k') return "kpar";
  /* Without the word at all. Hints such as `unroll` and `simd` are vendors' pragmas too. */
  bool only_kpars = strncmp(first, "parallel_", strlen("parallel_")) == 0 ||
                    (strcmp(first, "atomic") == 0 && !*second);
  return only_kpars && is_directive_name(first) ? format("kpar %s", first) : NULL;
}

/* Of OpenMP and OpenACC, only an `atomic` protects a kernel. */
static const char *intended_atomic(const char *first, const char *second) {
  static const char *const languages[] = {"omp", "acc"};
  for (size_t i = 0; i < sizeof languages / sizeof *languages; i++)
    if (has_same_letters(first, languages[i]) && distance(second, "atomic") <= 2 &&
        (strcmp(first, languages[i]) != 0 || strcmp(second, "atomic") != 0))
      return format("%s atomic", languages[i]);
  return NULL;
}

const char *intended_pragma(const char *pragma) {
  const char *first = take_word(&pragma), *second = take_word(&pragma);
  if (strcmp(first, "kpar") == 0) return NULL;
  const char *intended = intended_kpar(first, second);
  return intended ? intended : intended_atomic(first, second);
}
