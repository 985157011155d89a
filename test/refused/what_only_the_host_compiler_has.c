// Device code may not use what the host compiler's options and attributes change, where kpar cannot
// follow them. Each has its nearest valid neighbour, and all of it builds for the host.
//
// DEFINE: %{flags} = -mms-bitfields -fwide-exec-charset=UTF-32BE
// RUN: %refused %s %{flags} --kpar-cuda
// RUN: %kparcc %{flags} -c %s -o %t.o
#include <stdint.h>

struct __attribute__((scalar_storage_order("big-endian"))) record {
  uint32_t value;
  uint8_t kind;
  uint16_t parts[2];
};
#pragma scalar_storage_order big-endian
struct by_pragma {
  double value;
};
#pragma scalar_storage_order default
struct native {
  double value;
};
typedef struct native __attribute__((scalar_storage_order("big-endian"))) by_typedef;
static const struct record constant = {7};

void storage_order(struct record *r, struct by_pragma *p, struct native *n, by_typedef *t) {
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) {
    n[i].value = r[i].kind;
    n[i].value += r[i].value;    // error: a GPU cannot use the big-endian member 'value'
    n[i].value += r[i].parts[1]; // error: the big-endian member 'parts'
    n[i].value += p[i].value;    // error: the big-endian member 'value'
    n[i].value += t[i].value;    // error: the big-endian member 'value'
    r[i] = constant;
  }
}

struct __attribute__((gcc_struct)) flags {
  char a : 2;
  int b : 4;
};
void layout(struct flags *f) {
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) f[i].b = 1; // error: bit-fields of a gcc_struct under -mms-bitfields
}

void wide(int *a) {
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) {
    a[i] = 'a' + U'a';
    a[i] += L'a'; // error: cannot encode a wide literal in UTF-32BE
  }
}

__attribute__((target("fpmath=387"))) void excess_precision(double *a, double *b, int *n) {
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) {
    a[i] = a[i] * b[i];
    a[i] += 1.0 / 4;
    a[i] = a[i] * b[i] / b[i]; // error: with excess precision, which a GPU lacks
    n[i] = a[i] * b[i];        // error: with excess precision
  }
}

__attribute__((optimize("single-precision-constant"))) void constants(double *a) {
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) {
    a[i] = 0.1f;
    a[i] += 0.1; // error: changes the type of this constant
  }
}

static int identity(int x) { return x; }
static int (*resolve(void))(int) { return identity; }
int chosen(int) __attribute__((ifunc("resolve")));
static int optional(int) __attribute__((weakref("elsewhere")));

void linking(int *a) {
#pragma kpar parallel_for
  for (int i = 0; i < 9; i++) {
    a[i] = identity(i);
    a[i] += chosen(i);   // error: the loader chooses the body of 'chosen'
    a[i] += optional(i); // error: a GPU cannot call the weak reference 'optional'
  }
}
