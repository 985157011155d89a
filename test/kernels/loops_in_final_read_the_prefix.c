// RUN: %same %s
#include <stdio.h>

enum { N = 300, WIDTH = 9 };
static int flat[N][WIDTH], teamed[N][WIDTH];

static void set(int (**rows)[WIDTH], int i, int j, int value) { (*rows)[i][j] = value; }

int main(void) {
  int sum = 0, (*rows)[WIDTH] = flat;
#pragma kpar parallel_scan(+ : sum)
  for (int i = 0; i < N; i++) {
#pragma kpar final
#pragma kpar parallel_for
    for (int j = 0; j < WIDTH; j++) set(&rows, i, j, sum + j);
    sum += i + 1;
  }
#pragma kpar team
  {
    int running = 0;
#pragma kpar parallel_scan(+ : running)
    for (int i = 0; i < N; i++) {
      running += i % 7;
#pragma kpar final
      {
        int all = 0;
#pragma kpar parallel_reduce(+ : all)
        for (int j = 0; j < WIDTH; j++) all += teamed[i][j] = running * j;
        teamed[i][0] = all;
      }
    }
  }
  for (int i = 0; i < N; i += 13) printf("%d %d %d\n", flat[i][3], teamed[i][0], teamed[i][5]);
  return 0;
}
