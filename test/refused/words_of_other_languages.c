// RUN: %refused %s
void habits(int *a, int n, int s) {
#pragma kpar wait // error: did you mean 'fence'?
#pragma kpar critical // error: use 'atomic' for each update
#pragma kpar update self(a) // error: write 'update host(...)'
#pragma kpar parallel_for firstprivate(n) // error: remove it, since a scalar that is only read
#pragma kpar parallel_for default(none) shared(a) reduction(+: s) // error: (also not kpar's: 'shared', 'reduction')
#pragma kpar parallel_for copy(a) // error: use 'data copy(...)' round them
#pragma kpar parallel_for schedule(static, 4) // error: takes no chunk size
#pragma kpar parallel_for("fill") // error: a label is written name("...")
#pragma kpar parallel_reduce reduce(+: s) // error: as in parallel_reduce(+: sum)
#pragma kpar data copy(a) // error: put braces round what it governs, or use 'enter data'
  int z = 3;
#pragma kpar atomic // error: declare the variable before the directive
  int ticket = s++;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
#pragma kpar atomic
    a[s++] = 1; // error: put 'v = s++;' under the directive
}
