// RUN: %refused %s
int leave(int *a, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    switch (i % 2) { case 0: a[i] = 1; break; default: continue; }
    while (a[i]) if (--a[i] == 3) break;
    if (a[i] == 1) goto skip;
    if (a[i] == 2) break;    // error: 'break' would leave a parallel loop
    if (a[i] == 3) return 1; // error: 'return' would leave
    if (a[i] == 4) goto out; // error: 'goto' would leave
  skip:;
  }
out:
  for (int t = 0; t < n; t++) {
#pragma kpar team
    { if (t) continue; a[0] = 1; } // error: 'continue' would leave a team block
  }
  return 0;
}

void enter(int *a, int n) {
  int i = 0;
  if (n == 1) goto loop;   // error: jumps into a parallel loop
  if (n == 2) goto region; // error: jumps into a data region
#pragma kpar parallel_for
  for (i = 0; i < n; i++) { loop: a[i] = 0; }
#pragma kpar data copy(a)
  { region: a[0] = 0; }
  switch (n) {
#pragma kpar data copy(a)
    { case 1: a[0] = 1; } // error: lets a switch jump into a data region
  }
}
