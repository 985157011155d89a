/* Compares what a function computes inside a kernel with what it computes outside one.
 *
 * The including file defines CASES and `evaluate`, which lists expressions with EXACT and NEAR. */
#include <math.h>
#include <stdio.h>

enum { MAX_RESULTS = 256 };

struct result {
  double value, slack;
  int line;
};

/* `floor` is the magnitude below which the tolerance is absolute. */
#define NEAR_ABOVE(floor, tolerance, expression)                                                   \
  out = record(out, expression, tolerance, floor, __LINE__)
#define NEAR(tolerance, expression) NEAR_ABOVE(0, tolerance, expression)
#define EXACT(expression) NEAR(0, expression)

static struct result *record(struct result *out, double value, double tolerance, double floor,
                             int line) {
  out->value = value;
  out->slack = isfinite(value) ? tolerance * fmax(fabs(value), floor) : 0;
  out->line = line;
  return out + 1;
}

static void evaluate(int which, struct result *out);

static int agree(struct result got, struct result wanted) {
  if (got.line != wanted.line) return 0;
  if (isnan(wanted.value)) return isnan(got.value);
  return got.value == wanted.value || fabs(got.value - wanted.value) <= wanted.slack;
}

int main(void) {
  static struct result inside[CASES][MAX_RESULTS], outside[CASES][MAX_RESULTS];
#pragma kpar parallel_for
  for (int which = 0; which < CASES; which++) evaluate(which, inside[which]);

  int compared = 0, wrong = 0;
  for (int which = 0; which < CASES; which++) {
    evaluate(which, outside[which]);
    for (int i = 0; i < MAX_RESULTS && outside[which][i].line; i++, compared++) {
      struct result got = inside[which][i], wanted = outside[which][i];
      if (!agree(got, wanted) && wrong++ < 20)
        fprintf(stderr, "case %d, result %d (line %d): %.17g, expected %.17g\n", which, i,
                wanted.line, got.value, wanted.value);
    }
  }
  puts(compared && !wrong ? "ok" : "wrong");
  return wrong != 0;
}
