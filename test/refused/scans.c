// RUN: %refused %s
int printf(const char *, ...), unseen(int);
__attribute__((pure)) int harmless(int);
static void note(int *log, int i) { log[i] = 1; }
static int squared(int x) { int own[1], *p = own; *p = x * x; return *p; }

void effects(int *a, int *b, int n) {
  int sum = 0;
#pragma kpar parallel_scan(+: sum)
  for (int i = 0; i < n; i++) {
#pragma kpar final
    a[i] = sum;
    b[i]++; // error: needs '#pragma kpar final'
    note(b, i); // error: needs '#pragma kpar final'
    printf("%d", i); // error: needs '#pragma kpar final'
    sum += unseen(i); // error: declare it __attribute__((pure))
    sum += harmless(i) + squared(i);
  }
}

void accumulators(int *a, int n) {
  int sum = 0;
#pragma kpar parallel_scan(+: sum)
  for (int i = 0; i < n; i++) {
    int at = sum; // error: put '#pragma kpar final' before the statement
#pragma kpar final
    a[i] = at + sum++; // error: 'final' may only read the accumulator
  }
#pragma kpar parallel_scan(+: sum)
  for (int i = 0; i < n; i++) {
#pragma kpar final
    if (sum > 9) continue; // error: would leave a 'final' statement
    sum++;
  }
}

void feedback(int *a, int n) {
  int sum = 0;
#pragma kpar parallel_scan(+: sum)
  for (int i = 0; i < n; i++) {
#pragma kpar final
    a[i] = sum;
    sum += a[i]; // error: this may read what 'final' wrote
  }
#pragma kpar parallel_scan(+: sum)
  for (int i = 0; i < n; i++) {
    int step = 1;
#pragma kpar final
    step = sum % 2;
    sum += step; // error: this may read what 'final' wrote
  }
#pragma kpar parallel_scan(+: sum)
  for (int i = 0; i < n; i++) {
    int x = a[i];
#pragma kpar final
    if (x) a[sum] = x; // error: another iteration has yet to read
    sum += x != 0;
  }
}
