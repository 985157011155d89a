// Each `parallel for` and `target` loop here becomes a kernel, and keeps what its clauses mean.
// RUN: %same %s -fopenmp --kpar-openmp -Wall -Wextra -Wshadow -Werror
// RUN: %kparcc --kpar-openmp --kpar-explain --kpar-emit=cuda %s 2>%t.explained >/dev/null
// RUN: not grep -E ': (stays|runs in order)' %t.explained
// RUN: grep -c ': kernel ' %t.explained | FileCheck %s
// CHECK: {{^29$}}
#include <omp.h>
#include <stdio.h>

enum { N = 3000, SIDE = 40 };
static int a[N], b[N], grid[SIDE][SIDE];
static int temporary;

static void show(const char *name, const int *values, int count) {
  unsigned long hash = 0;
  for (int i = 0; i < count; i++) hash = hash * 31 + (unsigned)values[i];
  printf("%s %lu\n", name, hash);
}

static void privates(void) {
  int i = -1, t = -2, last = -3, point[3] = {0, 5, 7}, work[4], offset = 9;
#pragma omp parallel for default(none) shared(a) private(t, work) firstprivate(point, offset)
  for (i = 0; i < N; i++) {
    t = i % 13;
    point[0] = t + offset;
    for (int k = 0; k < 4; k++) work[k] = k * t;
    a[i] = point[i % 3] + work[i % 4];
  }
  printf("%d %d %d\n", i, t, point[0]);
#pragma omp parallel for lastprivate(i, last) schedule(dynamic, 7)
  for (i = 0; i < N; i += 7) {
    last = 2 * i;
    b[i] = last;
  }
  printf("%d %d\n", i, last);
#pragma omp parallel for private(temporary)
  for (i = 0; i < N; i++) {
    temporary = a[i] + 1;
    b[i] += temporary;
  }
  printf("%d\n", temporary);
#pragma omp parallel for linear(offset : 2)
  for (i = 0; i < N / 3; i++) {
    b[offset] = i;
    offset += 2;
  }
  printf("%d\n", offset);
  show("privates", b, N);
}

static void variable_length(int length, int *out) {
  int row[length];
  for (int k = 0; k < length; k++) row[k] = k;
#pragma omp parallel for firstprivate(row)
  for (int i = 0; i < N; i++) {
    row[0] = i;
    out[i * 7 % N] += row[i % length];
  }
  show("variable length", out, N);
}

static void reductions(void) {
  long sum = 5, difference = 0, bins[4] = {1, 2, 3, 4}, *section = bins;
  int most = -1, all = 1;
#pragma omp parallel for simd reduction(+ : sum) reduction(- : difference) reduction(max : most)
  for (int i = 0; i < N; i++) {
    sum += a[i];
    difference -= b[i];
    if (b[i] > most) most = b[i];
  }
#pragma omp parallel for reduction(+ : section[1 : 3]) reduction(&& : all)
  for (int i = 0; i < N; i++) {
    section[1 + i % 3] += a[i];
    all = all && a[i] >= 0;
  }
  printf("%ld %ld %d %d %ld %ld\n", sum, difference, most, all, bins[0], bins[3]);
}

static int calls;
static int counted(int value) { return calls++, value; }

// Where the condition fails, the loop may count on its order.
static void conditions(int distance) {
#pragma omp parallel for if (counted(distance >= N / 2)) num_threads(counted(3))
  for (int i = 0; i < N / 2; i++) a[i + distance] = a[i] % 100 + 1;
  show("conditions", a, N);
}

static void nests(void) {
  int i, j = -1;
#pragma omp parallel for collapse(2)
  for (i = 0; i < SIDE; i++)
    for (j = 0; j < SIDE; j++) grid[i][j] = i - j;
#pragma omp parallel for collapse(2)
  for (int row = 0; row < SIDE; row++)
    for (j = row; j < SIDE; j++) grid[row][j] *= 3;
  printf("%d\n", j);
  show("nests", grid[SIDE / 2], SIDE);
}

static void updates(void) {
  int best = -1, where = -1, found = 0, next = 0;
  static long total;
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    if (i * 7 % N > best) {
      best = i * 7 % N;
      where = i;
    }
#pragma omp critical(sums)
    total += a[i];
    if (i % 1000 == 999) found = 1;
#pragma omp atomic
    next++;
  }
  printf("%d %d %ld %d %d\n", best, where, total, found, next);
  double least = 1e9;
  int row = -1, column = -1;
#pragma omp parallel for
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      double cost = (i * SIDE + j + 77) * 7 % N;
      if (cost < least) {
#pragma omp critical
        if (cost < least) {
          row = i;
          least = cost;
          column = j;
        }
      }
    }
  printf("%g %d %d\n", least, row, column);
}

#pragma omp declare target
static int twice(int value) { return 2 * value; }
#pragma omp end declare target

