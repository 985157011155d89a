/* A statement under the `atomic` directive, on the host. */
#include "host.h"

void host_atomic(struct host *host, const struct atomic *atomic) {
  bool captures = atomic->capture.end > atomic->capture.begin;
  const char *object = host_expression(host, atomic->object);
  const char *update = captures ? format("kpar_result = (%s)", atomic->update) : atomic->update;
  host_add(host,
           "{ __typeof__(((void)0, %s)) kpar_old, kpar_new, kpar_result, *kpar_object =", object);
  host_add(host, "    (__typeof__(kpar_object))&(%s);", object);
  host_add(host, "  __auto_type kpar_operand = +(%s);",
           atomic->operand.end ? host_expression(host, atomic->operand) : "1");
  if (atomic->native) {
    host_add(host, "  kpar_new = __atomic_fetch_%s(kpar_object, kpar_operand, 0); %s;",
             atomic->native, captures ? update : "");
  } else {
    host_add(host,
             "  __atomic_load(kpar_object, &kpar_old, 0);\n"
             "  do { kpar_new = kpar_old; %s; }\n"
             "  while (__builtin_memcmp(&kpar_old, &kpar_new, sizeof kpar_old) &&\n"
             "         !__atomic_compare_exchange(kpar_object, &kpar_old, &kpar_new, 1, 0, 0));",
             update);
  }
  if (captures) host_add(host, "  %s = kpar_result;", host_expression(host, atomic->capture));
  host_add(host, "}");
}
