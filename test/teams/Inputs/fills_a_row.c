struct row {
  double *values;
};

void fill_row(const struct row *row, int at);

#pragma kpar function
void fill_row(const struct row *row, int at) { row->values[at] = 3 * at; }
