/* Atomic builtins, statements under the `atomic` directive, and updates of large targets. */
#include "cuda.h"

#include <string.h>

enum { ORDER = 1, VALUE, SECOND_VALUE };

/* One builtin, on the object at `kpar_at`. */
struct builtin {
  const struct node *node;
  const struct type *type;
  const char *name; /* without its prefix */
  bool is_c11;
  const char *fence;
};

/* Calls what it gives `kpar_old`. */
static void put_access(struct cuda *cuda, const struct builtin *builtin, const char *access) {
  put(cuda, "%sauto kpar_old = %s;\n%s", builtin->fence, access, builtin->fence);
}

/* A load, store or exchange. GCC's generic forms take and give their values by address. */
static void put_move(struct cuda *cuda, const struct builtin *builtin) {
  const struct node *node = builtin->node;
  const struct type *type = builtin->type;
  bool by_value = builtin->is_c11 || strstr(builtin->name, "_n");
  bool loads = strstr(builtin->name, "load"), compares = strstr(builtin->name, "compare");
  bool exchanges = !compares && strstr(builtin->name, "exchange");
  const struct node *given = child(node, compares ? SECOND_VALUE : VALUE);
  if (compares) put(cuda, "%V *kpar_expected = (%V *)%o;\n", type, type, child(node, VALUE));
  if (!loads && by_value) put(cuda, "%V kpar_by = %a;\n", type, type, given);
  if (!loads && !by_value) put(cuda, "%V kpar_by = *%o;\n", type, given);
  put_access(cuda, builtin,
             loads       ? "kpar::atomic_load(kpar_at)"
             : compares  ? "kpar::atomic_compare_exchange(kpar_at, kpar_expected, kpar_by)"
             : exchanges ? "kpar::atomic_exchange(kpar_at, kpar_by)"
                         : "(kpar::atomic_store(kpar_at, kpar_by), 0)");
  if (by_value || !(loads || exchanges))
    put(cuda, "kpar_old");
  else
    put(cuda, "(void)(*%o = kpar_old)", child(node, loads ? VALUE : SECOND_VALUE));
}

/* The expected value is given by value. */
static void put_swap(struct cuda *cuda, const struct builtin *builtin) {
  const struct type *type = builtin->type;
  put(cuda, "%V kpar_expected = %a, kpar_by = %a;\n", type, type, child(builtin->node, VALUE), type,
      child(builtin->node, SECOND_VALUE));
  put_access(cuda, builtin, "kpar::atomics::compare_and_swap(kpar_at, kpar_expected, kpar_by)");
  put(cuda, "kpar_old%s", strstr(builtin->name, "bool") ? " == kpar_expected" : "");
}

static void put_arithmetic(struct cuda *cuda, const struct builtin *builtin) {
  static const char *const names[] = {"add", "sub", "and", "xor", "or"}, operators[] = "+-&^|";
  const char *own = value_name(cuda, builtin->type);
  size_t which = 0;
  while (!strstr(builtin->name, names[which])) which++;
  bool by_bytes = is_pointer(builtin->type) && !builtin->is_c11;
  const char *next =
      format("(%s)(%skpar_old %c kpar_by)", own, by_bytes ? "(char *)" : "", operators[which]);
  if (is_pointer(builtin->type)) type_name(cuda, builtin->type->element);
  put(cuda, "auto kpar_by = %e;\n", child(builtin->node, VALUE));
  put_access(
      cuda, builtin,
      is_pointer(builtin->type)
          ? format("kpar::atomic_update(kpar_at, [&](%s kpar_old) { return %s; })", own, next)
          : format("kpar::atomic_%s(kpar_at, kpar_by)", names[which]));
  put(cuda, "%s", strstr(builtin->name, "_fetch") ? next : "kpar_old");
}

