/* Watched code on the host: probes, and the second copies of text that have them. */
#include "host.h"

/* An access's number means something only to a watch of this file's. */
static const char *probe_call(const struct host *host, const char *call) {
  return host->unit->has_probes_in_place ? format("(kpar_watching ? %s : (void)0)", call) : call;
}

/* Padding keeps its bytes, so that equal values look so. */
static const char *probed_store(struct host *host, const struct probe *probe) {
  const struct node *store = probe->node, *operand = child(store, 1);
  const char *value = operand ? host_expression(host, operand->range) : "1";
  const char *place = host_expression(host, child(store, 0)->range);
  const char *at = format("kpar_at%u", probe->number), *next = format("kpar_new%u", probe->number);
  const char *steps =
      store->kind == NODE_ASSIGN
          ? format("__typeof__(*%s) %s = (%s);", at, next, value)
          : format("__auto_type kpar_by = +(%s); __typeof__(*%s) kpar_was = *%s, %s "
                   "= kpar_was; %s %s= kpar_by;",
                   value, at, at, next, next, operation_text(store->op));
  range_list padding = padding_of(store->type);
  EACH (gap, padding)
    steps = format("%s __builtin_memcpy((char *)&%s + %zu, (const char *)%s + %zu, %zu);", steps,
                   next, gap->begin, at, gap->begin, gap->end - gap->begin);
  const char *call =
      format("kpar_watch_access(%u, %s, &%s, sizeof %s)", probe->number, at, next, next);
  return format("__extension__({ __auto_type %s = &(%s); %s %s; *%s = %s; %s; })", at, place, steps,
                probe_call(host, call), at, next, store->is_postfix ? "kpar_was" : next);
}

static const char *length_of(const struct host *host, const struct probe *probe) {
  if (probe->bytes) return format("%zu", probe->bytes);
  return probe->length ? replaced_text(host->unit, probe->length) : "~0UL";
}

static const char *probed_pointer(struct host *host, const struct probe *probe,
                                  const char *pointer) {
  const char *at = format("kpar_at%u", probe->number), *length = length_of(host, probe);
  const char *noted =
      probe->is_string
          ? format("kpar_watch_string(%u, %s, (%s))", probe->number, at, length)
          : format("kpar_watch_access(%u, (const char *)%s + %zu, (%s), (%s))", probe->number, at,
                   probe->offset, probe->source ? replaced_text(host->unit, probe->source) : "0",
                   length);
  /* Many loads matter only to a launch whose pointers overlap. */
  if (host->in_stretch)
    noted = format("(kpar_busy >> %u & 1 ? %s : (void)0)", probe->number % 64, noted);
  return format("__extension__({ __auto_type %s = %s; %s; %s; })", at, pointer,
                probe_call(host, noted), at);
}

static const char *probed_return(struct host *host, const struct probe *probe) {
  const struct range call = probe->node->range, pointer = probe->pointer->range;
  const char *at = format("kpar_at%u", probe->number), *most = format("kpar_most%u", probe->number);
  const char *noted = format("kpar_watch_string(%u, %s, %s)", probe->number, at, most);
  return format("__extension__({ char *%s = (%s); const unsigned long %s = (%s); __auto_type "
                "kpar_result = %s%s%s; %s; "
                "kpar_result; })",
                at, host_expression(host, pointer), most, length_of(host, probe),
                host_expression(host, (struct range){call.begin, pointer.begin}), at,
                host_expression(host, (struct range){pointer.end, call.end}),
                probe_call(host, noted));
}

static const char *probed_subscript(const struct probe *probe, const char *subscript) {
  const char *noted =
      format("kpar_watch_subscript(kpar_watch, %u, %u, %s, %zu)", probe->number, probe->extent,
             probe->own ? "kpar_k" : format("(%s)", subscript), probe->bytes);
  if (!probe->own) return noted;
  return format("__extension__({ const long kpar_k = (%s), kpar_first = (%s); kpar_k >= kpar_first "
                "&& kpar_k - "
                "kpar_first < (long)(%s) ? kpar_k : (%s, kpar_first); })",
                subscript, probe->own->first_text, probe->own->count_text, noted);
}

const char *host_probe(struct host *host, const struct probe *probe) {
  if (probe->form == PROBE_RETURN) return probed_return(host, probe);
  if (probe->form == PROBE_STORE) return probed_store(host, probe);
  const char *text = host_expression(host, probe->node->range);
  switch (probe->form) {
  case PROBE_EFFECT: return format("(%s, %s)", probe_call(host, "kpar_watch_effect()"), text);
  case PROBE_SUBSCRIPT: return probed_subscript(probe, text);
  default:
    /* The text of the struct in `p->m` is that of its pointer. */
    if (probe->form == PROBE_POINTER || probe->node->is_implicit)
      return probed_pointer(host, probe, format("(%s)", text));
    return format("(*%s)", probed_pointer(host, probe, format("&(%s)", text)));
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

/* The labels of a second copy must not be the function's. */
void host_open_watched(struct host *host, const char *first) {
  const struct kernel *kernel = host->kernel;
  host->watching = host->in_stretch = true;
  host->repeating = !kernel->test->is_in_place;
  host_add(host, "{");
  EACH_IN_TEXT (node, host->repeating ? kernel->nest->body : NULL)
    if (node->kind == NODE_LABEL) host_add(host, "__label__ %s;", node->label->name);
  if (host->unit->has_probes_in_place)
    host_add(host, "const int kpar_watched = kpar_watching; kpar_watching = kpar_watch != 0;");
  host_add(host,
           "struct kpar_stretch *const kpar_stretch = kpar_watch_enter(kpar_watch, %s, "
           "kpar_thread_number(), __builtin_dwarf_cfa(), %s, "
           "%u);",
           first, kernel->buffers ? "kpar_buffers" : "0", kernel->buffers);
  host_add(host, "const unsigned long kpar_busy = kpar_stretch->busy;");
}

void host_close_watched(struct host *host) {
  if (host->unit->has_probes_in_place) host_add(host, "kpar_watching = kpar_watched;");
  host_add(host, "kpar_watch_leave(kpar_watch); }");
  host->watching = host->in_stretch = host->repeating = false;
}

void host_watch_private(struct host *host, const struct private_variable *own) {
  if (!host->kernel->test || !own->is_declared) return;
  size_t extent = (size_t)map_get(&host->kernel->test->privates, own);
  if (extent)
    host_add(host, "kpar_watch_private(kpar_watch, %zu, %s%s);", extent - 1,
             own->count || own->pooled ? "" : "&", own->variable->name);
}
