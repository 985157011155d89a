/* Lends MPI its buffers, which another process or a network card may use until the operation is
 * complete. Each argument has a letter:
 *
 *   s d  a source or a destination, followed by its count and its type
 *   t    a source whose count and type follow the destination
 *   S D  a source or a destination that may reach to the end of its object
 *   k    the same, lent until it is freed         w  a window, followed by its size
 *   q    the request that takes over the loans
 *   c C  a request that may complete; several, counted by the argument before
 *
 * A handle is an int in MPICH and a pointer in Open MPI. Its low 32 bits tell it from others. */
#include "coherence/loans.h"
#include "support/allocate.h"
#include "wrappers/wrappers.h"

#include <stdlib.h>
#include <string.h>

#define PARAMETERS KPAR_PARAMETERS, long g, long h, long i, long j, long k, long l
#define ARGUMENTS KPAR_ARGUMENTS, g, h, i, j, k, l

/* Element n starts n extents on, and its data lie within the true extent from there. */
static struct kpar_extent message_at(long buffer, int count, long type) {
  static struct kpar_wrapped get_extent = {.name = "MPI_Type_get_extent"},
                             get_true_extent = {.name = "MPI_Type_get_true_extent"};
  long lower, extent, true_lower, true_extent;
  if (count <= 0 || kpar_next(&get_extent)(type, &lower, &extent) & 0xffffffff ||
      kpar_next(&get_true_extent)(type, &true_lower, &true_extent) & 0xffffffff)
    return (struct kpar_extent){0};
  long last = (count - 1) * extent;
  return kpar_bytes_at(buffer + true_lower + (last < 0 ? last : 0),
                       (size_t)(labs(last) + true_extent));
}

static void lend_argument(char letter, const long *at, uintptr_t borrower) {
  enum kpar_host_use use = letter == 'd' || letter == 'D' ? KPAR_TO_WRITE : KPAR_TO_READ;
  switch (letter) {
  case 's':
  case 'd': kpar_lend(message_at(at[0], (int)at[1], at[2]), use, borrower); break;
  case 't': kpar_lend(message_at(at[0], (int)at[2], at[3]), use, borrower); break;
  case 'S':
  case 'D': kpar_lend(kpar_rest_of_object((uintptr_t)at[0]), use, borrower); break;
  case 'k': kpar_keep(kpar_rest_of_object((uintptr_t)at[0])); break;
  case 'w': kpar_keep(kpar_bytes_at(at[0], (size_t)at[1])); break;
  default: break;
  }
}

/* As a borrower, it is no variable's address. */
static uintptr_t request_at(long requests, size_t number) {
  static _Atomic size_t bytes;
  if (!bytes) bytes = kpar_find_function("ompi_mpi_comm_world") ? sizeof(void *) : sizeof(int);
  uint32_t handle;
  memcpy(&handle, kpar_pointer((uintptr_t)requests + number * bytes), sizeof handle);
  return (uintptr_t)handle * 4 + 2;
}

static long call(struct kpar_wrapped *wrapped, const long *with) {
  return kpar_next(wrapped)(with[0], with[1], with[2], with[3], with[4], with[5], with[6], with[7],
                            with[8], with[9], with[10], with[11]);
}

/* A complete request becomes null. Its handle may then be given to another thread at once, so
 * during the call its loans go by another name. A persistent request keeps them. */
static long complete(struct kpar_wrapped *wrapped, const long *arguments, long requests,
                     int count) {
  size_t total = count > 0 && requests ? (size_t)count : 0;
  uintptr_t *before = kpar_zeroed(total * sizeof *before);
  for (size_t n = 0; n < total; n++)
    if (kpar_loans_end(request_at(requests, n), (uintptr_t)&before[n]))
      before[n] = request_at(requests, n);
  long result = call(wrapped, arguments);
  for (size_t n = 0; n < total; n++)
    if (before[n])
      kpar_loans_end((uintptr_t)&before[n], before[n] == request_at(requests, n) ? before[n] : 0);
  free(before);
  return result;
}

static long call_lending(struct kpar_wrapped *wrapped, const long *arguments) {
  const char *uses = wrapped->uses, *request = strchr(uses, 'q');
  if (uses[0] == 'c') return complete(wrapped, arguments, arguments[0], 1);
  if (uses[1] == 'C') return complete(wrapped, arguments, arguments[1], (int)arguments[0]);
  for (size_t n = 0; uses[n]; n++) lend_argument(uses[n], &arguments[n], (uintptr_t)arguments);
  long result = call(wrapped, arguments);
  kpar_loans_end((uintptr_t)arguments,
                 request && !(int)result ? request_at(arguments[request - uses], 0) : 0);
  return result;
}

