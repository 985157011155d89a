// RUN: %refused %s --kpar-emit=cuda
// RUN: %kparcc -c %s -o %t.o
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static void save(void) { fopen("f", "w"); } // error: a GPU cannot run 'fopen'; move it out of the kernel, or add on(host)
static void step(void) { save(); } // note: 'save' is called here

void calls(double *a, const char **names, int *lengths, double (*f)(double), int n) {
#pragma kpar parallel_for // note: in this kernel
  for (int i = 0; i < n; i++) {
    step(); // note: 'step' is called here
    a[i] = malloc(8) != NULL; // error: cannot run 'malloc'
    a[i] = f(i); // error: through a pointer
    a[i] = a[i] * 2.0L; // error: no type 'long double'
    __asm__("nop"); // error: inline assembly
    typedef int loose __attribute__((aligned(1)));
    a[i] = *(const loose *)(names[i] + 1); // error: under-aligned type
    lengths[i] = printf("x"); // error: returns no value
    names[i] = "constant"; // error: a constant that only the GPU has
    double work[lengths[i]]; // error: #pragma kpar scratch bytes(...)
    struct { unsigned long wide : 40; } bits = {i};
    a[i] = bits.wide - 1; // error: in its own width
    a[i] = (unsigned long)bits.wide - signgam; // error: lgamma_r
    if (sizeof(int) > 100) step(), free(a);
  }
#pragma kpar parallel_for on(host)
  for (int i = 0; i < n; i++) a[i] = f(i) * 2.0L, step();
}
