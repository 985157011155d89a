// RUN: %kparcc %s -o %t && %t other
// RUN: not %t 2>&1 | FileCheck %s
// CHECK: kpar: error: {{.*}}its targets y[1] and y[argc] overlap
int main(int argc, char **argv) {
  (void)argv;
  int y[3] = {0};
#pragma kpar parallel_reduce(+ : y[1], y[argc])
  for (int i = 0; i < 100; i++) y[1]++, y[argc]++;
  return y[1] - y[2];
}
