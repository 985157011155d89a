/* Watched code on the device: probes, and the iterations that they note. `kpar_w` is the watcher of
 * the innermost iteration; see kpar/device/watch.cuh. */
#include "cuda.h"

#include <kpar/watch.h>

/* The store is made on a copy, so that the watch sees the new value first. Padding keeps its bytes.
 */
static void put_store(struct cuda *cuda, const struct probe *probe, const struct node *node) {
  const struct node *lvalue = child(node, 0), *operand = child(node, 1);
  const char *at = format("kpar_at%u", probe->number), *next = format("kpar_new%u", probe->number);
  const char *by = format("kpar_by%u", probe->number), *end = open_steps(cuda, node->type);
  if (operand) put(cuda, "%V %s = %e;\n", operand->type, by, operand);
  put(cuda, "auto *%s = &%e;\n%V %s%s;\n", at, lvalue, lvalue->type, next,
      node->kind == NODE_UPDATE ? format(" = *%s", at) : "");
  map_put(&cuda->replaced, lvalue, next);
  if (operand) map_put(&cuda->replaced, operand, by);
  put(cuda, "%V kpar_result = (%e);\n", node->type, node);
  map_put(&cuda->replaced, lvalue, NULL);
  if (operand) map_put(&cuda->replaced, operand, NULL);
  range_list padding = padding_of(node->type);
  EACH (gap, padding)
    put(cuda, "::memcpy((char *)&%s + %z, (const char *)%s + %z, %z);\n", next, gap->begin, at,
        gap->begin, gap->end - gap->begin);
  put(cuda, "*kpar::watched(kpar_w, %z, %s, 0, &%s, sizeof %s) = %s;\nkpar_result;\n%s",
      (size_t)probe->number, at, next, next, next, end);
}

static void put_pointer(struct cuda *cuda, const struct probe *probe, const struct node *node) {
  const struct node *call = node->parent;
  const char *length = probe->bytes    ? format("%zu", probe->bytes)
                       : probe->length ? expression_text(cuda, argument(call, 2))
                                       : "~0UL";
  put(cuda, "kpar::watched%s(kpar_w, %z, %s%o, %z, %s, %s)", probe->is_string ? "_string" : "",
      (size_t)probe->number,
      node->is_lvalue              ? "&"
      : is_array(bare(node)->type) ? "+"
                                   : "",
      node, probe->offset, probe->source ? expression_text(cuda, argument(call, 1)) : "nullptr",
      length);
}

/* The first subscript of an inner loop's section, and its bytes. */
static const char *section_of_inner(struct cuda *cuda, const struct probe *probe,
                                    const struct node *subscript) {
  const struct target *target = probe->target;
  if (target)
    return format("%s / %zuL, %zu", target->device_first ? target->device_first->name : "0",
                  probe->bytes / target->element->size, target->elements * target->element->size);
  const struct variable *variable = root_of(subscript->parent);
  const struct section *section = map_get(&cuda->code->sections, variable);
  EACH_NODE (node, cuda->code->body)
    if (node->kind == NODE_DECLARE && node->variable == variable && section && child(node, 1))
      return format("%s, %s", section->first ? expression_text(cuda, section->first) : "0",
                    expression_text(cuda, child(node, 1)));
  return "0, ~0UL";
}

static void put_probe(struct cuda *cuda, const struct probe *probe, const struct node *node) {
  if (probe->form != PROBE_EFFECT && probe->form != PROBE_SUBSCRIPT)
    cuda->probed_sizes |= probe->source || !probe->bytes ? SIZE_MAX : probe->bytes;
  switch (probe->form) {
  case PROBE_EFFECT: put(cuda, "(kpar_note_effect(kpar_w.watch), %e)", node); break;
  case PROBE_SUBSCRIPT:
    if (probe->own || probe->target)
      put(cuda, "kpar::within(kpar_w, %z, %z, %e, %z, %s)", (size_t)probe->number,
          (size_t)probe->extent, node, probe->bytes, section_of_inner(cuda, probe, node));
    else
      put(cuda, "kpar_note_subscript(&kpar_w, %z, %z, %e, %z)", (size_t)probe->number,
          (size_t)probe->extent, node, probe->bytes);
    break;
  case PROBE_STORE: put_store(cuda, probe, node); break;
  case PROBE_POINTER: put_pointer(cuda, probe, node); break;
  default:
    put(cuda, "(*");
    put_pointer(cuda, probe, node);
    put(cuda, ")");
  }
}

