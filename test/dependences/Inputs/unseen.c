/* Functions whose bodies the kernels of state_given_to_other_files_runs_in_order.c cannot see. */
struct cell {
  long row, column;
};

long next(unsigned long *seed) {
  *seed = *seed * 6364136223846793005UL + 1;
  return (long)(*seed >> 40);
}

void locate(long i, struct cell *cell) { *cell = (struct cell){i / 7, i % 7}; }

long distance(const struct cell *cell, long i) { return cell->row + cell->column - i; }

void powers(long i, long *work) { work[0] = i, work[1] = i * i; }

void fill(long *table, int i) { table[i] = i; }