#define WRAP(name, uses)                                                                           \
  KPAR_WRAPPER(, name, uses, PARAMETERS) {                                                         \
    return (kpar_intercepts() ? call_lending : call)(&name##_entry, (const long[]){ARGUMENTS});    \
  }

/* clang-format off */

/* Blocking. */
WRAP(MPI_Send, "s") WRAP(MPI_Ssend, "s") WRAP(MPI_Bsend, "s") WRAP(MPI_Rsend, "s")
WRAP(MPI_Recv, "d") WRAP(MPI_Mrecv, "d") WRAP(MPI_Bcast, "d") WRAP(MPI_Sendrecv_replace, "d")
WRAP(MPI_Sendrecv, "s....d") WRAP(MPI_Reduce, "td") WRAP(MPI_Allreduce, "td") WRAP(MPI_Scan, "td")
WRAP(MPI_Exscan, "td") WRAP(MPI_Reduce_scatter, "SD") WRAP(MPI_Reduce_scatter_block, "SD")
WRAP(MPI_Gather, "S..D") WRAP(MPI_Gatherv, "S..D") WRAP(MPI_Scatter, "S..D")
WRAP(MPI_Allgather, "S..D") WRAP(MPI_Allgatherv, "S..D") WRAP(MPI_Alltoall, "S..D")
WRAP(MPI_Neighbor_allgather, "S..D") WRAP(MPI_Neighbor_allgatherv, "S..D")
WRAP(MPI_Neighbor_alltoall, "S..D") WRAP(MPI_Scatterv, "S...D") WRAP(MPI_Alltoallv, "S...D")
WRAP(MPI_Alltoallw, "S...D") WRAP(MPI_Neighbor_alltoallv, "S...D")
WRAP(MPI_Neighbor_alltoallw, "S...D") WRAP(MPI_File_write, ".s") WRAP(MPI_File_write_all, ".s")
WRAP(MPI_File_write_shared, ".s") WRAP(MPI_File_write_ordered, ".s") WRAP(MPI_File_write_at, "..s")
WRAP(MPI_File_write_at_all, "..s") WRAP(MPI_File_read, ".d") WRAP(MPI_File_read_all, ".d")
WRAP(MPI_File_read_shared, ".d") WRAP(MPI_File_read_ordered, ".d") WRAP(MPI_File_read_at, "..d")
WRAP(MPI_File_read_at_all, "..d")

/* Until their request is complete, or freed. */
WRAP(MPI_Isend, "s.....q") WRAP(MPI_Issend, "s.....q") WRAP(MPI_Ibsend, "s.....q")
WRAP(MPI_Irsend, "s.....q") WRAP(MPI_Send_init, "s.....q") WRAP(MPI_Ssend_init, "s.....q")
WRAP(MPI_Bsend_init, "s.....q") WRAP(MPI_Rsend_init, "s.....q") WRAP(MPI_Irecv, "d.....q")
WRAP(MPI_Recv_init, "d.....q") WRAP(MPI_Imrecv, "d...q") WRAP(MPI_Ibcast, "d....q")
WRAP(MPI_Ireduce, "td.....q") WRAP(MPI_Iallreduce, "td....q") WRAP(MPI_Iscan, "td....q")
WRAP(MPI_Iexscan, "td....q") WRAP(MPI_Ireduce_scatter, "SD....q")
WRAP(MPI_Ireduce_scatter_block, "SD....q") WRAP(MPI_Igather, "S..D....q")
WRAP(MPI_Iscatter, "S..D....q") WRAP(MPI_Iallgatherv, "S..D....q")
WRAP(MPI_Ineighbor_allgatherv, "S..D....q") WRAP(MPI_Igatherv, "S..D.....q")
WRAP(MPI_Iscatterv, "S...D....q") WRAP(MPI_Ialltoallv, "S...D....q")
WRAP(MPI_Ialltoallw, "S...D....q") WRAP(MPI_Ineighbor_alltoallv, "S...D....q")
WRAP(MPI_Ineighbor_alltoallw, "S...D....q") WRAP(MPI_Iallgather, "S..D...q")
WRAP(MPI_Ialltoall, "S..D...q") WRAP(MPI_Ineighbor_allgather, "S..D...q")
WRAP(MPI_Ineighbor_alltoall, "S..D...q") WRAP(MPI_File_iwrite, ".s..q")
WRAP(MPI_File_iwrite_all, ".s..q") WRAP(MPI_File_iwrite_shared, ".s..q")
WRAP(MPI_File_iwrite_at, "..s..q") WRAP(MPI_File_iwrite_at_all, "..s..q")
WRAP(MPI_File_iread, ".d..q") WRAP(MPI_File_iread_all, ".d..q") WRAP(MPI_File_iread_shared, ".d..q")
WRAP(MPI_File_iread_at, "..d..q") WRAP(MPI_File_iread_at_all, "..d..q")

/* Until the memory is freed. */
WRAP(MPI_Win_create, "w") WRAP(MPI_Win_attach, ".w") WRAP(MPI_Buffer_attach, "k") WRAP(MPI_Put, "k")
WRAP(MPI_Get, "k") WRAP(MPI_Accumulate, "k") WRAP(MPI_Rput, "k") WRAP(MPI_Rget, "k")
WRAP(MPI_Raccumulate, "k") WRAP(MPI_Get_accumulate, "k..k") WRAP(MPI_Rget_accumulate, "k..k")
WRAP(MPI_Fetch_and_op, "kk") WRAP(MPI_Compare_and_swap, "kkk") WRAP(MPI_File_write_all_begin, ".k")
WRAP(MPI_File_read_all_begin, ".k") WRAP(MPI_File_write_ordered_begin, ".k")
WRAP(MPI_File_read_ordered_begin, ".k") WRAP(MPI_File_write_at_all_begin, "..k")
WRAP(MPI_File_read_at_all_begin, "..k")

/* Completion. */
WRAP(MPI_Wait, "c") WRAP(MPI_Test, "c") WRAP(MPI_Waitall, ".C") WRAP(MPI_Waitany, ".C")
WRAP(MPI_Waitsome, ".C") WRAP(MPI_Testall, ".C") WRAP(MPI_Testany, ".C") WRAP(MPI_Testsome, ".C")

    /* clang-format on */
