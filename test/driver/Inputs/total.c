/* A library function with a kernel. */
long total(int n) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}
