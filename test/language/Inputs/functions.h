struct grid {
  int n;
  long *cells;
};
extern int gain;
extern long calls;
int weight(int i);
void deposit(struct grid *grid, int i, const int *amounts);
long *cell(struct grid grid, int i);
