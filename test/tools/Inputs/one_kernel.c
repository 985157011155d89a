/* Linked into a program that only calls the runtime, since KPAR_BACKEND=cuda needs device code. */
void clear(int *a, int n) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] = 0;
}
