/* Gives a kernel that needs watching its probes: on the accesses that are in doubt, and on every
 * store to shared memory and every effect, so that a launch knows how to undo itself, or that it
 * cannot. */
#include "doubts.h"

#include <float.h>
#include <string.h>

/* An access's number is the same in all kernels, which may share the function that has it. */
static unsigned number_of(struct unit *unit, const struct node *subject, bool stores) {
  void **number =
      map_place2(&unit->access_numbers, (void *)subject->range.begin, key_of(subject, stores));
  if (!*number) *number = (void *)unit->access_numbers.count;
  return (unsigned)(size_t)*number - 1;
}

/* Forms. */

/* A probe puts the text on one line, and in a block, which would end a compound literal's life. */
static bool has_statements(const struct node *expression) {
  EACH_NODE (node, expression)
    if (node->kind == NODE_DIRECTIVE || is_loop(node) ||
        (node->kind == NODE_LITERAL && use_of(node)->kind != NODE_LOAD))
      return true;
  return false;
}

/* A bit-field has no address, but its struct has. */
static struct probe probe_bit_field(const struct node *lvalue, size_t bytes) {
  struct probe probe = {.form = PROBE_PLACE, .node = lvalue, .bytes = bytes};
  do {
    probe.offset +=
        probe.node == lvalue ? run_of(lvalue->field).offset : probe.node->field->bit_offset / 8;
    probe.node = child(probe.node, 0);
  } while (probe.node->kind == NODE_MEMBER && !*probe.node->field->name);
  if (probe.node->kind == NODE_ELEMENT && !child(probe.node, 1))
    probe.form = PROBE_POINTER, probe.node = child(probe.node, 0);
  return probe;
}

/* The length and the source of a copy are evaluated a second time. */
static struct probe probe_argument(struct unit *unit, const struct access *access) {
  const struct node *call = access->node;
  const struct string_use use = string_use_of(access);
  struct probe probe = {.form = PROBE_POINTER,
                        .node = subject_of(access),
                        .bytes = access->bytes,
                        .length = use.length,
                        .is_string = use.letter && strchr("sSA", use.letter)};
  if (probe.is_string) probe.bytes = 0;
  if (!probe.bytes && (probe.length ? !is_pure(unit, probe.length) : !probe.is_string))
    probe.node = NULL;
  if (probe.node && probe.is_string && is_write(access))
    probe.form = PROBE_RETURN, probe.pointer = probe.node, probe.node = call;
  if (use.letter == 'w' &&
      !strncmp(call->function->library ? call->function->library->pointers : "", "WR", 2) &&
      is_pure(unit, argument(call, 1)))
    probe.source = argument(call, 1);
  return probe;
}

static void add_value_bytes(bool *is_used, const struct type *type) {
  enum { X87_BYTES = 10 };
  const struct type *part = is_array(type) || is_complex(type) ? type->element : NULL;
  if (part)
    for (size_t at = 0; part->size && at < type->size; at += part->size)
      add_value_bytes(is_used + at, part);
  else if (!is_record(type))
    memset(is_used, true,
           type->kind == TYPE_REAL && !strcmp(type->plain->spelling, "long double") &&
                   LDBL_MANT_DIG == 64
               ? X87_BYTES
               : type->size);
  else
    EACH (field, type->record->fields)
      if (field->is_bit_field)
        memset(is_used + field->bit_offset / 8, true,
               (field->bit_offset % 8 + field->bits + 7) / 8);
      else
        add_value_bytes(is_used + field->bit_offset / 8, field->type);
}

range_list padding_of(const struct type *type) {
  enum { MOST_BYTES = 4096, MOST_STRETCHES = 64 };
  bool is_used[MOST_BYTES] = {0};
  range_list padding = {0};
  if (type->size > MOST_BYTES) return padding;
  add_value_bytes(is_used, type);
  for (size_t at = 0; at < type->size; at++) {
    if (is_used[at]) continue;
    if (!at || is_used[at - 1]) APPEND(padding)->begin = at;
    padding.items[padding.count - 1].end = at + 1;
  }
  return padding.count <= MOST_STRETCHES ? padding : (range_list){0};
}

/* Its node is null if there can be none. */
static struct probe probe_for(struct unit *unit, const struct access *access) {
  const struct node *subject = subject_of(access);
  struct probe probe = {.form = PROBE_PLACE, .node = subject, .bytes = access->bytes};
  if (!subject || subject->first_word || (access->lvalue && !is_addressable(subject)))
    return (struct probe){0};
  if (access->node->kind == NODE_ATOMIC)
    probe.form = PROBE_POINTER;
  else if (!access->lvalue)
    probe = probe_argument(unit, access);
  else if (is_bit_field(subject))
    probe = probe_bit_field(subject, access->bytes);
  else if (is_store(access->node) && !access->is_atomic && !has_statements(access->node))
    probe.form = PROBE_STORE, probe.node = access->node;
  const struct function *function = function_at(unit, offset_of(subject));
  bool is_in_body = function && in_range(function->body->range, offset_of(subject));
  return probe.node && is_in_body && !has_statements(probe.node) ? probe : (struct probe){0};
}

