/* A program without directives. It prints "plain 3". */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int *volatile number = malloc(sizeof *number);
  if (!number || !argv) return 1;
  *number = argc + 2;
  printf("plain %d\n", *number);
  free(number);
  return 0;
}
