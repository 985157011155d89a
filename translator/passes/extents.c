/* The memory that a directive or a loop's header names, where only a launch can tell that the body
 * misuses it: reaches it under another name, leaves its section, or reads it before it has a value.
 */
#include "analysis/liveness.h"
#include "doubts.h"
#include "host_terms.h"

#include <string.h>

static unsigned add_extent(struct doubts *doubts, struct kpar_tested_extent extent,
                           const char *start, const char *bytes) {
  struct launch_test *test = doubts->formulas.test;
  extent.value = (unsigned)test->values.count;
  *APPEND(test->values) = start;
  *APPEND(test->values) = format("(%s)", bytes);
  *APPEND(test->extents) = extent;
  return (unsigned)test->extents.count - 1;
}

static unsigned next_extent(const struct doubts *doubts) {
  return (unsigned)doubts->formulas.test->extents.count;
}

/* Other names. */

/* Leaves each access that may reach the object to the launch. Returns whether there is any. */
static bool may_reach(struct doubts *doubts, const struct access *object, unsigned kind) {
  struct analysis *analysis = doubts->kernel->nest->analysis;
  bool is_reached = false;
  EACH (access, analysis->accesses) {
    struct doubt *doubt = (*access)->kind & kind ? doubt_of(doubts, *access) : NULL;
    if (!doubt || !doubt->is_shared || is_own(analysis, *access) ||
        !may_alias(analysis->unit, object, *access))
      continue;
    if (doubt->is_lattice)
      leave_to_test(doubt, KPAR_WATCH_EXTENTS, doubt->is_sure);
    else
      doubt->always |= KPAR_WATCH_EXTENTS;
    is_reached = true;
  }
  return is_reached;
}

static bool may_be_reached(struct doubts *doubts, const struct node *named, bool is_section,
                           unsigned kind) {
  bool is_behind = is_section && is_pointer(named->type);
  struct access whole = {
      .lvalue = is_behind ? NULL : named,
      .address = value_before(doubts->kernel->nest->analysis, is_behind ? named->parent : named),
      .type = innermost_element(is_behind ? named->type->element : named->type)};
  return may_reach(doubts, &whole, kind);
}

/* The launch computes the address, which must not trap where the header would have skipped it. */
static bool has_safe_address(const struct access *read) {
  if (!is_conditional(read) && !is_in_loop(read)) return true;
  const struct atom *base = read->address.term->count == 1 ? base_of(read->address.term) : NULL;
  return base && (base->kind == ATOM_ADDRESS ||
                  (base->kind == ATOM_LOAD && base->address.term->count == 1 &&
                   variable_at(base->address)));
}

/* What the functions in a part of the header read, as in `i < size_of(list)`. */
static void add_called_bounds(struct doubts *doubts, const struct node *part) {
  const struct nest *nest = doubts->kernel->nest;
  if (!part || !find_kind(part, NODE_CALL)) return;
  const struct analysis *header = analyse_code(nest->unit, part);
  EACH (each, header->accesses) {
    const struct access *read = *each;
    bool counts = read->kind == ACCESS_READ && read->lvalue && is_in_call(read) &&
                  !is_own(header, read) && has_safe_address(read) && !is_bit_field(read->lvalue);
    const char *start = counts ? host_term(nest, read->address.term) : NULL;
    if (start && may_reach(doubts, read, ACCESS_WRITE))
      add_extent(
          doubts,
          (struct kpar_tested_extent){code_of(nest->unit, read->lvalue), KPAR_EXTENT_BOUND, 0, 0},
          start, format("%zu", read->bytes));
  }
}

/* Those that lie behind a pointer or a subscript get their addresses as the host reads them. */
static void add_bounds(struct doubts *doubts, const struct node *part) {
  struct unit *unit = doubts->kernel->nest->unit;
  struct launch_test *test = doubts->formulas.test;
  add_called_bounds(doubts, part);
  EACH_NODE (node, part) {
    const struct node *lvalue = node->kind == NODE_LOAD ? child(node, 0) : NULL;
    if (!lvalue || is_bit_field(lvalue) || !is_scalar(lvalue->type) || !is_addressable(lvalue) ||
        !may_be_reached(doubts, lvalue, false, ACCESS_WRITE))
      continue;
    bool is_named = !is_memory_load(node);
    *map_place2(&test->bounds, (void *)lvalue->range.begin, (void *)lvalue->range.end) =
        (void *)(test->values.count + 1);
    add_extent(doubts, (struct kpar_tested_extent){code_of(unit, lvalue), KPAR_EXTENT_BOUND, 0, 0},
               is_named ? format("&%s", code_of(unit, lvalue)) : NULL,
               format("%zu", lvalue->type->size));
  }
}

static const char *section_start(const struct private_variable *own) {
  return format("((%s) * sizeof %s[0])", own->first_text, own->variable->name);
}

static const char *private_bytes(const struct private_variable *own) {
  return own->count ? format("(%s) * sizeof %s[0]", own->count_text, own->variable->name)
                    : format("sizeof %s", own->variable->name);
}

