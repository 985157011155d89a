// Large messages go straight from and into an array, and stay pending while a kernel updates the
// rest of it.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { HALO = 40001, N = 6 * HALO };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long *u = malloc(N * sizeof *u), *sums = malloc(HALO * sizeof *sums);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) u[i] = i * (rank + 3L) % 1009;
  for (int t = 0; t < 10; t++) {
    MPI_Request requests[2];
    MPI_Irecv(u, HALO, MPI_LONG, (rank + size - 1) % size, t, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(u + N - HALO, HALO, MPI_LONG, (rank + 1) % size, t, MPI_COMM_WORLD, &requests[1]);
#pragma kpar parallel_for
    for (int i = HALO; i < N - HALO; i++) u[i] = (u[i] * 3 + t) % 1000003;
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
#pragma kpar parallel_for
    for (int i = 0; i < HALO; i++) u[N - HALO + i] = (u[i] + u[2 * HALO + i]) % 1000003;
  }
  MPI_Allreduce(u + N - HALO, sums, HALO, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  long total = 0;
#pragma kpar parallel_reduce(+ : total)
  for (int i = 0; i < HALO; i++) total += sums[i] * (i % 7 + 1);
  if (!rank) printf("total %ld\n", total);
  MPI_Finalize();
}
