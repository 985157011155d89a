// Seeded random mixes of kernels, host accesses, system calls, frees and misplaced directives give
// the results of plain cc, also on a device that holds only some of the data.
//
// RUN: %same %s -pthread --each=SEED=1,2,3
// RUN: cc -w -O1 -pthread %s -o %t.plain && %gpu-kparcc -O1 -pthread %s -o %t.gpu
// RUN: for seed in 4 5 6 7 8 9; do SEED=$seed %t.plain > %t.want && \
// RUN:   %on-gpu SEED=$seed KPAR_STANDIN_MEMORY=$((seed % 2 ? 5000000 : 1 << 30)) %t.gpu \
// RUN:   | diff %t.want - || exit 1; done
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef unsigned long word;
enum { HEAP = 9, ARRAYS = HEAP + 4, ROWS = 40, WIDTH = 300, STEPS = 400 };

struct span {
  word *at;
  long n;
};

struct model {
  long step;
  word **rows, *first;
};

static word fixed[30001], given[700] = {1, 2, 3};
static struct span arrays[ARRAYS];
static struct model *model;
static word state, digest;
static int file;

static long below(long n) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (long)(state >> 33) % n;
}

static void note(word value) { digest = digest * 31 + value; }

static void note_all(struct span s) {
  for (long i = 0; i < s.n; i++) note(s.at[i]);
}

static struct span part_of(struct span s) {
  long first = below(3) ? below(s.n) : 0, rest = s.n - first;
  return (struct span){s.at + first, below(3) ? 1 + below(rest) : rest};
}

static long any_length(void) { return 1 + below((long[]){20, 900, 30000, 90000}[below(4)]); }

static void renew(struct span *s) {
  long n = any_length(), kept = below(2) ? (n < s->n ? n : s->n) : 0;
  if (!kept) free(s->at);
  if (kept)
    s->at = realloc(s->at, n * sizeof(word));
  else if (below(2))
    s->at = calloc(n, sizeof(word)), kept = n;
  else
    s->at = malloc(n * sizeof(word));
  for (long i = kept; i < n; i++) s->at[i] = i;
  s->n = n;
}

static void launch(word *a, long n, const word *b, long m) {
  struct model *s = model;
  word sum = 0, **rows = s->rows;
  long least = n < m ? n : m, r = below(ROWS);
  switch (below(9)) {
  case 0:
#pragma kpar parallel_for
    for (long i = 0; i < least; i++) a[i] = a[i] * 3 + b[i];
    break;
  case 1:
#pragma kpar parallel_for
    for (long i = 0; i < n; i++) a[i] += b[a[i] % m];
    break;
  case 2:
#pragma kpar parallel_for
    for (long i = 0; i < least; i++) a[n - 1 - i] += i > 0 ? b[i - 1] : 7;
    break;
  case 3:
#pragma kpar parallel_reduce(+ : sum)
    for (long i = 0; i < m; i++) sum += b[i] * i;
    note(sum);
    break;
  case 4:
#pragma kpar parallel_reduce(+ : a[0])
    for (long i = 0; i < m; i++) a[0] += b[i];
    break;
  case 5:
#pragma kpar parallel_for collapse(2)
    for (long j = r; j < ROWS; j++)
      for (long i = 0; i < WIDTH; i++) rows[j][i] += b[(i + j) % m] + s->step;
    break;
  case 6:
#pragma kpar parallel_for
    for (long i = 0; i < n; i++) {
      const struct model *own = i ? s : model;
      a[i] ^= own->rows[i % ROWS][i % WIDTH] + own->first[1] + own->step;
    }
    break;
  case 7:
#pragma kpar parallel_for
    for (long j = 0; j < ROWS / 2; j++) {
      word *row = rows[2 * j];
      rows[2 * j] = rows[2 * j + 1], rows[2 * j + 1] = row;
    }
    break;
  default:
#pragma kpar parallel_for
    for (long i = r; i < 700; i++) given[i] += fixed[i * 40];
  }
}

static void *scribble(void *argument) {
  const struct span *s = argument;
  for (long i = s->n - 1; i >= 0; i -= 97) s->at[i] += i;
  return NULL;
}