static void add_original(struct doubts *doubts, const struct private_variable *own) {
  const char *name = own->variable->name;
  if (may_be_reached(doubts, own->named, own->count, KPAR_USED))
    add_extent(doubts, (struct kpar_tested_extent){name, KPAR_EXTENT_PRIVATE, 0, 0},
               own->count ? format("((char *)%s + %s)", name, section_start(own))
                          : format("&%s", name),
               private_bytes(own));
}

/* A launch that is undone gives them their values back, so it needs all. */
void add_target_extents(struct doubts *doubts) {
  EACH (target, doubts->kernel->nest->targets) {
    const char *name = target->name;
    add_extent(doubts, (struct kpar_tested_extent){target->text, KPAR_EXTENT_TARGET, 0, 0},
               format("%s_where", name), format("%s_count * sizeof(%s_type)", name, name));
  }
}

/* The host works on a copy of a plain variable. */
static void add_target(struct doubts *doubts, const struct target *target) {
  if (may_be_reached(doubts, target->lvalue, target->count, KPAR_USED) && !target->addressable)
    add_extent(doubts, (struct kpar_tested_extent){target->text, KPAR_EXTENT_TARGET, 0, 0},
               format("&%s", target->host.lvalue), format("sizeof(%s_type)", target->name));
}

/* Sections. */

struct section_bounds {
  const struct node *first, *count;
};

/* As in `for (k = 0; k < n; k++) work[k] = 0` under `work[0:n]`. */
static bool counts_through(const struct node *subscript, struct section_bounds section) {
  struct loop loop;
  for (const struct node *node = subscript; node; node = node->parent)
    if (node->kind == NODE_FOR && read_loop(node, &loop, NULL) &&
        loop.index == named_variable(subscript))
      return (!section.first || has_value(section.first, 0)) && is_integer_constant(loop.first) &&
             loop.first->integer >= 0 && loop.relation == BELOW &&
             same_expression(loop.bound, section.count);
  return false;
}

static bool stays_within(const struct nest *nest, const struct node *subscript,
                         struct section_bounds section) {
  struct interval values = interval_at(nest->analysis, subscript);
  struct interval first = value_before(nest->analysis, section.first).bounds;
  wide end = first.low + value_before(nest->analysis, section.count).bounds.low;
  return holds((struct interval){first.high, end - 1}, values) ||
         counts_through(subscript, section);
}

/* Gives a probe to each subscript of the mentions that may leave the section. The caller then adds
 * its extent. Returns whether there was any. */
static bool doubt_subscripts(struct doubts *doubts, const struct nest *nest, node_list mentions,
                             struct section_bounds section, struct probe probe) {
  probe.form = PROBE_SUBSCRIPT;
  probe.extent = next_extent(doubts);
  size_t before = doubts->subscripts.count;
  EACH (mention, mentions) {
    const struct node *element = user_of(*mention);
    if ((*mention)->first_word || !in_range(nest->body->range, offset_of(*mention)) ||
        !can_run(*mention) || element->kind != NODE_ELEMENT || step_back(element) != *mention ||
        !child(element, 1) || !element->type->size || takes_address(use_of(element)) ||
        stays_within(nest, child(element, 1), section))
      continue;
    probe.node = child(element, 1);
    probe.bytes = element->type->size;
    *APPEND(doubts->subscripts) = probe;
  }
  return doubts->subscripts.count > before;
}

static void add_target_section(struct doubts *doubts, const struct target *target) {
  const char *name = target->name;
  if (target->count &&
      doubt_subscripts(doubts, doubts->kernel->nest, target->mentions,
                       (struct section_bounds){target->first, target->count}, (struct probe){0}))
    add_extent(doubts, (struct kpar_tested_extent){target->text, KPAR_EXTENT_SECTION, 0, 0},
               format("(%s_first * sizeof *%s_rows)", name, name),
               format("%s_count * sizeof(%s_type)", name, name));
}

static unsigned add_copy(struct doubts *doubts, const struct private_variable *own) {
  const struct type *type = own->count ? own->variable->type->element : own->variable->type;
  return add_extent(
      doubts,
      (struct kpar_tested_extent){
          own->count ? item_text(doubts->kernel->nest->pragma, own->item) : own->variable->name,
          own->count ? KPAR_EXTENT_SECTION : KPAR_EXTENT_OWN, 0, finest_grain(type)},
      own->count ? section_start(own) : "0", private_bytes(own));
}

/* An inner directive may name the variable again, with another section. */
static bool is_named_again(const struct nest *kernel, const struct variable *variable) {
  EACH (mention, variable->mentions)
    if ((*mention)->first_word && in_range(kernel->body->range, offset_of(*mention))) return true;
  return false;
}

static void add_private_section(struct doubts *doubts, const struct private_variable *own) {
  const struct nest *nest = doubts->kernel->nest;
  if (own->count && !is_named_again(nest, own->variable) &&
      doubt_subscripts(doubts, nest, own->variable->mentions,
                       (struct section_bounds){own->first, own->count}, (struct probe){0}))
    add_copy(doubts, own);
}

