// RUN: %refused %s
struct state { double energy; int bits : 3; };
int noisy(int), total;
void wrong(int *into, int from);
static void add_to_total(int x) { (void)(total + x); } // error: 'add_to_total' names the target 'total'
static double peek(const struct state *s) { return s->energy; } // error: 'peek' names the target 's->energy'

void uses(int *a, double *x, int n) {
  int s = 0, m = 0, at = 0, row = 0;
  double d = 0;
#pragma kpar parallel_reduce(+: s)
  for (int i = 0; i < n; i++) {
    s += a[i];
    a[i] = s; // error: for a running value use parallel_scan
    s = 2 * s + a[i]; // error: may only update it, as in 's += e'
    s = a[i] - s; // error: may only update it
    s *= 2; // error: may only update it
    a[i] = s++; // error: may only update it
    s += x[i]; // error: rounded after each floating operand
  }
#pragma kpar parallel_reduce(max: m) reduce(&&: s)
  for (int i = 0; i < n; i++) {
    if (a[i] < m) m = a[i]; // error: as in 'if (e > m) m = e'
    s = s && noisy(i); // error: must have no side effects
  }
#pragma kpar parallel_reduce(minloc: d, at)
  for (int i = 0; i < n; i++)
    if (x[i] <= d) { d = x[i]; at = i; } // error: compare with < or >
#pragma kpar parallel_reduce(+: a[row]) // error@+1: would all write 'row'
  for (int i = 0; i < n; i++) { a[row] += i; row = i; } // error: is not one fixed place
#pragma kpar parallel_reduce(+: total)
  for (int i = 0; i < n; i++) add_to_total(i);
}

double fmin(double, double), fmax(double, double);
static double half(double a, double b) { return a < b ? a / 2 : b; }

void near_misses(double *x, int n) {
  double m = 0;
  int found = 0;
  _Bool odd = 0;
#pragma kpar parallel_reduce(min: m) reduce(||: found) reduce(^: odd)
  for (int i = 0; i < n; i++) {
    m = fmin(fmax(m, 0), x[i]); // error: may only update it
    m = fmin(m, 1) < x[i] ? m : x[i]; // error: may only update it
    m = fmin(x[i] < m ? x[i] : m, 1); // error: may only update it
    m = half(m, x[i]); // error: may only update it
    found = 0; // error: may only update it
    odd ^= i & 3; // error: write '!!' before the operand
  }
}

void members(struct state *s, struct state *all, int n) {
#pragma kpar parallel_reduce(+: s->energy)
  for (int i = 0; i < n; i++) s->energy += peek(s);
#pragma kpar parallel_reduce(+: s->energy)
  for (int i = 0; i < n; i++) { s->energy += 1; all[i] = *s; } // error: holds the target
}

void targets(int *a, int n, struct state *s, double d) {
  int i;
#pragma kpar parallel_reduce(+: a) // error: name a section, as in a[0:COUNT]
  for (i = 0; i < n; i++) a[i % 3]++;
#pragma kpar parallel_reduce(+: a[i]) // error: depends on the index
  for (i = 0; i < n; i++) a[i]++;
#pragma kpar parallel_reduce(+: n + 1) // error: is not an lvalue
  for (i = 0; i < n; i++) a[i]++;
#pragma kpar parallel_reduce(^: d) // error: is not an integer
  for (i = 0; i < n; i++) d += 1;
#pragma kpar parallel_reduce(+: s->bits) // error: is a bit-field
  for (i = 0; i < n; i++) s->bits++;
#pragma kpar parallel_reduce(+: d, d) // error: name it once
  for (i = 0; i < n; i++) d += 1;
#pragma kpar parallel_reduce(wrong, 0: n) // error: void f(int *into, const int *from)
  for (i = 0; i < 9; i++) wrong(&n, i);
}

double parts[2];
static void tally(void) { parts[0] += 1; } // error: 'tally' names the target 'parts[0]'
static int take(int *next) { return (*next)++; } // error: 'take' may only update it

void through_calls(int *a, int n) {
  int next = 0;
#pragma kpar parallel_reduce(+: parts[0], next)
  for (int i = 0; i < n; i++) { parts[0] += 1; tally(); a[i] = take(&next); }
#pragma kpar team
#pragma kpar parallel_reduce(+: a[0], a[n]) // error: may be the same element
  for (int i = 0; i < 9; i++) a[0]++, a[n]++;
}
