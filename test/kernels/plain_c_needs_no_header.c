// RUN: %same %s
/* No header, no clause about memory: for, reduce and scan on arrays from malloc. */
#include <stdio.h>
#include <stdlib.h>

static long long weight(size_t i) { return (long long)(i * 2654435761u % 1001) - 500; }

int main(void) {
  size_t n = 3000017;
  long long *in = malloc(n * sizeof *in), *out = malloc(n * sizeof *out);
  if (!in || !out) return 2;

#pragma kpar parallel_for
  for (size_t i = 0; i < n; i++) in[i] = weight(i);

  long long sum = 5, top = -1000;
#pragma kpar parallel_reduce(+ : sum) reduce(max : top)
  for (size_t i = 0; i < n; i++) {
    sum += in[i];
    if (in[i] > top) top = in[i];
  }

  size_t kept = 0;
#pragma kpar parallel_scan(+ : kept)
  for (size_t i = 0; i < n; i++) {
    int keep = in[i] > 0;
#pragma kpar final
    if (keep) out[kept] = in[i];
    kept += (size_t)keep;
  }

  long long expected_sum = 5, expected_top = -1000;
  size_t at = 0;
  int wrong = 0;
  for (size_t i = 0; i < n; i++) {
    expected_sum += weight(i);
    if (weight(i) > expected_top) expected_top = weight(i);
    if (weight(i) > 0) wrong += at >= kept || out[at] != weight(i), at++;
  }
  wrong += sum != expected_sum || top != expected_top || kept != at;
  free(in), free(out);
  puts(wrong ? "WRONG" : "ok");
  return wrong != 0;
}
