// One thread prints a long string into a full pipe, while another's kernel writes beside it.
// RUN: %same %s -pthread
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LENGTH = 400000 };
static char *text;
static int ends[2];

/* Its range is unknown, so it takes all pages of the block. */
static void touch_last(void) {
  int at[] = {LENGTH + 1};
#pragma kpar parallel_for
  for (int i = 0; i < 1; i++) text[at[i]]++;
}

static void *print(void *unused) {
  FILE *stream = fdopen(ends[1], "w");
  printf("%d\n", fprintf(stream, "%g %Lg %*d %s", 1.5, 2.5L, 3, 4, text));
  fclose(stream);
  return unused;
}

int main(void) {
  char buffer[4096];
  pthread_t thread;
  long total = 0;
  text = memset(calloc(LENGTH + 2, 1), 'x', LENGTH);
  touch_last();
  if (pipe(ends) || pthread_create(&thread, NULL, print, NULL)) return 1;
  for (long got; (got = read(ends[0], buffer, sizeof buffer)) > 0; total += got)
    if (total < 20000) touch_last();
  pthread_join(thread, NULL);
  printf("%ld\n", total);

  uid_t *users = (uid_t *)text;
  touch_last();
  printf("%d\n", getresuid(users, users + 1, users + 2));
  touch_last();
  printf("%d\n", prctl(PR_GET_NAME, text));
}
