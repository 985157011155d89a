// Copies and fills between random slices of every space and layout change exactly the elements of
// the destination. Whole allocations are compared with a model in plain arrays.
// RUN: %ok %s --no-kernel='the runtime does the copies'
//
// The driver has a largest pitch, and may refuse others.
// RUN: %gpu-kparcc -O1 %s -o %t.gpu
// RUN: %on-gpu KPAR_STANDIN_PITCH=40 %t.gpu 2>&1 | xargs | grep -x ok
// RUN: %on-gpu KPAR_STANDIN_FAIL=cuMemcpy2DAsync:1 %t.gpu | grep -x ok

#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int spaces[] = {KPAR_HOST, KPAR_DEVICE, KPAR_PINNED};
static const int layouts[] = {KPAR_LAYOUT_RIGHT, KPAR_LAYOUT_LEFT, KPAR_LAYOUT_AUTO};

static int below(int n) { return rand() % n; }

typedef struct {
  char bytes[3];
} triple;

#define DEFINE_CHECK(T)                                                                            \
  static int check_##T(void) {                                                                     \
    enum { A = 5, B = 40, C = 3, D = 35, SIZE = A * B * C * D };                                   \
    static T model[2][SIZE], before[SIZE], found[SIZE];                                            \
    KPAR_VIEW(T) whole[2], part[2];                                                                \
    for (int v = 0; v < 2; v++) {                                                                  \
      kpar_view_alloc(&whole[v], spaces[below(3)] | layouts[below(3)], "whole", A, B, C, D);       \
      for (size_t i = 0; i < sizeof found; i++) ((char *)model[v])[i] = (char)rand();              \
      kpar_copy(whole[v].data, model[v], sizeof found);                                            \
    }                                                                                              \
    int source = below(4) != 0; /* else the two may overlap */                                     \
    int n[3] = {below(2) ? A : below(A), below(2) ? B : below(B), below(2) ? D : 1 + below(D)};    \
    for (int v = 0; v < 2; v++) {                                                                  \
      int a = below(A - n[0] + 1), b = below(B - n[1] + 1), d = below(D - n[2] + 1);               \
      kpar_view_slice(&part[v], whole[v * source], KPAR_SUB(a, a + n[0]), KPAR_SUB(b, b + n[1]),   \
                      KPAR_INDEX(below(C)), KPAR_SUB(d, d + n[2]));                                \
    }                                                                                              \
    int entire = below(5) == 0, fill = below(3) == 0;                                              \
    if (entire) part[0] = whole[0], part[1] = whole[source];                                       \
    memcpy(before, model[source], sizeof before);                                                  \
    if (fill)                                                                                      \
      kpar_view_fill(part[0], before[0]);                                                          \
    else                                                                                           \
      kpar_deep_copy(part[0], part[1]);                                                            \
                                                                                                   \
    for (long i = 0; i < kpar_view_size(part[0]); i++) {                                           \
      long at[2] = {part[0].data - whole[0].data, part[1].data - whole[source].data};              \
      for (long d = 0, rest = i; d < 4; rest /= kpar_view_extent(part[0], d), d++)                 \
        for (int v = 0; v < 2; v++)                                                                \
          at[v] += rest % kpar_view_extent(part[v], d) * kpar_view_stride(part[v], d);             \
      model[0][at[0]] = before[fill ? 0 : at[1]];                                                  \
    }                                                                                              \
    int wrong = 0;                                                                                 \
    for (int v = 0; v < 2; v++) {                                                                  \
      kpar_copy(found, whole[v].data, sizeof found);                                               \
      wrong += memcmp(found, model[v], sizeof found) != 0;                                         \
      kpar_view_free(&whole[v]);                                                                   \
    }                                                                                              \
    return wrong;                                                                                  \
  }

DEFINE_CHECK(char)
DEFINE_CHECK(short)
DEFINE_CHECK(triple)
DEFINE_CHECK(int)
DEFINE_CHECK(long)

// An element that is larger than the pattern from which a fill starts.
static int check_large_element(void) {
  typedef struct {
    int values[5000];
  } large;
  static large value, found[3];
  value.values[4999] = 7;
  KPAR_VIEW(large) view;
  kpar_view_alloc(&view, KPAR_DEVICE, "large", 3);
  kpar_view_fill(view, value);
  kpar_copy(found, view.data, sizeof found);
  kpar_view_free(&view);
  return found[0].values[4999] != 7 || found[2].values[4999] != 7;
}

int main(void) {
  int wrong = check_large_element();
  for (int round = 0; round < 16; round++)
    wrong += check_char() + check_short() + check_triple() + check_int() + check_long();
  puts(wrong ? "WRONG" : "ok");
  return wrong != 0;
}