/* Whether an expression of the directive has the same value anywhere in the body. */
static bool can_repeat(const struct nest *nest, const struct node *expression) {
  EACH_NODE (node, expression) {
    if (node->kind == NODE_CALL || is_store(node)) return false;
    if (node->kind != NODE_VARIABLE) continue;
    EACH_NODE (part, nest->body)
      if ((part->kind == NODE_DECLARE && !strcmp(part->variable->name, node->variable->name)) ||
          (is_store(part) && root_of(child(part, 0)) == node->variable))
        return false;
  }
  return true;
}

/* The probes of an inner loop's sections work out the bounds themselves, so their extents are
 * empty.
 */
static void add_inner_sections(struct doubts *doubts, const struct nest *nest) {
  EACH (own, nest->privates)
    if (own->count && own->is_declared && !is_named_again(nest, own->variable) &&
        can_repeat(nest, own->first) && can_repeat(nest, own->count) &&
        doubt_subscripts(doubts, nest, own->variable->mentions,
                         (struct section_bounds){own->first, own->count},
                         (struct probe){.own = own}))
      add_extent(doubts,
                 (struct kpar_tested_extent){item_text(nest->pragma, own->item),
                                             KPAR_EXTENT_SECTION, 0, 0},
                 "0", "0");
  EACH_TARGET (target, nest)
    if (target->count && target->total && !nest->inner.count &&
        has_device_code(nest->unit, doubts->kernel) &&
        doubt_subscripts(doubts, nest, target->mentions,
                         (struct section_bounds){target->first, target->count},
                         (struct probe){.target = target}))
      add_extent(doubts, (struct kpar_tested_extent){target->text, KPAR_EXTENT_SECTION, 0, 0}, "0",
                 "0");
}

/* Reads before the first store. */

/* False if there is no read to doubt, or a store that a watch would not see. A whole struct may be
 * copied with parts unset. */
static bool doubt_reads(struct doubts *doubts, const struct nest *nest,
                        const struct private_variable *own) {
  struct analysis *analysis = nest->analysis;
  struct location *memory = private_memory(analysis, own);
  LIST(struct doubt *) noted = {0};
  bool has_read = false;
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    if (!memory || !is_access_to(analysis, access, memory)) continue;
    struct doubt *doubt = doubt_of(doubts, access);
    bool is_watched = doubt && !access->is_atomic && can_probe(analysis->unit, access);
    bool reads = access->kind & ACCESS_READ && access->lvalue && is_scalar(access->type) &&
                 !is_bit_field(access->lvalue);
    if (access->kind & ACCESS_WRITE && !is_watched) return false;
    if (is_watched && (reads || is_write(access))) *APPEND(noted) = doubt;
    if (is_watched && reads) doubt->kind |= KPAR_READ, has_read = true;
  }
  EACH (doubt, noted) (*doubt)->always |= has_read ? KPAR_WATCH_PRIVATE : 0;
  return has_read;
}

/* A launch must know its size, and cannot name what the team declares. */
static void add_unset(struct doubts *doubts, const struct nest *nest,
                      const struct private_variable *own) {
  const struct variable *variable = own->variable;
  EACH (function, nest->callees.visible)
    if (is_closed_to_host(nest->unit, *function)) return;
  if (next_extent(doubts) == KPAR_WATCHED_PRIVATES || nest->callees.recursive ||
      is_named_again(nest, variable) || (nest->outer && (own->count || !variable->type->size)) ||
      (!own->count && is_scalar(variable->type) && !read_in_body(nest, variable)) ||
      !doubt_reads(doubts, nest, own))
    return;
  unsigned extent = nest->outer
                        ? add_extent(doubts,
                                     (struct kpar_tested_extent){variable->name, KPAR_EXTENT_OWN, 0,
                                                                 finest_grain(variable->type)},
                                     "0", format("%zu", variable->type->size))
                        : add_copy(doubts, own);
  map_put(&doubts->formulas.test->privates, own, (void *)(size_t)(extent + 1));
}

void add_extents(struct doubts *doubts) {
  const struct nest *nest = doubts->kernel->nest;
  EACH_NEST (each, nest)
    EACH (own, each->privates)
      if (own->named && each->loops.count) add_unset(doubts, each, own);
  EACH_NEST (each, nest)
    if (each->outer && each->analysis) add_inner_sections(doubts, each);
  EACH (own, nest->privates) {
    if (!own->named) continue;
    if (nest->loops.count) add_private_section(doubts, own);
    add_original(doubts, own);
  }
  EACH_TARGET (target, nest) {
    if (nest->loops.count) add_target_section(doubts, target);
    add_target(doubts, target);
  }
  EACH (loop, nest->loops) {
    add_bounds(doubts, loop->bound);
    add_bounds(doubts, loop->step_size);
  }
}
