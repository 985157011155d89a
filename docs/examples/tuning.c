/* The tuner finds the over-relaxation factor with which a Laplace solver needs the fewest sweeps.
 *
 *   kparcc -O2 tuning.c -lm -o tuning
 *   KPAR_TUNE=choices.txt ./tuning     # starts at the default, and improves
 *   KPAR_TUNE=choices.txt ./tuning     # starts tuned
 */
#include <kpar.h>
#include <math.h>
#include <stdio.h>

enum { N = 18, SOLVES = 60 };

/* Red-black relaxation. Returns the number of sweeps. */
static int solve(double omega) {
  double u[N][N] = {{0}};
  for (int j = 0; j < N; j++) u[0][j] = 1;
  for (int sweeps = 1;; sweeps++) {
    double change = 0;
    for (int colour = 0; colour < 2; colour++) {
#pragma kpar parallel_reduce(max : change) collapse(2) name("relax")
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++) {
          if ((i + j) % 2 != colour) continue;
          double step = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4 - u[i][j];
          u[i][j] += omega * step;
          change = fmax(change, fabs(step));
        }
    }
    if (change < 1e-8) return sweeps;
  }
}

int main(void) {
  kpar_variable_info count = {
      .type = KPAR_INT64, .category = KPAR_RATIO, .quantity = KPAR_UNBOUNDED};
  kpar_variable_info factor = {.type = KPAR_DOUBLE,
                               .category = KPAR_RATIO,
                               .quantity = KPAR_RANGE,
                               .candidates = kpar_candidate_range_double(1, 2, 0.1, false, true)};
  size_t size_id = kpar_declare_input("grid size", &count);
  size_t sweeps_id = kpar_declare_input("sweeps", &count);
  size_t omega_id = kpar_declare_output("omega", &factor);

  for (int number = 1; number <= SOLVES; number++) {
    size_t context = kpar_context_begin();
    kpar_value size = kpar_value_int64(size_id, N);
    kpar_context_set_inputs(context, 1, &size);
    /* Without a goal, the tuner would judge by the time until the context ends. */
    kpar_context_goal(context, sweeps_id, KPAR_MINIMIZE);

    kpar_value omega = kpar_value_double(omega_id, 1); /* the default */
    kpar_context_request(context, 1, &omega);
    int sweeps = solve(omega.value.real);

    kpar_value result = kpar_value_int64(sweeps_id, sweeps);
    kpar_context_set_inputs(context, 1, &result);
    kpar_context_end(context);
    if (number == 1 || number % 10 == 0)
      printf("solve %d: omega %.2f, %d sweeps\n", number, omega.value.real, sweeps);
  }
  return 0;
}