bool can_probe(struct unit *unit, const struct access *access) {
  return probe_for(unit, access).node != NULL;
}

static void add_probe(struct unit *unit, struct probe probe, bool on_host) {
  const struct node *node = probe.node;
  struct probe *kept = NEW(struct probe);
  *kept = probe;
  if (!on_host)
    *map_place2(&unit->probes, (void *)node->range.begin, key_of(node, probe.form)) = kept;
  else if (set_add2(&unit->host_probes, (void *)node->range.begin, key_of(node, probe.form)))
    add_site(unit, SITE_PROBE, node->range)->probe = kept;
}

/* Tasks. */

unsigned finest_grain(const struct type *type) {
  type = innermost_element(type);
  if (is_complex(type)) type = type->element;
  unsigned grain = 3;
  if (!is_record(type)) return type->size % 8 ? (unsigned)__builtin_ctzl(type->size) : grain;
  EACH (field, type->record->fields)
    grain = field->is_bit_field || type->record->is_packed
                ? 0
                : (unsigned)smaller(grain, finest_grain(field->type));
  return grain;
}

/* What it stands for, and all that shares bytes with that. */
static const struct type *whole_type(const struct doubt *doubt) {
  const struct node *lvalue = doubt->subject;
  if (!lvalue->is_lvalue)
    return bare(lvalue)->type->element ? bare(lvalue)->type->element : lvalue->type;
  const struct type *type = lvalue->type;
  for (; lvalue && !follows_pointer(lvalue); lvalue = step_back(lvalue))
    if (lvalue->kind == NODE_HALF ||
        (lvalue->kind == NODE_MEMBER && (lvalue->field->record->is_union || is_bit_field(lvalue))))
      type = child(lvalue, 0)->type;
  return type;
}

/* Accesses to the same bytes must use the same cells, so one that spans elements sets the largest
 * for all. So does any if types may alias; but bytes would fill the table, so a launch decides. */
static unsigned coarsest_grain(const struct doubts *doubts) {
  unsigned grain = 3;
  EACH (each, doubts->all) {
    const struct doubt *doubt = *each;
    const struct type *type = whole_type(doubt);
    if (!((doubt->always | doubt->at_times) & (KPAR_WATCH_LEVELS | KPAR_WATCH_SAVE))) continue;
    if (doubt->location && find_location(doubt->location)->resized && doubt->subject->is_lvalue)
      grain = 0;
    if (!doubt->subject->is_lvalue || !(is_real(type) || is_pointer(type)) ||
        (doubts->kernel->nest->unit->ignores_types && type->size > 1))
      grain = (unsigned)smaller(grain, finest_grain(type));
  }
  return grain;
}

/* At run time, an iteration's own memory is known only on its stack and in its scratch. */
static bool can_tell_own_memory(const struct nest *nest) {
  EACH (target, nest->targets)
    if (target->is_array && target->passed_by_address) return false;
  EACH (function, nest->callees.visible)
    EACH_NODE (node, (*function)->body)
      if ((node->kind == NODE_DECLARE && needs_pool(node->variable->type)) ||
          (node->kind == NODE_DIRECTIVE && find_clause(&node->pragma->syntax, CLAUSE_PRIVATE)))
        return false;
  return true;
}

static void add_saves(struct doubts *doubts) {
  bool can_tell = can_tell_own_memory(doubts->kernel->nest);
  EACH (each, doubts->all) {
    struct doubt *doubt = *each;
    bool saves = doubt->stores && doubt->is_shared;
    if (saves) doubt->always |= KPAR_WATCH_SAVE;
    if (!doubt->is_shared || !doubt->is_own || can_tell) continue;
    doubt->always &= KPAR_WATCH_PRIVATE | KPAR_WATCH_EXTENTS;
    doubt->at_times &= KPAR_WATCH_EXTENTS;
    if (saves) doubts->formulas.test->flags |= KPAR_CANNOT_UNDO;
  }
}

/* A probe cannot see the value that memset stores, or a bit-field gets, even if that is the same in
 * all iterations. */
static bool has_hidden_value(const struct doubt *doubt) {
  return doubt->value && !doubt->is_atomic &&
         (!doubt->subject->is_lvalue || is_bit_field(doubt->subject));
}

/* Atomic sums are, and the stores of the first such value. */
static bool is_alike(const struct doubts *doubts, const struct doubt *doubt) {
  if (doubt->is_atomic) return doubt->kind == KPAR_WRITTEN;
  if (!has_hidden_value(doubt)) return false;
  EACH (first, doubts->all)
    if (has_hidden_value(*first)) return doubt->value == (*first)->value;
  return false;
}

