// RUN: %refused %s
void show(int), keep(int *);
int global;
_Thread_local int own;
static void count(void) { global++; } // error: would all write 'global' through 'count'
static void indirectly(void) { count(); } // note: 'count' is called here
static int hidden(void) { static int calls; return ++calls; } // error: would all write 'calls'
static void add(int *p) { *p += 1; }

void scalars(int *a, int n) {
  int sum = 0, last, maybe = 0, escaped, tmp = 0, out;
  keep(&escaped);
  for (int round = 0; round < 3; round++) {
    show(tmp); // note: the value that the last iteration left
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) {
      sum += a[i]; // error: add reduce(+: sum)
      if (a[i]) last = i; // error: would all write 'last'
      if (a[i]) tmp = i; // error: would all write 'tmp'
      if (a[i]) maybe = i; // error: would all write 'maybe'
      escaped = maybe; // error: would all write 'escaped'
      add(&out); // error: an iteration needs what an earlier one left
      a[i] = own; // error: 'own' is thread-local
    }
  }
  show(last);
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) indirectly(), a[i] = hidden();
}

void privates(int *a, double *work, int n) {
  int t, scale = 2;
#pragma kpar parallel_for private(t)
  for (int i = 0; i < n; i++) a[i] = t = i;
  show(t); // error: 't' is private in the loop
#pragma kpar parallel_for private(scale) // error: never written in the body
  for (int i = 0; i < n; i++) a[i] = scale;
#pragma kpar parallel_for private(work) // error: name a section such as work[0:COUNT]
  for (int i = 0; i < n; i++) a[i] = work[0] = i;
}

void in_a_team(int *out) {
#pragma kpar team
  for (int t = 0; t < 10; t++) {
    int count = 0;
#pragma kpar parallel_for
    for (int i = 0; i < 100; i++) count += i % (t + 1) == 0; // error: add reduce(+: count)
    out[t] = count;
  }
}

void through_local_pointers(int *a, int n) {
  int sum = 0;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    int *total = &sum; // error: would all write 'sum'
    int *index = &i; // error: changes the index 'i'
    *total += a[(*index)++];
  }
  show(sum);
}
