// RUN: %kparcc %s -o %t
// RUN: %t | grep -x ok
// RUN: %gpu-case %s --prints=ok

/* A label wins; otherwise the name is generated, with the tag after a slash. */
#include <kpar.h>
#include <stdio.h>
#include <string.h>

static char seen[300];
static int wrong;

static void on_for(const char *name, uint32_t device, uint64_t *id) {
  (void)device, (void)id;
  snprintf(seen, sizeof seen, "for %s", name);
}
static void on_reduce(const char *name, uint32_t device, uint64_t *id) {
  (void)device, (void)id;
  snprintf(seen, sizeof seen, "reduce %s", name);
}
static void on_scan(const char *name, uint32_t device, uint64_t *id) {
  (void)device, (void)id;
  snprintf(seen, sizeof seen, "scan %s", name);
}

/* The directive stands two lines above the check. */
#define EXPECT_GENERATED(kind, suffix) expect(kind " main@kernel_names.c:%d" suffix, __LINE__ - 2)
#define EXPECT(text) expect(text, 0)

static void expect(const char *format, int line) {
  char wanted[300];
  snprintf(wanted, sizeof wanted, format, line);
  if (strcmp(seen, wanted) != 0) wrong++, printf("wanted '%s', saw '%s'\n", wanted, seen);
  seen[0] = '\0';
}

int main(void) {
  kpar_callbacks callbacks = kpar_get_callbacks();
  callbacks.begin_parallel_for = on_for;
  callbacks.begin_parallel_reduce = on_reduce;
  callbacks.begin_parallel_scan = on_scan;
  kpar_set_callbacks(&callbacks);

  int a[4], total = 0;
  char label[16];
  snprintf(label, sizeof label, "level %d", 3);

#pragma kpar parallel_for name(label)
  for (int i = 0; i < 4; i++) a[i] = i;
  EXPECT("for level 3");
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) a[i] = i;
  EXPECT_GENERATED("for", "");
#pragma kpar parallel_for name("labelled") tag(Boundary)
  for (int i = 0; i < 4; i++) a[i] = i;
  EXPECT("for labelled");
#pragma kpar parallel_for tag(Boundary)
  for (int i = 0; i < 4; i++) a[i] = i;
  EXPECT_GENERATED("for", "/Boundary");
#pragma kpar parallel_for name("") tag(Boundary)
  for (int i = 0; i < 4; i++) a[i] = i;
  EXPECT_GENERATED("for", "/Boundary");

#pragma kpar parallel_reduce(+ : total) name("labelled") tag(Norm)
  for (int i = 0; i < 4; i++) total += a[i];
  EXPECT("reduce labelled");
#pragma kpar reduce(+ : total)
  for (int i = 0; i < 4; i++) total += a[i];
  EXPECT_GENERATED("reduce", "");
#pragma kpar parallel_reduce(+ : total) tag(Norm)
  for (int i = 0; i < 4; i++) total += a[i];
  EXPECT_GENERATED("reduce", "/Norm");

#pragma kpar parallel_scan(+ : total) name("labelled") tag(Offsets)
  for (int i = 0; i < 4; i++) total += a[i];
  EXPECT("scan labelled");
#pragma kpar scan(+ : total)
  for (int i = 0; i < 4; i++) total += a[i];
  EXPECT_GENERATED("scan", "");
#pragma kpar parallel_scan(+ : total) tag(Offsets)
  for (int i = 0; i < 4; i++) total += a[i];
  EXPECT_GENERATED("scan", "/Offsets");

  callbacks.begin_parallel_for = NULL;
  kpar_set_callbacks(&callbacks);
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) a[i] = i;
  EXPECT("");

  wrong += total != 36;
  puts(wrong ? "WRONG" : "ok");
  return wrong != 0;
}
