/* Appends to a shared list without a lock.
 *
 *   x[count] = a; y[count] = b; count++;
 *
 * The iteration first draws a ticket: it advances the counter atomically, and keeps the old value.
 * The statements then work on that copy, so each iteration has its own place in the list. */
#include "check/rules.h"
#include "constructs.h"

#include <string.h>

/* A narrow counter may be meant to wrap, and would give two iterations one ticket. */
static bool is_wide_integer(const struct type *type) {
  return is_integer(type) && type->size >= sizeof(int);
}

static bool counts_by_one(const struct update *update) {
  return update && has_op(update, REDUCE_ADD) && !update->subtracts &&
         is_wide_integer(update->object->type) && !is_bit_field(update->object) &&
         (!update->operands.count ||
          (update->operands.count == 1 && has_value(update->operands.items[0], 1)));
}

/* The statement that always evaluates the store; null if that may skip it. */
static const struct node *statement_with(const struct node *store) {
  const struct node *node = store->parent;
  for (; node->type; node = node->parent)
    if (node->kind == NODE_CHOICE || is_logical(node->op) || node->kind == NODE_OTHER) return NULL;
  if (node->kind == NODE_DECLARE) node = node->parent;
  bool is_plain = node->kind == NODE_EVALUATE || node->kind == NODE_DECLARATIONS;
  return is_plain && !node->parent->type && (!is_loop(node->parent) || node->slot == LOOP_BODY)
             ? node
             : NULL;
}

static node_list mentions_of(const struct construct *loop, const struct node *counter,
                             struct range section) {
  node_list found = {0};
  EACH_NODE (node, loop->statement)
    if (node->is_lvalue && in_range(section, offset_of(node)) && same_expression(node, counter))
      *APPEND(found) = node;
  return found;
}

/* The statement itself, or the one beside it that holds the mention; null if none does. */
static const struct node *sibling_with(const struct node *statement, const struct node *mention) {
  while (mention && mention->parent != statement->parent) mention = mention->parent;
  return mention == statement || statement->parent->kind == NODE_BLOCK ? mention : NULL;
}

static bool finds_counter(const struct access *read, const struct node *counter) {
  return read->kind == ACCESS_READ && is_inside(read->site, counter);
}

static bool moves_counter(struct analysis *analysis, const struct access *store,
                          const struct node *counter) {
  EACH (read, analysis->accesses)
    if (finds_counter(*read, counter) &&
        locations_overlap(&analysis->locations, store->address.location, (*read)->address.location))
      return true;
  return false;
}

/* Whether the statements run one after the other, and leave the counter where it is. */
static bool is_steady(struct analysis *analysis, const struct node *counter,
                      const struct node *first, const struct node *last) {
  EACH_CHILD (statement, first->parent) {
    if (statement->slot < first->slot || statement->slot > last->slot) continue;
    if (has_crossing_jump(statement)) return false;
    EACH_NODE (node, statement)
      if (node->kind == NODE_DECLARE && names(counter, node->variable)) return false;
    EACH (access, analysis->accesses)
      if ((*access)->kind & ACCESS_WRITE && is_inside((*access)->site, statement) &&
          moves_counter(analysis, *access, counter))
        return false;
  }
  return true;
}

static bool can_be_moved(const struct construct *loop, const struct node *counter) {
  EACH_NODE (node, counter)
    if (node->kind == NODE_VARIABLE && is_per_thread(node->variable)) return false;
  return is_pure(loop->unit, counter);
}

static const char *ticket_name(const struct node *counter) {
  return format("kpar_rw_%zu_ticket", offset_of(counter));
}

const char *without_tickets(construct_list all, const char *text) {
  EACH (loop, all)
    EACH (counter, (*loop)->plan.counters) {
      const char *name = ticket_name(*counter);
      for (const char *at; (at = strstr(text, name));)
        text = format("%.*s%s%s", (int)(at - text), text, code_of((*loop)->unit, *counter),
                      at + strlen(name));
    }
  return text;
}

static void draw_ticket(struct construct *loop, const struct node *counter,
                        const struct node *first, node_list mentions) {
  struct edits *edits = &loop->plan.edits;
  const char *ticket = ticket_name(counter);
  const char *text = source_code(&loop->unit->source, counter->range);
  bool is_alone = first->parent->kind != NODE_BLOCK;
  edit_before(edits, offset_of(first),
              format("%s__typeof__(%s) %s;\n#pragma kpar atomic\n%s = (%s)++;\n",
                     is_alone ? "{ " : "", text, ticket, ticket, text));
  *APPEND(loop->plan.counters) = (struct node *)counter;
  if (is_alone) edit_after(edits, first->range.end, "}\n");
  EACH (mention, mentions) edit_replace(edits, (*mention)->range, ticket);
}

bool plan_ticket(struct construct *loop, const struct node *store, struct range section,
                 struct map *counters) {
  const struct update *update = match_update(store);
  const struct node *statement = counts_by_one(update) ? statement_with(store) : NULL;
  if (!statement || !can_be_moved(loop, update->object)) return false;
  node_list mentions = mentions_of(loop, update->object, section);
  bool is_read = !is_discarded(store);
  EACH (mention, mentions) {
    if (has_node(update->mentions, *mention)) continue;
    if (use_of(*mention)->kind != NODE_LOAD || update_of(*mention) ||
        !sibling_with(statement, *mention))
      return false;
    is_read = true;
  }
  if (!is_read || !mentions.items) return false;
  const struct node *first = sibling_with(statement, mentions.items[0]);
  const struct node *last = sibling_with(statement, mentions.items[mentions.count - 1]);
  if (!is_steady(loop->nest.analysis, update->object, first, last)) return false;
  draw_ticket(loop, update->object, first, mentions);
  EACH (mention, mentions) map_put(counters, *mention, (void *)update);
  return true;
}

