// RUN: %refused %s
int next(void);

void kernels(int *a, int n, int s) {
#pragma kpar parallel_for team_size(4) // error: 'team_size' is not a clause of 'parallel_for'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar reduce(+: s) vector_length(4) // error: 'vector_length' is not a clause
  for (int i = 0; i < n; i++) s++;
#pragma kpar scan(+: s) schedule(static) // error: 'schedule' is not a clause of 'scan'
  for (int i = 0; i < n; i++) s++;
#pragma kpar team nowait // error: 'nowait' is not a clause of 'team'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_for schedule(guided) // error: expected 'static' or 'dynamic'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_for tag("x") // error: expected an identifier
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma kpar parallel_for schedule(dynamic, next()) // error: must have no side effects
  for (int i = 0; i < n; i++) a[i] = 0;
}

void data(int *a, int n) {
#pragma kpar enter data copyout(a) // error: 'copyout' is not a clause
#pragma kpar exit data copyin(a) // error: 'copyin' is not a clause
#pragma kpar data copy(a[0:n++]) // error: must have no side effects
  a[0] = 0;
}
