/* A statement under the `atomic` directive, on the host. */
#include "host.h"

/* GCC keeps the old value in a register only if it is an integer, so a number is swapped as its
 * bits. */
static void swap_until_stored(struct host *host, const char *update) {
  host_add(host, "  __typeof__(__builtin_choose_expr(sizeof kpar_new == 8, 0UL,\n"
                 "      __builtin_choose_expr(sizeof kpar_new == 4, 0U, kpar_new)))\n"
                 "    kpar_old, kpar_next, *kpar_word = (__typeof__(kpar_word))kpar_object;\n"
                 "  __atomic_load(kpar_word, &kpar_old, 0);");
  host_add(host,
           "  do { __builtin_memcpy(&kpar_new, &kpar_old, sizeof kpar_new); %s;\n"
           "    __builtin_memcpy(&kpar_next, &kpar_new, sizeof kpar_new); }",
           update);
  host_add(host, "  while (kpar_old != kpar_next &&\n"
                 "    !__atomic_compare_exchange(kpar_word, &kpar_old, &kpar_next, 1, 0, 0));");
}

void host_atomic(struct host *host, const struct atomic *atomic) {
  bool captures = atomic->capture.end > atomic->capture.begin;
  const char *object = host_expression(host, atomic->object);
  const char *update = captures ? format("kpar_result = (%s)", atomic->update) : atomic->update;
  host_add(host, "{ __typeof__(((void)0, %s)) kpar_new, kpar_result, *kpar_object =", object);
  host_add(host, "    (__typeof__(kpar_object))&(%s);", object);
  host_add(host, "  __auto_type kpar_operand = +(%s);",
           atomic->operand.end ? host_expression(host, atomic->operand) : "1");
  if (atomic->native) {
    host_add(host, "  kpar_new = __atomic_fetch_%s(kpar_object, kpar_operand, 0); %s;",
             atomic->native, captures ? update : "");
  } else {
    swap_until_stored(host, update);
  }
  if (captures) host_add(host, "  %s = kpar_result;", host_expression(host, atomic->capture));
  host_add(host, "}");
}
