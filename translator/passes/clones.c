/* A watched kernel calls a watched clone of each function that has a probe, or calls one that has.
 *
 * On the host a clone is a second copy of the function's text. A function with a `static` variable
 * cannot have one, since both must use the same. It has the probes itself, and they do nothing
 * outside a watched launch. */
#include "doubts.h"
#include "language/tokens.h"

#include <string.h>

bool can_copy_text(struct unit *unit, const struct node *code) {
  EACH_IN_TEXT (node, code) {
    struct variable *variable = node->kind == NODE_DECLARE ? node->variable : NULL;
    if ((node->kind == NODE_GOTO && !node->label) ||
        (variable && variable->is_static && !variable->has_file_scope &&
         (!is_table(unit, variable) || is_address_kept(unit, variable, true))))
      return false;
  }
  return !strstr(source_code(&unit->source, code->range), "__label__");
}

static bool can_clone(struct unit *unit, const struct function *function) {
  struct range header = {function->range.begin, offset_of(function->body)};
  return can_copy_text(unit, function->body) && !strchr(source_code(&unit->source, header), '{');
}

/* A kernel in it would lose its own watch if it had the probes in place, and stores its results
 * without one. Threads that it starts itself would have no watcher. */
bool is_closed_to_host(struct unit *unit, const struct function *function) {
  if (has_openmp(unit, function->range, OMP_STARTS_THREADS)) return true;
  EACH_NODE (node, function->has_directives ? function->body : NULL) {
    const struct nest *nest = node->kind == NODE_DIRECTIVE ? node->pragma->nest : NULL;
    if (!nest) continue;
    EACH_TARGET (target, nest)
      if (target->addressable || !is_local(named_variable(target->lvalue))) return true;
    if (!can_clone(unit, function)) return true;
  }
  return false;
}

struct cloner {
  struct unit *unit;
  bool on_host;
  struct map *clones; /* by function: 1 + its number */
  struct map seen;
};

static bool has_probe(const struct cloner *cloner, const struct node *node) {
  for (enum probe_form form = 0; node->type && form < PROBE_FORMS; form++)
    if (probe_on(cloner->on_host ? &cloner->unit->host_probes : &cloner->unit->probes, node, form))
      return true;
  return false;
}

/* The callee may stand in parentheses, or several times in a _Generic. */
static void call_clone(struct unit *unit, const struct node *call, size_t number) {
  const char *name = call->function->name, *text = unit->source.text;
  size_t length = strlen(name);
  size_t end = argument(call, 0) ? offset_of(argument(call, 0)) : call->range.end;
  for (size_t at = offset_of(call); at + length <= end; at++)
    if (line_at(unit, at)->kind == LINE_CODE && is_word_at(text, at, name))
      add_site(unit, SITE_WATCHED_TEXT, (struct range){at, at + length})->text =
          format("((__typeof__(&%s))kpar_clones[%zu])", name, number);
}

/* Only in the clone, where __func__ must still be the function's own name. */
static void add_clone_sites(struct unit *unit, struct function *function) {
  struct range body = function->body->range;
  if (function->is_replaceable) *APPEND(unit->watched_replaceable) = function;
  if (!can_clone(unit, function)) {
    add_site(unit, SITE_WATCHED_CODE, body);
    unit->has_probes_in_place = true;
    return;
  }
  *APPEND(unit->host_clones) = function;
  map_put(&unit->clone_numbers, function, (void *)unit->host_clones.count);
  add_site(unit, SITE_CLONE, (struct range){body.end - 1, body.end})->function = function;
  add_site(unit, SITE_WATCHED_TEXT,
           (struct range){function->offset, function->offset + strlen(function->name)})
      ->text = clone_name(function);
  EACH_IN_TEXT (node, function->body)
    if (node->kind == NODE_STRING && unit->source.text[offset_of(node)] == '_' &&
        !memchr(unit->source.text + offset_of(node), '"', node->range.end - offset_of(node)))
      add_site(unit, SITE_WATCHED_TEXT, node->range)->text = quoted(node->string->bytes);
}

static bool needs_probes(struct cloner *cloner, const struct node *code);

/* A function that is still being searched calls itself, and is taken to need a clone. */
static bool is_watched(struct cloner *cloner, struct function *function) {
  if (!set_add(&cloner->seen, function))
    return function->is_recursive || map_get(cloner->clones, function);
  if (function->is_recursive && cloner->on_host) add_clone_sites(cloner->unit, function);
  if (!needs_probes(cloner, function->body) && !function->is_recursive) return false;
  if (!function->is_recursive && cloner->on_host) add_clone_sites(cloner->unit, function);
  set_add(cloner->clones, function);
  return true;
}

static bool watches_call(struct cloner *cloner, const struct node *call) {
  struct unit *unit = cloner->unit;
  if (cloner->on_host && is_closed_to_host(unit, call->function)) {
    struct probe *effect = NEW(struct probe);
    *effect = (struct probe){.form = PROBE_EFFECT, .node = call};
    add_site(unit, SITE_PROBE, call->range)->probe = effect;
    return true;
  }
  if (!is_watched(cloner, call->function)) return false;
  size_t number = (size_t)map_get(&unit->clone_numbers, call->function);
  if (cloner->on_host && number) call_clone(unit, call, number - 1);
  return true;
}

static bool needs_probes(struct cloner *cloner, const struct node *code) {
  bool needs = false;
  EACH_NODE (node, code) {
    needs |= has_probe(cloner, node);
    if (node->kind == NODE_CALL && call_kind(node) == CALL_VISIBLE && !node->first_word)
      needs |= watches_call(cloner, node);
  }
  return needs;
}

void clone_functions(struct unit *unit) {
  struct cloner host = {unit, true, NEW(struct map), {0}};
  struct cloner device = {unit, false, &unit->device_clones, {0}};
  EACH (kernel, unit->kernels) {
    unsigned flags = (*kernel)->test ? (*kernel)->test->flags : 0;
    unit->has_probes_in_place |= flags & KPAR_WATCHES_ON_HOST && (*kernel)->test->is_in_place;
    if (flags & KPAR_WATCHES_ON_HOST) needs_probes(&host, (*kernel)->nest->body);
    if (flags & KPAR_WATCHES_ON_DEVICE) needs_probes(&device, (*kernel)->nest->body);
  }
}
