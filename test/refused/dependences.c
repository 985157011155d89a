// RUN: %refused %s
struct state { double sum, *u; int n; };

void carried(int *a, int (*b)[50], struct state *s, int n) {
#pragma kpar parallel_for
  for (int i = 1; i < n; i++) a[i] = a[i - 1] + 2; // error: use parallel_scan
#pragma kpar parallel_for
  for (int i = n; i > 0; i -= 2) a[i] = a[i - 4]; // error: of another iteration
#pragma kpar parallel_for
  for (int i = 0; i < 900; i++) a[i + 500] = a[i]; // error: of another iteration
#pragma kpar parallel_for
  for (int *p = a; p < a + n; p++) *p = p[1]; // error: of another iteration
#pragma kpar parallel_for
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 50; j++) b[i][j] += b[i - 1][j]; // error: of another iteration
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) { a[i] += i; a[i + 1] -= i; } // error: put '#pragma kpar atomic' before each update
#pragma kpar parallel_for
  for (int i = 0; i < a[0]; i++) a[i] = 1; // error: the body changes 'a[0]'
#pragma kpar parallel_for collapse(2)
  for (int i = 1; i < s->n; i++)
    for (int j = 1; j < s->n; j++) {
      int at = i * s->n + j;
      s->u[at] = s->u[at - s->n]; // error: of another iteration
    }
}

void one_place(int *a, int *p, int (*b)[50], struct state *s, int n) {
  int work[4];
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) *p += a[i]; // error: add reduce(+: *p)
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) s->sum = s->sum + a[i]; // error: updates the same 's->sum'
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) p[n] = a[i]; // error: any might be last
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 50; j++) a[i] += b[i][j]; // error: every value of 'j' updates the same 'a[i]'
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 50; j += n) p[j] += a[i]; // error: updates the same 'p[j]'
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) work[k] = i * k; // error: add private(work)
    a[i] = work[1] + work[3];
  }
#pragma kpar team
  for (int t = 0; t < n; t++) {
#pragma kpar parallel_for
    for (int k = 0; k < 4; k++) p[k] = t * k; // error: add private(p[0:COUNT])
    a[t] = p[1];
  }
}
