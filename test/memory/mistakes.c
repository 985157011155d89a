// What a GPU would get wrong is an error, and a directive that cannot help says so.
//
// RUN: %gpu-kparcc -O1 %s -o %t
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 100 };

static void increment(double *a) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] += 1;
}

// RUN: %on-gpu %t extent 2>&1 | FileCheck %s --check-prefix=EXTENT
static void unknown_extent(double *p) {
  // EXTENT: kpar: {{.*}}mistakes.c:[[@LINE+1]]: 'p' is copied at every launch{{.*}} p[0:COUNT]
#pragma kpar data copy(p)
  increment(p);
}

// RUN: %on-gpu %t own 2>&1 | FileCheck %s --check-prefix=OWN
static void thread_local_array(void) {
  static _Thread_local double own[100 * N];
  // OWN: kpar: {{.*}}mistakes.c:[[@LINE+1]]: 'own' is copied {{.*}} it is thread-local
#pragma kpar data copy(own)
  increment(own);
}

// RUN: not env KPAR_BACKEND=serial %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: kpar: error: {{.*}} has a negative length
static void negative_length(double *p, int n) {
#pragma kpar data copy(p[0 : n])
  increment(p);
}

// RUN: not %on-gpu %t host 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: kpar: error: {{.*}}kernel on_host{{.*}}: it runs on the host, but 'p' leads to GPU memory
static void on_host(double *p) {
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) p[i] = i;
}

// RUN: not %on-gpu %t escape 2>&1 | FileCheck %s --check-prefix=ESCAPE
// ESCAPE: kpar: error: {{.*}} it may store in 'places', which is device memory, a pointer to {{.*}} 'a'
static void escape(double **places, double *a) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) places[i] = &a[i], a[i] = i;
}

struct counter {
  long step;
};

// RUN: not %on-gpu %t alias 2>&1 | FileCheck %s --check-prefix=ALIAS
// ALIAS: kpar: error: {{.*}} it writes through 'p', which points at 'c->step'
static void aliased_path(const struct counter *c, long *p, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    p[i] = 5;
    p[i] += c->step;
  }
}

int main(int argc, char **argv) {
  double local[N] = {0};
  struct counter counter = {1};
  const char *which = argc > 1 ? argv[1] : "";
  if (!strcmp(which, "extent")) unknown_extent(local);
  if (!strcmp(which, "own")) thread_local_array();
  if (!strcmp(which, "negative")) negative_length(local, -argc);
  if (!strcmp(which, "host")) on_host(kpar_alloc(KPAR_DEVICE, "p", sizeof local));
  if (!strcmp(which, "escape"))
    escape(kpar_alloc(KPAR_DEVICE, "places", N * sizeof(double *)), local);
  if (!strcmp(which, "alias")) aliased_path(&counter, &counter.step, 1);
  return 0;
}