/* Entries. */

/* A subscript of the form `start + scale * ticket + offset`. */
struct entry {
  const struct node *element, *counter;
  const struct node *start; /* the same for all who draw from that counter; may be null */
  wide scale;
  struct interval offset;
};

struct entry_reader {
  const struct construct *loop;
  const struct map *counters;
  struct entry entry;
  node_list others; /* the terms without a ticket */
};

static const struct node *without_wide_casts(const struct node *value) {
  while (value->kind == NODE_LOAD || (value->kind == NODE_CAST && is_wide_integer(value->type)))
    value = child(value, 0);
  return value;
}

static bool read_ticket(struct entry_reader *reader, const struct node *value, wide scale) {
  const struct variable *holder = value->kind == NODE_VARIABLE ? value->variable : NULL;
  if (holder && !map_get(reader->counters, value) && sole_value(holder))
    value = without_wide_casts(sole_value(holder));
  const struct update *update =
      map_get(reader->counters, is_store(value) ? child(value, 0) : value);
  if (!update || reader->entry.counter) return false;
  bool is_advanced =
      is_store(value) ? !value->is_postfix : offset_of(value) >= update->node->range.end;
  reader->entry.counter = update->object;
  reader->entry.scale = scale;
  reader->entry.offset.low += scale * is_advanced;
  reader->entry.offset.high += scale * is_advanced;
  return true;
}

static bool read_terms(struct entry_reader *reader, const struct node *term, wide scale) {
  const struct node *value = without_wide_casts(term);
  if (read_ticket(reader, value, scale)) return true;
  if (is_integer_constant(term)) {
    reader->entry.offset.low += scale * term->integer;
    reader->entry.offset.high += scale * term->integer;
    return true;
  }
  if (value->kind == NODE_BINARY && is_additive(value->op))
    return read_terms(reader, child(value, 0), scale) &&
           read_terms(reader, child(value, 1), value->op == OP_ADD ? scale : -scale);
  for (size_t side = 0; side < 2 && is_binary(value, OP_MULTIPLY) && scale == 1; side++) {
    struct entry_reader trial = {reader->loop, reader->counters, reader->entry, {0}};
    const struct node *factor = child(value, side);
    if (!is_integer_constant(factor) || !read_terms(&trial, child(value, !side), factor->integer) ||
        trial.others.count)
      continue;
    reader->entry = trial.entry;
    return true;
  }
  EACH_NODE (node, term)
    if (map_get(reader->counters, node)) return false;
  *APPEND(reader->others) = (struct node *)term;
  return scale == 1;
}

/* Whether iterations that draw from one counter agree on it, as on `first[k]` for `count[k]`. */
static bool goes_with(const struct construct *loop, const struct node *value,
                      const struct node *counter) {
  for (const struct node *part = counter; part; part = step_back(part))
    if (part->kind == NODE_ELEMENT && (same_expression(value, child(part, 0)) ||
                                       (child(part, 1) && same_expression(value, child(part, 1)))))
      return true;
  if (!value->children.count || value->kind == NODE_CALL || is_store(value) ||
      named_variable(value))
    return is_same_for_all(loop, value);
  EACH_CHILD (part, value)
    if (!goes_with(loop, part, counter)) return false;
  return true;
}

static bool place_other_terms(struct entry_reader *reader) {
  struct entry *entry = &reader->entry;
  EACH (term, reader->others)
    if (!entry->start && goes_with(reader->loop, *term, entry->counter))
      entry->start = *term;
    else
      entry->offset =
          combine_intervals(OP_ADD, entry->offset, interval_at(reader->loop->nest.analysis, *term));
  return entry->scale != 0;
}

/* Its counter is null unless a ticket decides one of the subscripts. */
static struct entry entry_of(const struct construct *loop, const struct node *lvalue,
                             const struct map *counters) {
  for (; lvalue; lvalue = step_back(lvalue)) {
    struct entry_reader reader = {loop, counters, {.element = lvalue}, {0}};
    if (lvalue->kind == NODE_ELEMENT && child(lvalue, 1) &&
        read_terms(&reader, child(lvalue, 1), 1) && reader.entry.counter &&
        place_other_terms(&reader))
      return reader.entry;
    /* Two entries may point to one object. */
    if (follows_pointer(lvalue)) break;
  }
  return (struct entry){0};
}

/* Two rows of an array are the same, or apart. Two pointers may lead into one list. */
static bool have_one_base(const struct entry *a, const struct entry *b) {
  const struct node *first = child(a->element, 0), *second = child(b->element, 0);
  return same_expression(first, second) ||
         (first->kind == NODE_DECAY && second->kind == NODE_DECAY &&
          same_type(first->type, second->type));
}

bool fill_own_entry(const struct construct *loop, const struct access *a, const struct access *b,
                    const struct map *counters) {
  struct entry first = entry_of(loop, a->lvalue, counters),
               second = entry_of(loop, b->lvalue, counters);
  if (!first.counter || !second.counter || a->kind != ACCESS_WRITE || b->kind != ACCESS_WRITE ||
      a->accumulates)
    return false;
  struct interval both = hull(first.offset, second.offset);
  return same_expression(first.counter, second.counter) && first.scale == second.scale &&
         both.high - both.low < (first.scale < 0 ? -first.scale : first.scale) &&
         have_one_base(&first, &second) &&
         (first.start && second.start ? same_expression(first.start, second.start)
                                      : first.start == second.start);
}
