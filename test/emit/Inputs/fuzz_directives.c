/* Feeds the directive grammar random tokens, and checks what it promises its caller. */
#include "language/directive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TOKENS = 40 };

static const char *const samples[] = {
    "parallel_for name ( \"a\" ) tag ( t ) collapse ( 2 ) private ( a , p [ 0 : n ] ) on ( host )",
    "parallel_reduce ( + : s -> e , h [ : n ? 1 : 2 ] ) reduce ( minloc : v , i ) nowait",
    "scan ( f , ( T ) { 0 , 1 } : x ) scan ( max : m ) schedule ( dynamic , 4 )",
    "team team_size ( 7 ) , vector_length ( 8 ) reduce ( && : ok ) schedule ( static )",
    "enter data copyin ( u , s -> c [ 1 : 2 ] ) create ( w ) update host ( u ) unroll ( 4 )",
    "scratch level ( 0 ) bytes ( n * 8 ) a_word_much_longer_than_any_that_the_grammar_knows ; \xff",
};
enum { SAMPLES = sizeof samples / sizeof *samples };

static const char *words[SAMPLES][MOST_TOKENS];
static size_t lengths[SAMPLES];
static unsigned long state;

static size_t below(size_t limit) {
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return (state >> 33) % limit;
}

static size_t mutate(const char **tokens) {
  size_t sample = below(SAMPLES), count = 0, length = below(lengths[sample] + 1);
  for (size_t i = 0; i < length && count + 2 < MOST_TOKENS; i++) {
    size_t choice = below(24), other = below(SAMPLES);
    if (choice < 2) tokens[count++] = words[other][below(lengths[other])];
    if (choice < 1 || choice > 2) tokens[count++] = words[sample][i];
  }
  return count;
}

static bool is_sound(const struct directive *directive, size_t count) {
  if (directive->error) return *directive->error && directive->error_token <= count;
  EACH (span, directive->expressions) {
    if (span->begin >= span->end || span->end > count) return false;
  }
  EACH (clause, directive->clauses) {
    if (clause->token >= count || clause->value > directive->expressions.count) return false;
  }
  return true;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  state = strtoul(argv[1], NULL, 10);
  for (size_t s = 0; s < SAMPLES; s++)
    for (const char *at = samples[s]; *at; at += *at == ' ') {
      size_t length = strcspn(at, " ");
      words[s][lengths[s]++] = copy_string(at, length);
      at += length;
    }
  long parsed = 0, refused = 0;
  for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
    const char *tokens[MOST_TOKENS];
    size_t count = mutate(tokens);
    const char **exact = memcpy(allocate(count * sizeof *exact), tokens, count * sizeof *exact);
    struct directive directive = directive_parse(exact, count);
    if (!is_sound(&directive, count)) return 1;
    ++*(directive.error ? &refused : &parsed);
  }
  printf("%ld parsed, %ld refused\n", parsed, refused);
  return 0;
}
