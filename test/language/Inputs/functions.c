#include "functions.h"
static const int squares[] = {0, 1, 4, 9};
int gain = 2;
long calls;

static int local(int i) { return squares[i % 4] * gain; }

#pragma kpar function
int weight(int i) { return local(i); }

#pragma kpar function
void deposit(struct grid *grid, int i, const int *amounts) {
  grid->cells[i] += amounts[i % 2] + weight(i);
#pragma kpar atomic
  calls++;
}

#pragma kpar function
long *cell(struct grid grid, int i) { return grid.cells + i; }
