// RUN: %same %s
/* Directives made by macros, macros in clauses, and preprocessor state that changes inside a body. */
#include <stdio.h>
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define EACH(i, n) _Pragma("kpar parallel_for") for (int i = 0; i < (n); i++)
#define SUM(into, i, n, e) do { PRAGMA(kpar parallel_reduce(+: into)) for (int i = 0; i < (n); i++) into += (e); } while (0)
#define BOTH(x, y) x += 1; y += 2
#define DEFINE_SCALE(T) static void scale_##T(T *v, int n) { EACH(i, n) v[i] *= (T)3; }
#define TARGET total
#define LABEL "two " "pieces, (odd): \"text\""
#define max(a, b) ((a) > (b) ? (a) : (b))
enum { N = 999 };
static int a[N], K = 5;
static double b[N];
DEFINE_SCALE(int) DEFINE_SCALE(double)
int main(void) {
  long total = 0, other = 0;
  int top = 0;
  EACH(i, N) a[i] = i % 17; EACH(j, N) b[j] = j * 0.5;
  scale_int(a, N); scale_double(b, N);
  SUM(total, k, N, a[k]); SUM(other, k, N, (long)(2 * b[k]));
  EACH(i, N) { if (i % 2) BOTH(a[i], b[i]); }
#define K (K + 1)
  #  pragma   kpar /* a comment */ parallel_reduce(+: TARGET) \
       reduce(max: top) name(LABEL) // and another
  for (int i = 0; i < N; i++) {
    total += K;
#undef K
#define K 100
#if defined(__cplusplus) || defined(__CUDACC__) || defined(__CUDA_ARCH__) || defined(_OPENMP)
    total += 1000000;
#endif
#if 0
    #pragma kpar no_such_directive
    this is not C;
#endif
    total += K + __LINE__ + (long)sizeof __func__ + __func__[i % 4];
    top = max(top, a[i] + (int)b[i]);
  }
  printf("%ld %ld %d\n", total, other, top);
  return 0;
}
