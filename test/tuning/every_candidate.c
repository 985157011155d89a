// Every shape that a launch offers gives the same result, bit for bit, and so does an illegal
// answer.
// RUN: %gpu-case %s --prints=ok

#include <kpar.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 37, COLUMNS = 61, N = ROWS * COLUMNS };

static long combination, combinations, requests;

// Counts through the candidates of all outputs, like the digits of a number.
static void answer(size_t context, size_t input_count, const kpar_value *inputs, size_t count,
                   kpar_value *outputs) {
  long weight = 1;
  for (size_t i = 0; i < count; i++) {
    const kpar_value_set *set = &outputs[i].info->candidates.set;
    outputs[i].value.int64 =
        combination < 0 ? 3000 : set->values.int64[combination / weight % (long)set->size];
    weight *= (long)set->size;
  }
  if (weight > combinations) combinations = weight;
  requests++;
}

struct results {
  float flat[N], nest[ROWS][COLUMNS], prefix[N], sum;
  int row_sums[ROWS];
};

static void compute(struct results *r) {
  float sum = 0, prefix = 0;
  memset(r, 0, sizeof *r);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) r->flat[i] += 1.0f / (float)(i + 1);
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) r->nest[i][j] += (float)(i * j);
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) sum += r->flat[i];
#pragma kpar parallel_scan(+ : prefix)
  for (int i = 0; i < N; i++) {
    prefix += r->flat[i];
#pragma kpar final
    r->prefix[i] = prefix;
  }
#pragma kpar team
  for (int i = 0; i < ROWS; i++) {
    int row = 0;
#pragma kpar parallel_reduce(+ : row)
    for (int j = 0; j < COLUMNS; j++) row += i + j;
    r->row_sums[i] += row;
  }
  r->sum = sum;
}

int main(void) {
  static struct results untuned, tuned;
  compute(&untuned);
  kpar_set_callbacks(&(kpar_callbacks){.request_values = answer});
  int wrong = 0;
  for (combination = -1; combination < combinations; combination++) {
    compute(&tuned);
    wrong += memcmp(&tuned, &untuned, sizeof tuned) != 0;
  }
  wrong += combinations < 4 || requests < 3 * combinations;
  printf("%s, %ld combinations\n", wrong ? "WRONG" : "ok", combinations);
  return wrong;
}
