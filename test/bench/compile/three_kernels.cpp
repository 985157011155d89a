// What compile_time.py gives Kokkos's compiler.
#include <Kokkos_Core.hpp>

using Array = Kokkos::View<double *>;

void triad(Array out, Array x, Array y) {
  Kokkos::parallel_for(x.size(), KOKKOS_LAMBDA(long i) { out(i) = x(i) + 3 * y(i); });
}

double dot(Array x, Array y) {
  double sum;
  Kokkos::parallel_reduce(
      x.size(), KOKKOS_LAMBDA(long i, double &part) { part += x(i) * y(i); }, sum);
  return sum;
}

void scan(Array out, Array x) {
  Kokkos::parallel_scan(
      x.size(), KOKKOS_LAMBDA(long i, double &part, bool final) {
        part += x(i);
        if (final) out(i) = part;
      });
}
