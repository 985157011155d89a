/* Tunes four outputs towards a known best. Usage: bowl ROUNDS SIZE. Prints the first and last
 * answer. */
#include <kpar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kpar_variable_info info(kpar_value_type type, kpar_category category, kpar_quantity quantity,
                               kpar_candidates candidates) {
  return (kpar_variable_info){type, category, quantity, candidates, NULL};
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int rounds = atoi(argv[1]), size = atoi(argv[2]);
  const char *methods[] = {"plain", "say \"when\"", "other"};
  kpar_variable_info infos[] = {
      info(KPAR_INT64, KPAR_RATIO, KPAR_UNBOUNDED, (kpar_candidates){0}),
      info(KPAR_DOUBLE, KPAR_RATIO, KPAR_UNBOUNDED, (kpar_candidates){0}),
      info(KPAR_INT64, KPAR_RATIO, KPAR_RANGE,
           kpar_candidate_range_int64(0, 100000, 1, true, true)),
      info(KPAR_DOUBLE, KPAR_RATIO, KPAR_RANGE,
           kpar_candidate_range_double(0, 1, 0.125, true, true)),
      info(KPAR_STRING, KPAR_CATEGORICAL, KPAR_SET, kpar_candidate_set_string(3, methods)),
  };
  size_t size_id = kpar_declare_input("size", &infos[0]),
         merit_id = kpar_declare_input("merit", &infos[1]);
  kpar_value defaults[] = {
      kpar_value_int64(kpar_declare_output("tile", &infos[2]), 1),
      kpar_value_double(kpar_declare_output("weight", &infos[3]), 0.5),
      kpar_value_string(kpar_declare_output("method", &infos[4]), "plain"),
      kpar_value_int64(kpar_declare_output("free", &infos[0]), 42),
  };

  for (int round = 0; round < rounds; round++) {
    size_t context = kpar_context_begin();
    kpar_value input = kpar_value_int64(size_id, size), answer[4];
    memcpy(answer, defaults, sizeof answer);
    kpar_context_set_inputs(context, 1, &input);
    kpar_context_request(context, 4, answer);
    long tile = answer[0].value.int64;
    double weight = answer[1].value.real;
    const char *method = answer[2].value.string;
    if (tile <= 0 || tile >= 100000 || weight <= 0 || weight >= 1) return 1;
    if (round == 0 || round == rounds - 1)
      printf("%s %ld %g [%s] %ld\n", round ? "last" : "first", tile, weight, method,
             (long)answer[3].value.int64);
    double merit = weight - fabs(tile - 7.0 * size) + (strcmp(method, methods[1]) == 0);
    input = kpar_value_double(merit_id, strcmp(method, "other") == 0 ? NAN : merit);
    kpar_context_set_inputs(context, 1, &input);
    kpar_context_goal(context, merit_id, KPAR_MAXIMIZE);
    kpar_context_end(context);
  }
  return 0;
}