static void use_on_host(struct span a, struct span b) {
  size_t bytes = (a.n < b.n ? a.n : b.n) * sizeof(word);
  word **row = &model->rows[below(ROWS)], *other = model->rows[1];
  pthread_t thread;
  switch (below(10)) {
  case 0: note(a.at[below(a.n)]); break;
  case 1: a.at[below(a.n)] += 5; break;
  case 2: note_all(a); break;
  case 3: memset(a.at, (int)below(256), a.n * sizeof(word)); break;
  case 4: memcpy(a.at, b.at, bytes); break;
  case 5: model->rows[1] = *row, *row = other; break;
  case 6: note((*row)[below(WIDTH)]++); break;
  case 7: model->step++, model->first = *row; break;
  case 8:
    other = memcpy(malloc(WIDTH * sizeof(word)), *row, WIDTH * sizeof(word));
    free(*row);
    model->first = *row = other;
    break;
  default: pthread_create(&thread, NULL, scribble, &a), pthread_join(thread, NULL);
  }
}

static void call_system(struct span a, struct span b) {
  struct iovec both[] = {{a.at, a.n * sizeof(word)}, {b.at, b.n * sizeof(word)}};
  int status;
  switch (below(7)) {
  case 0:
  case 1: note(pwrite(file, a.at, a.n * sizeof(word), 0)); break;
  case 2:
  case 3: note(pread(file, a.at, a.n * sizeof(word), 0)); break;
  case 4: note(pwritev(file, both, 2, 8)); break;
  case 5: note(preadv(file, both, 2, 0)); break;
  default:
    if (!fork()) note_all(a), _exit(digest % 251);
    wait(&status), note(status);
  }
}

static void step(int depth);

static void direct(word *a, long n, word *b, int depth) {
  (void)a, (void)n, (void)b;
  switch (below(6)) {
  case 0: {
#pragma kpar enter data create(a[0 : n]) copyin(model -> rows)
    step(depth + 1);
  } break;
  case 1: {
#pragma kpar exit data delete (a[0 : n])copyout(b[0 : 1])
  } break;
  case 2: {
#pragma kpar update device(a[0 : n]) host(b[0 : 1])
  } break;
  case 3: {
#pragma kpar update host(a[0 : n], model->rows)
  } break;
  default:
#pragma kpar data copyout(a[0 : n]) copyin(b[0 : 1])
    for (int i = 0; i < 5; i++) step(depth + 1);
  }
}

static void step(int depth) {
  long first = below(ARRAYS), second = (first + 1 + below(ARRAYS - 1)) % ARRAYS, kind = below(20);
  struct span a = part_of(arrays[first]), b = part_of(arrays[second]);
  if (kind < 9) launch(a.at, a.n, b.at, b.n);
  if (kind >= 9 && kind < 15) use_on_host(a, b);
  if (kind == 15 || kind == 16) call_system(a, b);
  if (kind == 17) renew(&arrays[first % HEAP]);
  if (kind > 17 && depth < 3) direct(a.at, a.n, b.at, depth);
}

int main(void) {
  enum { LOCAL = 9000, MAPPED = 20000 };
  word local[LOCAL] = {0};
  state = strtoul(getenv("SEED"), NULL, 10);
  file = fileno(tmpfile());
  for (int i = 0; i < HEAP; i++) renew(&arrays[i]);
  arrays[HEAP] = (struct span){fixed, sizeof fixed / sizeof *fixed};
  arrays[HEAP + 1] = (struct span){given, sizeof given / sizeof *given};
  arrays[HEAP + 2] = (struct span){local, LOCAL};
  arrays[HEAP + 3] = (struct span){
      mmap(NULL, MAPPED * sizeof(word), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
      MAPPED};
  model = calloc(1, sizeof *model);
  model->rows = malloc(ROWS * sizeof *model->rows);
  for (int j = 0; j < ROWS; j++) model->first = model->rows[j] = calloc(WIDTH, sizeof(word));
  for (int i = 0; i < STEPS; i++) {
    step(0);
    if (i % 50 == 0) printf("%d %lu\n", i, digest);
  }
  for (int i = 0; i < ARRAYS; i++) note_all(arrays[i]);
  for (int j = 0; j < ROWS; j++) note_all((struct span){model->rows[j], WIDTH});
  printf("%lu\n", digest);
  return 0;
}
