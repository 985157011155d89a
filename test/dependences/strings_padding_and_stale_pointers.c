// RUN: %same %s -w --falls-back='two loops have a dependence'
// RUN: %kparcc -O2 -w %s -o %t && %gpu-kparcc -O2 -w %s -o %t.gpu
// RUN: env OMP_NUM_THREADS=4 %t 2>&1 | FileCheck %s --implicit-check-not=kpar:
// RUN: %on-gpu env -u KPAR_BACKEND %t.gpu 2>&1 | FileCheck %s --implicit-check-not=kpar:
// RUN: not env OMP_NUM_THREADS=4 %t overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %kparcc -O1 -w -fsanitize=address %s -o %t.asan
// RUN: env ASAN_OPTIONS=detect_stack_use_after_return=1 OMP_NUM_THREADS=4 %t.asan 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=kpar:
#include <stdio.h>
#include <string.h>

enum { N = 4096 };

struct node {
  struct node *next;
  int value;
};

struct padded {
  char tag;
  double value;
};

static struct node nodes[N], *reached[N];
static struct padded from[N], to[8];
static char names[N][8];
static int key[N], out[N];

static void fill(int *row, int first) {
  for (int k = 0; k < 4; k++) row[k] = first + k;
}

static void print_names(int width) {
#pragma kpar parallel_for on(host)
  // OVERFLOW: depend on each other: what iteration {{[0-9]+}} writes as 'names[i]'
  for (int i = 0; i < N - 1; i++) sprintf(names[i], "%0*d", width, i);
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) {
    key[i] = i ? i - 1 : 0;
    nodes[i] = (struct node){&nodes[(i + 1) % N], i};
    memset(&from[i], i, sizeof *from);
    from[i].tag = i % 8, from[i].value = i % 8;
  }
  print_names(argc > 1 ? 9 : 5);

  // Out of order, most iterations would find a null pointer.
  reached[0] = nodes;
  // CHECK: kpar: {{.*}} in order{{.*}} writes as 'reached[i]'
#pragma kpar parallel_for
  for (int i = 1; i < N; i++) reached[i] = reached[key[i]]->next;

  // CHECK: kpar: {{.*}} in order{{.*}} writes as 'names[i][3]'{{.*}} reads as 'names[key[i]]'
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) names[i][3] = strlen(names[key[i]]) == 5 ? 0 : 'x';

#pragma kpar parallel_for
  for (int i = 0; i < N; i++) to[from[i].tag] = from[i];

#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    int own[4];
    fill(i % 4 ? own : &out[i], i);
    if (i % 4) nodes[i].value = own[key[i] % 4];
  }

  printf("%d %s %s %g %d\n", reached[N - 1]->value, names[100], names[101], to[3].value, out[9]);
}
