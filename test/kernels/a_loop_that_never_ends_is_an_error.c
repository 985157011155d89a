// RUN: %kparcc %s -o %t
// RUN: not %t 2>&1 | FileCheck %s
// RUN: not %t a 2>&1 | FileCheck %s
// RUN: not %t a b 2>&1 | FileCheck %s
// CHECK: kpar: error: {{.*}}main@{{.*}}the index 'i' never meets its bound
int main(int argc, char **argv) {
  (void)argv;
  long sum = 0;
  if (argc == 1) {
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < 10; i -= argc) sum += i;
  } else if (argc == 2) {
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i != 11; i += argc) sum += i;
  } else {
#pragma kpar parallel_reduce(+ : sum)
    for (unsigned char i = 0; i < 250; i += 100) sum += i;
  }
  return sum == 0 ? 0 : 2;
}
