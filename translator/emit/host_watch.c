/* Watched code on the host: probes, and the second copies of text that have them. */
#include "host.h"

static const char *probed_store(struct host *host, const struct probe *probe) {
  const struct node *store = probe->node, *operand = child(store, 1);
  const char *value = operand ? host_expression(host, operand->range) : "1";
  const char *place = host_expression(host, child(store, 0)->range);
  const char *at = format("kpar_at%u", probe->number), *next = format("kpar_new%u", probe->number);
  const char *steps = store->kind == NODE_ASSIGN
                          ? format("__typeof__(*%s) %s = (%s);", at, next, value)
                          : format("__auto_type kpar_by = +(%s); __typeof__(*%s) kpar_was = *%s, %s "
                                   "= kpar_was; %s %s= kpar_by;",
                                   value, at, at, next, next, operation_text(store->op));
  return format("__extension__({ __auto_type %s = &(%s); %s kpar_watch_access(%u, %s, &%s, sizeof "
                "%s); *%s = %s; %s; })",
                at, place, steps, probe->number, at, next, next, at, next,
                store->is_postfix ? "kpar_was" : next);
}

static const char *probed_pointer(struct host *host, const struct probe *probe, const char *pointer) {
  const struct node *call = probe->node->parent;
  return format("__extension__({ __auto_type kpar_at%u = %s; kpar_watch_access(%u, (const char "
                "*)kpar_at%u + %zu, %s, %s); kpar_at%u; })",
                probe->number, pointer, probe->number, probe->number, probe->offset,
                probe->copies ? replaced_text(host->unit, argument(call, 1)) : "0",
                probe->bytes ? format("%zu", probe->bytes)
                             : replaced_text(host->unit, argument(call, 2)),
                probe->number);
}

const char *host_probe(struct host *host, const struct probe *probe) {
  if (probe->form == PROBE_STORE) return probed_store(host, probe);
  const char *text = host_expression(host, probe->node->range);
  switch (probe->form) {
  case PROBE_EFFECT: return format("(kpar_watch_effect(), %s)", text);
  case PROBE_SUBSCRIPT:
    return format("kpar_watch_subscript(kpar_launch.watch, %u, %u, (%s), %zu)", probe->number,
                  probe->extent, text, probe->bytes);
  case PROBE_POINTER: return probed_pointer(host, probe, format("(%s)", text));
  default: return format("(*%s)", probed_pointer(host, probe, format("&(%s)", text)));
  }
}

void host_watched_code(struct host *host, const struct site *site) {
  bool watching = host->watching;
  host->watching = true;
  host_copy(host, site->range);
  host->watching = watching;
}

/* Declared static first, it is so whatever its text says. */
void host_clone(struct host *host, const struct site *site) {
  const struct function *function = site->function;
  host_copy(host, site->range);
  host_add(host, "static __typeof__(%s) %s;", function->name, clone_name(function));
  host->watching = host->repeating = true;
  host_copy(host, function->range);
  host->watching = host->repeating = false;
}

/* Calls go through a table, since a clone may be declared only after its function is. */
void host_clone_table(struct host *host, bool is_defined) {
  struct text clones = {0};
  EACH (function, host->unit->host_clones)
    text_add(&clones, "(void (*)(void))%s, ", clone_name(*function));
  if (clones.length)
    host_add(host, "static void (*const volatile kpar_clones[%zu])(void)%s;",
             host->unit->host_clones.count, is_defined ? format(" = {%s}", clones.data) : "");
}

/* A label of the copy must not be the function's. */
void host_local_labels(struct host *host, const struct node *body) {
  EACH_IN_TEXT (node, body)
    if (node->kind == NODE_LABEL) host_add(host, "__label__ %s;", node->label->name);
}

void host_watch_private(struct host *host, const struct private_variable *own) {
  size_t extent = (size_t)map_get(&host->kernel->test->privates, (void *)own->variable->offset);
  if (extent)
    host_add(host, "kpar_watch_private(kpar_launch.watch, %zu, %s%s);", extent - 1,
             own->count || own->pooled ? "" : "&", own->variable->name);
}

void host_watch_target(struct host *host, const struct target *target) {
  size_t number = (size_t)map_get(&host->kernel->test->targets, target);
  if (number)
    host_add(host, "if (%s) kpar_watch_access(%zu, &(%s), &%s, sizeof %s);",
             target->host.exists ? target->host.exists : "1", number - 1, target->host.lvalue,
             target->name, target->name);
}