static void list_access(struct doubts *doubts, const struct doubt *doubt, unsigned grain) {
  struct unit *unit = doubts->kernel->nest->unit;
  bool is_marked = (doubt->always | doubt->at_times) & KPAR_WATCH_LEVELS;
  unsigned uses = doubt->stores ? KPAR_WRITTEN | (doubt->kind & KPAR_READ) : KPAR_READ;
  if (doubt->stores && doubt->is_atomic) uses |= KPAR_WATCH_ATOMIC;
  if (is_alike(doubts, doubt)) uses |= KPAR_WATCH_ALIKE;
  if (doubt->order == KPAR_FOLLOWS_FINAL) uses |= KPAR_WATCH_AFTER_FINAL;
  if (doubt->header) uses |= KPAR_WATCH_HEADER;
  if (doubt->is_own)
    uses |= doubt->is_shared ? KPAR_WATCH_MIXED : is_marked ? KPAR_WATCH_SCRATCH : 0;
  uses |= (unsigned)smaller(grain, finest_grain(whole_type(doubt))) << KPAR_WATCH_GRAIN;
  *APPEND(doubts->formulas.test->watched) = (struct kpar_watched_access){
      code_of(unit, doubt->subject), line_at(unit, offset_of(doubt->subject))->number,
      number_of(unit, doubt->subject, doubt->stores), doubt->always | uses, doubt->at_times};
}

/* Probes. */

static bool is_shared_store(const struct analysis *analysis, const struct access *access) {
  return access->kind & ACCESS_WRITE && !is_own(analysis, access);
}

static void probe_access(struct doubts *doubts, const struct analysis *analysis,
                         const struct access *access, bool on_host) {
  struct unit *unit = analysis->unit;
  struct launch_test *test = doubts->formulas.test;
  const struct doubt *doubt = doubt_of(doubts, access);
  bool is_wanted = doubt && (doubt->always || doubt->at_times);
  struct probe probe = is_wanted ? probe_for(unit, access) : (struct probe){0};
  if (!probe.node && is_shared_store(analysis, access) &&
      !(access->is_unseen && access->node->kind == NODE_CALL))
    test->flags |= KPAR_CANNOT_UNDO;
  if (!probe.node) return;
  probe.number = number_of(unit, doubt->subject, doubt->stores);
  add_probe(unit, probe, on_host);
}

static void probe_code(struct doubts *doubts, const struct analysis *analysis, bool on_host) {
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    bool is_call = access->node->kind == NODE_CALL && !access->node->first_word;
    if (access->kind & ACCESS_OUTPUT && is_call)
      add_probe(analysis->unit, (struct probe){.form = PROBE_EFFECT, .node = access->node},
                on_host);
    else if (access->kind & ACCESS_OUTPUT)
      doubts->formulas.test->flags |= KPAR_CANNOT_UNDO;
    else if (access->kind & KPAR_USED)
      probe_access(doubts, analysis, access, on_host);
  }
  EACH (probe, doubts->subscripts)
    if (!on_host || !probe->target) add_probe(analysis->unit, *probe, on_host);
}

static bool rounds_in_lanes(const struct nest *kernel) {
  EACH_NEST (nest, kernel)
    EACH (target, nest->targets)
      if (nest->vectorize && target->floating) return true;
  return false;
}

void add_probes(struct doubts *doubts) {
  struct kernel *kernel = doubts->kernel;
  const struct nest *nest = kernel->nest;
  struct launch_test *test = doubts->formulas.test;
  find_steered(doubts);
  add_saves(doubts);
  unsigned grain = coarsest_grain(doubts);
  EACH (doubt, doubts->all)
    if ((*doubt)->always || (*doubt)->at_times) list_access(doubts, *doubt, grain);
  EACH (probe, doubts->subscripts) {
    const struct node *element = probe->node->parent;
    probe->number = number_of(nest->unit, probe->node, false);
    *APPEND(test->watched) = (struct kpar_watched_access){
        code_of(nest->unit, element), line_at(nest->unit, offset_of(element))->number,
        probe->number, 0, 0};
  }
  if (test->flags & KPAR_WATCHES_ON_HOST) probe_code(doubts, nest->analysis, true);
  if (test->flags & KPAR_WATCHES_ON_DEVICE) probe_code(doubts, kernel->analysis, false);
  /* One walk of such a function stands for calls with other pointers. */
  if (nest->analysis->repeats_frames || kernel->analysis->repeats_frames)
    test->flags |= KPAR_CANNOT_UNDO;
  if (rounds_in_lanes(nest)) test->flags |= KPAR_WATCH_ROUNDS_APART;
  if (calls_unseen(&nest->callees)) test->flags |= KPAR_MAY_KNOW_THREAD;
  test->is_in_place = !can_copy_text(nest->unit, nest->body);
}