void put_atomic_builtin(struct cuda *cuda, const struct node *node) {
  bool is_relaxed = !child(node, ORDER) || has_value(child(node, ORDER), __ATOMIC_RELAXED);
  struct builtin builtin = {
      node, child(node, 0)->type->element, strstr(node->text, "atomic_") + strlen("atomic_"),
      strstr(node->text, "c11") != NULL, is_relaxed ? "" : "kpar::atomic_fence();\n"};
  put(cuda, "({\n%V *kpar_at = (%V *)%o;\n", builtin.type, builtin.type, child(node, 0));
  (strstr(builtin.name, "fetch") ? put_arithmetic
   : strstr(builtin.name, "_if") ? put_swap
                                 : put_move)(cuda, &builtin);
  put(cuda, ";\n})");
}

/* The statement of an update itself says what it does, with a copy in place of the object. */

static void replace_all(struct cuda *cuda, node_list nodes, const char *name) {
  EACH (node, nodes) map_put(&cuda->replaced, *node, name);
}

static void put_effect(struct cuda *cuda, const struct node *node) {
  put(cuda, node->type ? "%e;\n" : "%S", node);
}

/* The device has more native operations than those that it shares with the host. */
static const char *native_on_device(struct cuda *cuda, const struct update *update) {
  const struct type *type = update->object->type;
  if (adds_own_type(update)) return update->subtracts ? "sub" : "add";
  if (is_extreme(update) && is_integer(type) &&
      strcmp(value_name(cuda, bare(update->operands.items[0])->type), value_name(cuda, type)) == 0)
    return operator_name(update->op);
  return is_plain_store(update) ? "exchange" : native_atomic(update);
}

/* `kpar_new` has the old value. */
static void put_capture(struct cuda *cuda, const struct update *update) {
  const struct type *wanted = update->capture->type;
  if (update->node->is_postfix)
    put(cuda, "%e = %s;\n", update->capture,
        converted(cuda, wanted, update->object->type, "kpar_new"));
  else
    put(cuda, "%e = (%a);\n", update->capture, wanted, update->node);
}

void put_atomically(struct cuda *cuda, const struct node *node) {
  const struct update *update = match_atomic(child(node, 0));
  const struct type *type = update->object->type;
  const struct node *operand = update->operands.count ? update->operands.items[0] : NULL;
  const char *native = native_on_device(cuda, update);
  put(cuda, "{\n%V *kpar_object = (%V *)&%e;\n", type, type, update->object);
  if (operand)
    put(cuda, "%V kpar_operand = %e;\n", operand->type,
        operand->is_lvalue ? operand->parent : operand);
  else
    put(cuda, "int kpar_operand = 1;\n");
  replace_all(cuda, update->mentions, "kpar_new");
  replace_all(cuda, update->operands, "kpar_operand");
  if (update->capture) put(cuda, "%V kpar_new = ", type);
  if (native) {
    put(cuda, "kpar::atomic_%s(kpar_object, (%V)kpar_operand);\n", native, type);
  } else {
    put(cuda, "kpar::atomic_update(kpar_object, [&](%V kpar_new) {\n", type);
    put_effect(cuda, update->node);
    put(cuda, "return kpar_new;\n});\n");
  }
  if (update->capture) put_capture(cuda, update);
  put(cuda, "}\n");
}

/* The update runs on a partial result of its own, which is then merged into the shared element. */
void put_merge(struct cuda *cuda, const struct node *node) {
  const struct update *update = match_update(child(node, 0));
  const struct target *target = node->target;
  put(cuda, "{\n%V *kpar_element = &%e;\n", target->element, update->object);
  if (target->replicas > 1)
    put(cuda, "kpar_element = kpar::own_replica<%z>(%s_own, kpar_element);\n", target->replicas,
        target->name);
  put(cuda, "%V kpar_part = %s_start(kpar_element);\n", target->element, target->name);
  replace_all(cuda, update->mentions, "kpar_part");
  put_effect(cuda, update->node);
  put(cuda, "%s_merge(kpar_element, kpar_part);\n}%s", target->name, node->type ? "" : "\n");
}