static void targets(void) {
  int copied = 1, mapped = 1, t = 4;
  long sum = 0;
#pragma omp target data map(to : a) map(from : b)
  {
#pragma omp target teams distribute parallel for simd num_teams(4) thread_limit(64)
    for (int i = 0; i < N; i++) b[i] = twice(a[i]);
#pragma omp target update from(b)
#pragma omp target map(tofrom : mapped, sum)
    {
      copied++, mapped++;
#pragma omp parallel for reduction(+ : sum)
      for (int i = 0; i < N; i++) sum += b[i] + copied;
    }
  }
#pragma omp target teams distribute private(t)
  for (int i = 0; i < SIDE; i++) {
    int row = 0;
    t = i;
#pragma omp parallel for reduction(+ : row) firstprivate(t)
    for (int j = 0; j < SIDE; j++) row += grid[i][j] + t;
    b[i] = row;
  }
#pragma omp target
#pragma omp teams
#pragma omp distribute parallel for
  for (int i = 0; i < N; i++) a[i] += b[i];
#pragma omp target teams loop
  for (int i = 0; i < N; i++) a[i] ^= i;
#pragma omp target parallel for map(tofrom : sum) reduction(+ : sum) nowait depend(out : sum)
  for (int i = 0; i < N; i++) sum += a[i];
#pragma omp taskwait
#pragma omp target teams distribute
  for (int i = 0; i < N; i++) b[i] = omp_get_num_teams() - omp_get_team_num();
#pragma omp target parallel map(tofrom : sum) reduction(+ : sum) num_threads(3)
  {
    sum++;
#pragma omp for
    for (int i = 0; i < N; i++) sum += b[i];
  }
  printf("%d %d %d %ld\n", copied, mapped, t, sum);
}

static void thread_sums(void) {
  long partial[256] = {0}, sum = 0;
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < N; i++) partial[omp_get_thread_num()] += a[i];
  for (int thread = 0; thread < 4; thread++) sum += partial[thread];
  printf("%ld\n", sum);
}

static void inner_forms(void) {
  static int owner[SIDE];
  int claimed = 0, sum = 0;
#pragma omp parallel for
  for (int i = 0; i < SIDE; i++) {
    int t = 7;
#pragma omp simd private(t)
    for (int j = 0; j < SIDE; j++) grid[i][j] = t = i + j;
    a[i] = t;
  }
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    if (__sync_bool_compare_and_swap(&owner[i % SIDE], 0, 1)) __sync_fetch_and_add(&claimed, 1);
    (void)__sync_sub_and_fetch(&sum, __sync_val_compare_and_swap(&owner[i % SIDE], 5, 6));
  }
  int row = 0;
#pragma omp parallel for reduction(+ : row)
  for (int i = 0; i < SIDE; i++) {
    row = 0;
    for (int j = 0; j < SIDE; j++) row += grid[i][j];
    a[i] += row;
  }
  printf("%d %d %d\n", a[1], claimed, sum);
}

static void flags(void) {
  int bits = 4, mask = 7, any = 0, all = 1, level = 1;
#pragma omp parallel for reduction(| : bits) reduction(& : mask) reduction(|| : any)               \
    reduction(&& : all) reduction(max : level)
  for (int i = 0; i < N; i++) {
    if (i == 77) {
      bits = 1;
      mask = 2;
      level = 3;
    }
    any |= i == 5;
    all &= i != 9;
  }
  printf("%d %d %d %d %d\n", bits, mask, any, all, level);
  any = 9, all = 7;
#pragma omp parallel for reduction(|| : any) reduction(&& : all)
  for (int i = 0; i < N; i++)
    if (a[i] == -12345) any = 1, all = 0;
  printf("%d %d\n", any, all);
}

static int setting = 1;
#pragma omp threadprivate(setting)

static void copies(void) {
  int pair[2] = {1, 2}, *original = pair, least = 99;
  setting = 5;
#pragma omp parallel for copyin(setting) firstprivate(pair)
  for (int i = 0; i < N; i++) {
    if (i == N - 1) original[1] = 7;
    b[i] = i == N - 1 ? pair[1] : 0;
  }
#pragma omp parallel reduction(min : least)
  least = setting;
  printf("%d %d %d\n", least, b[N - 1], pair[1]);
}

// This is two kernels, of which one works in place.
static void add_rows(int n, int step, int (*from)[SIDE], int (*to)[SIDE]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = step; j < n; j++) to[i][j] += from[i][j - step];
}

int main(void) {
  privates();
  variable_length(5, b);
  reductions();
  conditions(N / 2);
  conditions(1);
  printf("%d\n", calls > 0);
  nests();
  updates();
  inner_forms();
  flags();
  copies();
  add_rows(SIDE, 1, grid, grid);
  add_rows(SIDE, 0, (int(*)[SIDE])a, grid);
  show("in place", grid[0], SIDE * SIDE);
  targets();
  thread_sums();
}
