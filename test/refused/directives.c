// RUN: %refused %s
#define EACH _Pragma("kpar paralel_for")
#pragma kpar parallel_for // error: must stand before a statement in a function
int global;

void grammar(int *a, int n, int s) {
#pragma kpar parallel for // error: did you mean 'parallel_for'?
  for (int i = 0; i < n; i++) a[i] = 0;
  EACH for (int i = 0; i < n; i++) a[i] = 0; // error: did you mean 'parallel_for'?
#pragma kpar parallel_for reduction(+: s) // error: did you mean 'reduce'?
  for (int i = 0; i < n; i++) s += i;
  // error@+2: did you mean 'collapse'?
#pragma kpar parallel_for name("fill") \
    colapse(2)
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_scan(+: s) collapse(2) // error: 'collapse' is not a clause of 'parallel_scan'
  for (int i = 0; i < n; i++) s += i;
#pragma kpar parallel_reduce(sum: s) // error: 'sum' is no reduction operator
  for (int i = 0; i < n; i++) s += i;
#pragma kpar parallel_reduce(+: s // error: expected ')' at the end of the directive
  for (int i = 0; i < n; i++) s += i;
#pragma kpar parallel_reduce(minloc: s) // error: takes a value and an index
  for (int i = 0; i < n; i++) s += i;
#pragma kpar parallel_for tag(a) tag(b) // error: 'tag' is given twice
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_for on(device) // error: expected 'host', found 'device'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar update // error: 'update' needs a clause
}

void values(int *a, int n) {
#pragma kpar parallel_for private(missing) // error: undeclared identifier 'missing'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_for name(n) // error: 'name' takes a string
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar team team_size(n++) // error: must have no side effects
  for (int i = 0; i < 9; i++) a[i] = 0;
#pragma kpar team team_size(2.5) // error: expected an integer
  for (int i = 0; i < 9; i++) a[i] = 0;
#pragma kpar unroll(n) // error: takes a constant
  for (int i = 0; i < 9; i++) a[i] = 0;
#pragma kpar data copy(n) // error: neither an array nor a pointer
  a[0] = 0;
}

void places(int *a, int n) {
  if (n)
#pragma kpar fence // error: put braces round it
    a[0] = 0;
#pragma kpar barrier // error: belongs in the body of a team
#pragma kpar final // error: belongs directly in the body of a parallel_scan
  a[0] = 1;
#pragma kpar ivdep // error: must stand before a loop
  a[0] = 2;
#pragma kpar function // error: directly before a function
#pragma kpar parallel_for nowait // error: for a loop inside a team
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar team
  for (int i = 0; i < n; i++) {
#pragma kpar update host(a) // error: cannot stand inside a kernel
#pragma kpar scratch level(0) // error: directly before the declaration of an array
    int scalar = 1;
#pragma kpar scratch level(2) // error: 'level' takes 0
    int array[2];
#pragma kpar parallel_for on(host) // error: belongs on the outermost kernel
    for (int k = 0; k < 2; k++) array[k] = scalar;
  }
}
