// What only a launch can show to be wrong, and no order of the iterations would mend.
// DEFINE: %{stops} = %gpu-case %s -w --status=1
// RUN: %{stops} --each=CASE=section,private,unset,target,member,original,bound,called,skipped,indexed,global,output,inner \
// RUN:   --prints='kpar: error: '
// RUN: %kparcc -O2 -w %s -o %t && %gpu-kparcc -O2 -w %s -o %t.gpu
// RUN: for case in section private unset target member original bound called skipped indexed global output inner; do \
// RUN:   not env CASE=$case OMP_NUM_THREADS=4 %t; done 2>&1 | FileCheck %s
// RUN: for case in section private unset target member original bound called skipped indexed global output inner inner_target inner_unset; do \
// RUN:   not env CASE=$case %on-gpu %t.gpu; done 2>&1 | FileCheck %s --check-prefixes=CHECK,GPU
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 5000 };
static int key[N], out[N], work[4];
int limit = N;

// CHECK: 'bins[key[i]]' on line [[@LINE+3]] leaves the section 'bins[0:count]'
static void section(int *bins, int count) {
#pragma kpar parallel_for reduce(+ : bins[0 : count])
  for (int i = 0; i < N; i++) bins[key[i]]++;
}

// CHECK: 'own[key[i]]' on line [[@LINE+3]] leaves the section 'own[0:count]'
static void private_section(int *own, int count) {
#pragma kpar parallel_for private(own[0 : count])
  for (int i = 0; i < N; i++) out[i] = own[key[i]] = i;
}

// CHECK: 'work[key[i] % 4]' on line [[@LINE+5]] reads 'work' before setting it
static void unset(void) {
#pragma kpar parallel_for private(work)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 3; k++) work[k] = i;
    out[i] = work[key[i] % 4];
  }
}

// CHECK: in iteration 8, 'x[i]' on line [[@LINE+3]] reaches the target '*sum' under another name
static void target(int *sum, const int *x) {
#pragma kpar parallel_reduce(+ : *sum)
  for (int i = 0; i < N; i++) *sum += x[i];
}

struct totals {
  int sum;
};

// CHECK: 'x[key[i] / 10]' on line [[@LINE+3]] reaches the target 'totals->sum'
static void member(struct totals *totals, const int *x) {
#pragma kpar parallel_reduce(+ : totals->sum)
  for (int i = 0; i < N; i++) totals->sum += x[key[i] / 10] + 1;
}

// CHECK: 'stage[3]' on line [[@LINE+5]] reaches the private 'work'
static void original(const int *stage) {
#pragma kpar parallel_for private(work)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) work[k] = i + k;
    out[i] = stage[3];
  }
}

// CHECK: '*stop' on line [[@LINE+4]] changes '*count', which the loop's header reads
static void bound(const int *count, int *stop) {
#pragma kpar parallel_for
  for (int i = 0; i < *count; i++)
    if (i == 777) *stop = i;
}

static int size_of(const struct totals *list) { return list->sum; }

// CHECK: '*stop' on line [[@LINE+4]] changes 'list->sum', which the loop's header reads
static void called(const struct totals *list, int *stop) {
#pragma kpar parallel_for
  for (int i = 0; i < size_of(list); i++)
    if (i == 777) *stop = i;
}

static int size_or_zero(const struct totals *list) { return list ? list->sum : 0; }

// CHECK: '*stop' on line [[@LINE+4]] changes 'list->sum', which the loop's header reads
static void skipped(const struct totals *list, int *stop) {
#pragma kpar parallel_for
  for (int i = 0; i < size_or_zero(list); i++)
    if (i == 777) *stop = i;
}

static int size_in(int *const *sizes, int k) { return k < 2 ? sizes[k][0] : 0; }

// CHECK: :[[@LINE+2]]: kernel indexed{{.*}} the body changes the bound 'size_in(sizes, k)'
static void indexed(int *const *sizes, int k, int *stop) {
#pragma kpar parallel_for
  for (int i = 0; i < size_in(sizes, k); i++)
    if (i == 777) *stop = i;
}

// CHECK: 'stop[key[i] / 99]' on line [[@LINE+4]] changes 'limit'
static void global(int *stop) {
#pragma kpar parallel_for
  for (int i = 0; i < limit; i++)
    if (i == 777) stop[key[i] / 99] = i;
}

// What is printed cannot be taken back.
// CHECK: depend on each other: what iteration {{[0-9]+}} writes as 'out[i % 4999]' on line [[@LINE+5]], iteration {{[0-9]+}} {{reads|writes}}
static void output(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    if (i % 100 == 0) printf(".");
    out[i % 4999] += i + 1;
  }
}

// CHECK: 'own[key[c] + r]' on line [[@LINE+5]] leaves the section 'own[r:count]'
static void inner(int *own, int count) {
#pragma kpar team
  for (int r = 0; r < 4; r++) {
#pragma kpar parallel_for private(own[r : count])
    for (int c = 0; c < 50; c++) out[r * 50 + c] = own[key[c] + r] = c;
  }
}

// One host thread runs these two as they are written.
// GPU: 'out[r * 9 + key[c]]' on line [[@LINE+5]] leaves the section 'out[r*9:9]'
static void inner_target(void) {
#pragma kpar team
  for (int r = 0; r < 1; r++) {
#pragma kpar parallel_for reduce(+ : out[r * 9 : 9])
    for (int c = 0; c < 50; c++) out[r * 9 + key[c]] += c;
  }
}

// GPU: 'carry[key[c / 2] % 2]' on line [[@LINE+8]] reads 'carry' before setting it
static void inner_unset(void) {
#pragma kpar team
  for (int r = 0; r < 4; r++) {
    int carry[2];
#pragma kpar parallel_for private(carry)
    for (int c = 0; c < 50; c++) {
      carry[c % 2] = c;
      out[r * 50 + c] = c ? carry[key[c / 2] % 2] : 0;
    }
  }
}

int main(void) {
  const char *wanted = getenv("CASE");
  static struct totals totals;
  for (int i = 0; i < N; i++) key[i] = i % 10, out[i] = N;
  if (strcmp(wanted, "section") == 0) section(out, 9);
  if (strcmp(wanted, "private") == 0) private_section(calloc(10, sizeof(int)), 9);
  if (strcmp(wanted, "unset") == 0) unset();
  if (strcmp(wanted, "target") == 0) target(&out[7], out);
  if (strcmp(wanted, "member") == 0) member(&totals, &totals.sum);
  if (strcmp(wanted, "original") == 0) original(work);
  if (strcmp(wanted, "bound") == 0) bound(out, out);
  if (strcmp(wanted, "called") == 0) totals.sum = N, called(&totals, &totals.sum);
  if (strcmp(wanted, "skipped") == 0)
    totals.sum = N, skipped(NULL, out), skipped(&totals, &totals.sum);
  if (strcmp(wanted, "indexed") == 0) indexed((int *[]){key, out}, 1, out);
  if (strcmp(wanted, "global") == 0) global(&limit);
  if (strcmp(wanted, "output") == 0) output();
  if (strcmp(wanted, "inner") == 0) inner(calloc(20, sizeof(int)), 9);
  if (strcmp(wanted, "inner_target") == 0) inner_target();
  if (strcmp(wanted, "inner_unset") == 0) inner_unset();
}
