// The rules of a kernel's loop hold at every level of a team.
// RUN: %refused %s
_Thread_local int own;
static int read_own(void) { return own; } // error: 'own' is thread-local

void jumps(int *a, int n) {
#pragma kpar team
  for (int t = 0; t < n; t++) {
    if (t) goto in; // error: jumps into a parallel loop
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) { in: a[t * n + i] = 0; }
    switch (t) {
#pragma kpar parallel_for
      for (int i = 0; i < n; i++) { case 3: a[t * n + i] = 0; } // error: lets a switch jump into
    }
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) if (a[t * n + i]) goto out; // error: would leave a parallel loop
  out:;
  }
}

void variables(int *a, int n) {
#pragma kpar team
  for (int t = 0; t < n; t++) {
#pragma kpar parallel_for
    for (int i = 1; i < n; i++) a[t * n + i] = a[t * n + i - 1]; // error: of another iteration
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) {
      int sum = 0;
#pragma kpar parallel_for
      for (int k = 0; k < n; k++) sum += k; // error: add reduce(+: sum)
      a[t * n + i] = sum + read_own();
    }
  }
}

void partial_value(int *a, int n, int sum) {
#pragma kpar team reduce(+: sum)
  for (int t = 0; t < n; t++) { sum += t; a[t] = sum; } // error: only a partial result
}