/* An implicit conversion may have its operand's key, and so only the outer one counts. */
bool put_if_probed(struct cuda *cuda, const struct node *node) {
  for (enum probe_form form = 0; cuda->watching && form < PROBE_FORMS; form++) {
    const struct probe *probe = probe_on(&cuda->unit->probes, node, form);
    if (!probe || map_get(&cuda->open_probes, probe)) continue;
    set_add(&cuda->open_probes, probe);
    put_probe(cuda, probe, node);
    map_put(&cuda->open_probes, probe, NULL);
    return true;
  }
  return false;
}

static const char *order_in(const struct nest *nest) {
  return nest->loops.count == 1 ? "kpar_at.k[0] + kpar_at.ahead[0]" : "kpar_at.order";
}

/* All the points of one iteration have its number. */
static const char *order_in_kernel(const struct kernel *kernel) {
  if (!kernel->schedule) return order_in(kernel->nest);
  const char *order = "kpar_at.k[0]";
  for (size_t axis = 1; axis < kernel->nest->loops.count; axis++)
    order = format("(%s) * kpar_g.counts[%zu] + kpar_at.k[%zu]", order,
                   place_of(kernel->schedule, axis), axis);
  return order;
}

void cuda_watch_iteration(struct cuda *cuda, const struct nest *nest) {
  bool has_privates = cuda->kernel->test->privates.count;
  if (nest->outer) {
    put(cuda, "auto kpar_w = kpar_w%z.inner(%s);\n", (size_t)nest->outer->id, order_in(nest));
  } else {
    if (has_privates) put(cuda, "kpar_private kpar_privates[KPAR_WATCHED_PRIVATES] = {};\n");
    put(cuda, "auto kpar_w = kpar::watcher::of(kpar_g, %s, %s);\n", order_in_kernel(cuda->kernel),
        has_privates ? "kpar_privates" : "nullptr");
  }
  if (nest->inner.count) put(cuda, "auto &kpar_w%z = kpar_w;\n", (size_t)nest->id);
  if (!nest->outer && !is_team(nest)) put(cuda, "if (kpar_w.skips()) return;\n");
}

/* A scan waits if it must. */
void cuda_watch_loop(struct cuda *cuda, const struct nest *nest, bool has_run) {
  if (has_run) put(cuda, "kpar_w.ran(%s);\n", total_trips(nest));
  if (is_scan(nest) || (has_run && !nest->nowait)) put(cuda, "kpar_w.wait();\n");
}

/* The threads of a team would each know only of their own stores. */
void cuda_watch_private(struct cuda *cuda, struct variable *variable) {
  size_t extent = 0;
  if (!cuda->kernel || cuda->nest->inner.count) return;
  EACH (own, cuda->nest->privates)
    if (own->variable->offset == variable->offset)
      extent = (size_t)map_get(&cuda->kernel->test->privates, own);
  if (!extent || variable->is_hidden) return;
  bool is_pointer = map_get(&cuda->code->sections, variable) || has_open_size(variable->type);
  put(cuda, "kpar_start_private(kpar_w.watch, kpar_privates, %z, (unsigned long)%s%s);\n",
      extent - 1, is_pointer ? "" : "&", variable_text(cuda, variable, variable->type));
}

const char *cuda_watch_header(const struct cuda *cuda) {
  unsigned uses = 0;
  bool has_one_size = true;
  EACH (kernel, cuda->unit->kernels) {
    if (!watched_symbol(*kernel)) continue;
    uses |= KPAR_READ;
    EACH (access, (*kernel)->test->watched) {
      uses |= access->always | access->at_times;
      has_one_size &= !access->always || cuda->probed_sizes == 1U << kpar_grain_in(access->always);
    }
  }
  if (!uses) return "";
  return format("#define KPAR_WATCH_USES %uU\n#define KPAR_WATCH_ONE_SIZE %d\n"
                "#include <kpar/device/watch.cuh>\n"
                "extern \"C\" __global__ void %s(const kpar_watch *watch) { kpar::undo(watch); }\n",
                uses, has_one_size, undo_symbol(cuda->unit));
}
