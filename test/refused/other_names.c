// A pointer that was set before the loop leads to the original, not to the iteration's own.
// RUN: %refused %s
struct state { double energy, mass; };

void through_pointers(int *a, int *bins, int n) {
  int sum = 0, work[4], counts[8] = {0};
  struct state state = {0, 0}, *s = &state;
  int *total = &sum, *again = total, *row = work, *tally = counts, *same = bins;
#pragma kpar reduce(+: sum, state.energy, counts, bins[0:4]) private(work)
  for (int i = 0; i < n; i++) {
    sum += i, state.energy += s->mass, work[0] = i;
    a[i] = *again; // error: '*again' is part of the target 'sum' under another name
    a[i] += s->energy; // error: part of the target 'state.energy'
    a[i] += row[0]; // error: part of the private 'work'
    tally[a[i]]++; // error: part of the target 'counts'
    a[i] += same[3] + same[4]; // error: 'same[3]' is part of the target 'bins[0:4]'
  }
#pragma kpar reduce(+: *total)
  for (int i = 0; i < n; i++) *total += i, a[i] = sum; // error: 'sum' is part of the target '*total'
}

void through_subscripts(int *a, double **rows, int n) {
  double even_odd[2] = {0};
#pragma kpar reduce(+: even_odd[1], rows[0][0:8])
  for (int i = 0; i < n; i++) {
    even_odd[a[i] & 1] += 1; // error: may be part of the target 'even_odd[1]'; name the whole array
    rows[i % 2][a[i]]++; // error: may be part of the target 'rows[0][0:8]'
  }
#pragma kpar reduce(+: rows[0:2]) // error: holds pointers
  for (int i = 0; i < n; i++) a[i] = 0;
}
