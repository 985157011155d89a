// A GPU gives the C library's own random numbers, and its results for searches in strings.
// RUN: %same %s -Wall -Wextra -Wconversion -Wmissing-prototypes -Werror
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 500 };
static const char texts[][12] = {"", "a", "abracadabra", "cab", "bbbb", "\xe9t\xe9"};
enum { TEXTS = sizeof texts / sizeof *texts };

static long place(const void *found, const char *text) {
  return found ? (const char *)found - text : -1;
}

int main(void) {
  static long numbers[N][4], places[TEXTS * TEXTS][8];
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    unsigned seed = 2654435761U * (unsigned)i;
    unsigned short state[3] = {(unsigned short)seed, (unsigned short)(seed >> 16), 65000};
    rand_r(&seed);
    numbers[i][0] = rand_r(&seed);
    numbers[i][1] = (long)(erand48(state) * 0x1p48);
    numbers[i][2] = nrand48(state);
    numbers[i][3] = jrand48(state);
  }
#pragma kpar parallel_for
  for (int i = 0; i < TEXTS * TEXTS; i++) {
    const char *text = texts[i / TEXTS], *other = texts[i % TEXTS];
    long *row = places[i];
    row[0] = place(strchr(text, *other), text);
    row[1] = place(strrchr(text, *other), text);
    row[2] = place(memchr(text, *other, 4), text);
    row[3] = place(strstr(text, other), text);
    row[4] = place(strpbrk(text, other), text);
    row[5] = (long)strspn(text, other);
    row[6] = (long)strcspn(text, other);
    row[7] = (long)strnlen(text, 3);
  }
  for (int i = 0; i < N; i++)
    printf("%ld %ld %ld %ld\n", numbers[i][0], numbers[i][1], numbers[i][2], numbers[i][3]);
  for (int i = 0; i < TEXTS * TEXTS * 8; i++) printf("%ld\n", places[i / 8][i % 8]);
}
