/* A kernel on one thread, which updates the targets themselves. */
#include "host_threads.h"

void host_in_order(struct host *host, const struct kernel *kernel) {
  const struct nest *nest = kernel->nest;
  open_threads(host, kernel, "0", "1 ? %s_where :");
  host_add(host, "const int kpar_final = 1;");
  each_scalar(host, nest, "%s_type %s = *%s_where;");
  host_plain_iterations(host, nest, "0", "kpar_trips");
  each_scalar(host, nest, "*%s_where = %s;");
  close_threads(host, kernel);
}
