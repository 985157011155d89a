/* Shows that no row which a launch writes shares a byte with another; see struct kpar_tested_rows.
 *
 * One pass over each table's values finds the hull of its rows, and whether they come in order.
 * That settles most. Rows that are still in doubt are entered in a bitmap: first those that are
 * written, and then the others are looked up. Addresses wrap round in the bitmap, which can only
 * make the proof fail. */
#include "dependences/proof.h"

#include <stdlib.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { MOST_BITS = 30, WORD = 64, BATCH = 512, LONG_ROW = 64 };

struct bitmap {
  uint64_t *words;
  struct kpar_extent at; /* holds all that is entered */
  unsigned grain;        /* a bit stands for 2^grain bytes */
  size_t mask;           /* of a word's number */
};

/* Rows, or one plain area. Row v runs from start + v * scale to end + v' * scale, where v' is v
 * again, or else the value `next` bytes past it. */
struct table {
  const struct kpar_formula *load; /* null for an area */
  const struct table *parent;
  struct kpar_interval slots, offsets; /* the latter runs to just past a row's end */
  long scale, start, end;
  size_t next;
  unsigned uses;

  struct kpar_extent hull;
  uintptr_t edges; /* the OR of all its starts and ends */
  struct kpar_extent latest;
  bool rises, falls; /* each row lies wholly above the one before, or below */
  bool is_doubted;
};

struct visit {
  struct kpar_proof *proof;
  struct table *table;
  const struct bitmap *bitmap; /* null in the first pass */
};

INLINE struct kpar_extent row_at(const struct table *table, const char *slot, unsigned bytes,
                                 bool is_signed) {
  const uintptr_t scale = (uintptr_t)table->scale;
  return (struct kpar_extent){
      (uintptr_t)table->start + (uintptr_t)kpar_integer_at(slot, bytes, is_signed) * scale,
      (uintptr_t)table->end +
          (uintptr_t)kpar_integer_at(slot + table->next, bytes, is_signed) * scale};
}

/* Returns whether all its bits were clear. */
INLINE bool enter(struct bitmap bitmap, struct kpar_extent row, bool sets) {
  row = kpar_common(row, bitmap.at);
  if (!kpar_length(row)) return true;
  const uintptr_t first = row.start >> bitmap.grain, last = (row.end - 1) >> bitmap.grain;
  uint64_t bits = ~0UL << first % WORD, found = 0;
  for (uintptr_t word = first / WORD;; word++, bits = ~0UL) {
    if (word == last / WORD) bits &= ~0UL >> (WORD - 1 - last % WORD);
    found |= bitmap.words[word & bitmap.mask] & bits;
    if (sets) bitmap.words[word & bitmap.mask] |= bits;
    if (word == last / WORD || found) return !found;
  }
}

/* The same for written rows of one bit, as in a scatter. */
INLINE bool set_bits(struct bitmap bitmap, const struct table *table, struct kpar_slots_run run,
                     unsigned bytes, bool is_signed) {
  uint64_t found = 0;
  for (const char *slot = run.first; run.count--; slot += run.stride) {
    const uintptr_t bit = row_at(table, slot, bytes, is_signed).start >> bitmap.grain;
    uint64_t *word = &bitmap.words[bit / WORD & bitmap.mask];
    found |= *word & 1UL << bit % WORD;
    *word |= 1UL << bit % WORD;
  }
  return !found;
}

INLINE bool enter_rows(const struct visit *visit, struct kpar_slots_run run, unsigned bytes,
                       bool is_signed) {
  const struct table table = *visit->table;
  const struct bitmap bitmap = *visit->bitmap;
  if (table.uses & KPAR_WRITTEN && !table.next && table.end - table.start == 1L << bitmap.grain)
    return set_bits(bitmap, &table, run, bytes, is_signed);
  for (const char *slot = run.first; run.count--; slot += run.stride)
    if (!enter(bitmap, row_at(&table, slot, bytes, is_signed), table.uses & KPAR_WRITTEN))
      return false;
  return true;
}

INLINE void add_row(struct table *table, struct kpar_extent row) {
  table->rises &= row.start >= table->latest.end;
  table->falls &= row.end <= table->latest.start;
  table->hull = kpar_hull(table->hull, row);
  table->edges |= row.start | row.end;
  table->latest = row;
}

/* Rows of one length, which follow from a summary of the values. */
static bool survey_values(struct table *table, struct kpar_slots_run run) {
  const struct kpar_formula *load = table->load;
  const long scale = table->scale, step = (table->end - table->start - 1) / scale + 1;
  const struct kpar_summary all = kpar_summarise(load, run);
  if (all.values.low <= -KPAR_FAR / scale || all.values.high >= KPAR_FAR / scale ||
      table->start + all.values.low * scale < 0)
    return false;
  add_row(table, row_at(table, run.first, load->bytes, load->is_signed));
  table->rises &= run.count == 1 || all.steps.low >= step;
  table->falls &= run.count == 1 || all.steps.high <= -step;
  table->hull = kpar_hull(table->hull,
                          (struct kpar_extent){(uintptr_t)(table->start + all.values.low * scale),
                                               (uintptr_t)(table->end + all.values.high * scale)});
  table->edges |= (all.step_bits & -all.step_bits) * (unsigned long)scale;
  table->latest =
      row_at(table, run.first + (run.count - 1) * run.stride, load->bytes, load->is_signed);
  return true;
}

INLINE bool survey_rows(const struct visit *visit, struct kpar_slots_run run, unsigned bytes,
                        bool is_signed) {
  struct table table = *visit->table;
  if (!table.next && table.scale > 0) return survey_values(visit->table, run);
  for (const char *slot = run.first; run.count--; slot += run.stride) {
    const struct kpar_extent row = row_at(&table, slot, bytes, is_signed);
    if (row.start < row.end) add_row(&table, row);
  }
  *visit->table = table;
  return true;
}

static bool visit_run(const struct visit *visit, struct kpar_slots_run run) {
  const struct kpar_formula *load = visit->table->load;
  return visit->bitmap ? KPAR_FOR_TYPE(load, enter_rows, visit, run)
                       : KPAR_FOR_TYPE(load, survey_rows, visit, run);
}

/* Values of a table whose parent has short rows, as in `y[node[list[k]]]`. A visit to each row
 * would take a hundred times as long as the loop. */
struct batch {
  size_t count;
  char values[BATCH * sizeof(long)];
};

static bool empty_batch(const struct visit *visit, struct batch *batch) {
  const struct kpar_slots_run run = {batch->values, batch->count, visit->table->load->bytes};
  batch->count = 0;
  return !run.count || visit_run(visit, run);
}

INLINE bool gather(const struct visit *visit, struct batch *batch, const char *first, size_t span) {
  const size_t size = visit->table->load->bytes, stride = (size_t)visit->table->load->number;
  if (span >= LONG_ROW * stride)
    return empty_batch(visit, batch) &&
           visit_run(visit, (struct kpar_slots_run){first, span / stride + 1, stride});
  for (size_t at = 0; at <= span; at += stride) {
    if (size == sizeof(int))
      memcpy(batch->values + batch->count * sizeof(int), first + at, sizeof(int));
    else
      memcpy(batch->values + batch->count * size, first + at, size);
    if (++batch->count == BATCH && !empty_batch(visit, batch)) return false;
  }
  return true;
}

/* `run` has the parent's slots. If they hold many subscripts, their array is opened just once. */
INLINE bool visit_nested(const struct visit *visit, struct kpar_slots_run run, unsigned bytes,
                         bool is_signed) {
  const struct table *table = visit->table, *parent = table->parent;
  struct table slots = *parent;
  slots.start += table->slots.low - parent->offsets.low;
  slots.end += table->slots.high - parent->offsets.high;
  struct kpar_interval open = {0, -1};
  const char *values = NULL;
  if (parent->scale > 1 && run.count >= BATCH) {
    open = (struct kpar_interval){(long)parent->hull.start + slots.start - parent->start,
                                  (long)parent->hull.end + slots.end - parent->end};
    values = kpar_open_slots(visit->proof, table->load, open, 0).first;
  }
  struct batch batch = {0};
  for (const char *slot = run.first; run.count--; slot += run.stride) {
    const struct kpar_extent at = row_at(&slots, slot, bytes, is_signed);
    const struct kpar_interval row = {(long)at.start, (long)at.end};
    if (at.start > at.end) continue;
    if (row.low < open.low || row.high > open.high || row.low > row.high)
      values = kpar_open_slots(visit->proof, table->load, open = row, 0).first;
    if (!values || !gather(visit, &batch, values + (row.low - open.low), at.end - at.start))
      return false;
  }
  return empty_batch(visit, &batch);
}

static bool visit_rows(struct kpar_proof *proof, struct table *table, const struct bitmap *bitmap) {
  const struct table *outermost = table->parent ? table->parent : table;
  const struct visit visit = {proof, table, bitmap};
  const struct kpar_slots_run run =
      kpar_open_slots(proof, outermost->load, outermost->slots, outermost->next);
  if (!run.count) return false;
  return table->parent ? KPAR_FOR_TYPE(outermost->load, visit_nested, &visit, run)
                       : visit_run(&visit, run);
}

/* Tables. */

static struct table area(struct kpar_extent at, unsigned uses) {
  return (struct table){.uses = uses, .hull = at, .edges = at.start | at.end};
}

static long value_of(struct kpar_proof *proof, unsigned formula, long absent) {
  if (!formula) return absent;
  struct kpar_interval values = kpar_interval_of(proof, formula);
  proof->has_failed |= values.low != values.high || !kpar_is_bounded(values);
  return values.low;
}

static struct table survey(struct kpar_proof *proof, const struct kpar_tested_rows *rows,
                           const struct table *tables) {
  struct kpar_interval offsets = kpar_interval_of(proof, rows->offsets);
  proof->has_failed |= !kpar_is_bounded(offsets);
  offsets.high += rows->bytes;
  if (!rows->slots) {
    proof->has_failed |= offsets.low < 0;
    return area((struct kpar_extent){(uintptr_t)offsets.low, (uintptr_t)offsets.high}, rows->uses);
  }
  const long base = value_of(proof, rows->base, 0), scale = value_of(proof, rows->scale, 1);
  struct table table = {.load = &proof->search.test->formulas[rows->slots],
                        .parent = rows->parent ? &tables[rows->parent - 1] : NULL,
                        .offsets = offsets,
                        .scale = scale,
                        .start = base + offsets.low,
                        .end = base + offsets.high - (rows->end ? scale : 0),
                        .next = rows->end,
                        .uses = rows->uses,
                        .hull = {UINTPTR_MAX, 0},
                        .latest = {UINTPTR_MAX, 0},
                        .rises = true,
                        .falls = true};
  table.slots = kpar_interval_of(proof, table.load->a);
  proof->has_failed |= !visit_rows(proof, &table, NULL);
  table.is_doubted = table.uses & KPAR_WRITTEN && !table.rises && !table.falls;
  if (!table.parent)
    KPAR_APPEND(proof->loaded) = (struct kpar_extent){
        (uintptr_t)table.slots.low, (uintptr_t)table.slots.high + table.load->bytes + table.next};
  return table;
}

typedef KPAR_LIST(struct table) table_list;

/* Returns false if two areas may collide. Lattices have been compared already. */
static bool compare_hulls(table_list tables, struct bitmap *bitmap) {
  uintptr_t edges = 1UL << MOST_BITS;
  KPAR_EACH (a, tables)
    for (struct table *b = tables.items; b < a; b++) {
      if (!((a->uses | b->uses) & KPAR_WRITTEN) || a->uses & b->uses & KPAR_IS_LATTICE ||
          !kpar_overlap(a->hull, b->hull))
        continue;
      if (!a->load && !b->load) return false;
      a->is_doubted = b->is_doubted = true;
    }
  KPAR_EACH (table, tables) {
    if (table->is_doubted) edges |= table->edges;
    if (table->is_doubted && table->uses & KPAR_WRITTEN)
      bitmap->at = kpar_hull(bitmap->at, table->hull);
  }
  bitmap->grain = (unsigned)__builtin_ctzl(edges);
  return true;
}

static bool enter_tables(struct kpar_proof *proof, table_list tables, const struct bitmap *bitmap) {
  KPAR_EACH (table, tables)
    if (table->is_doubted && table->load && table->uses & KPAR_WRITTEN &&
        !visit_rows(proof, table, bitmap))
      return false;
  KPAR_EACH (table, tables)
    if (table->is_doubted && !table->load && !enter(*bitmap, table->hull, false)) return false;
  KPAR_EACH (table, tables)
    if (table->is_doubted && !table->load && table->uses & KPAR_WRITTEN)
      enter(*bitmap, table->hull, true);
  KPAR_EACH (table, tables)
    if (table->is_doubted && table->load && !(table->uses & KPAR_WRITTEN) &&
        !visit_rows(proof, table, bitmap))
      return false;
  return true;
}

static bool are_apart(struct kpar_proof *proof, table_list tables) {
  struct bitmap bitmap = {.at = {UINTPTR_MAX, 0}};
  if (!compare_hulls(tables, &bitmap)) return false;
  if (!kpar_length(bitmap.at)) return true;
  size_t bits = kpar_min((kpar_length(bitmap.at) >> bitmap.grain) + WORD, 1UL << MOST_BITS);
  bitmap.mask = (2UL << (63 - __builtin_clzl(bits - 1))) / WORD - 1;
  bitmap.words = calloc(bitmap.mask + 1, sizeof *bitmap.words);
  bool is_apart = bitmap.words && enter_tables(proof, tables, &bitmap);
  free(bitmap.words);
  return is_apart;
}

/* Whether no load lies anywhere near a store. An area stands for one access, so one that is read
 * and written is an update; such rows may be those of a load. */
static bool are_reads_apart(table_list tables) {
  KPAR_EACH (written, tables) {
    if (!(written->uses & KPAR_WRITTEN)) continue;
    if (written->load && written->uses & KPAR_READ) return false;
    KPAR_EACH (read, tables)
      if (!(read->uses & KPAR_WRITTEN) && kpar_overlap(read->hull, written->hull)) return false;
  }
  return true;
}

enum kpar_proven kpar_prove_rows(struct kpar_proof *proof, const struct kpar_test *with_extents,
                                 bool lattices_are_apart) {
  const struct kpar_test *test = proof->search.test;
  const size_t most = (size_t)test->rows_count + with_extents->extent_count + test->formula_count;
  /* Tables point to their parents, so the list must not move. */
  table_list tables = {kpar_resized(NULL, most, sizeof *tables.items), 0, most};
  for (unsigned i = 0; i < test->rows_count && !proof->has_failed; i++)
    tables.items[tables.count++] = survey(proof, &test->rows[i], tables.items);
  KPAR_EACH (at, proof->loaded) KPAR_APPEND(tables) = area(*at, KPAR_READ);
  for (unsigned i = 0; i < with_extents->extent_count; i++) {
    const struct kpar_tested_extent *extent = &with_extents->extents[i];
    const long *values = proof->search.values + extent->value;
    if (extent->kind >= KPAR_EXTENT_TARGET && values[1] > 0)
      KPAR_APPEND(tables) =
          area((struct kpar_extent){(uintptr_t)values[0], (uintptr_t)(values[0] + values[1])},
               extent->kind == KPAR_EXTENT_BOUND ? KPAR_READ : KPAR_WRITTEN);
  }
  enum kpar_proven proven = KPAR_NONE_PROVEN;
  if (!proof->has_failed && are_reads_apart(tables)) proven = KPAR_READS_PROVEN;
  if (!proof->has_failed && lattices_are_apart && are_apart(proof, tables))
    proven = KPAR_ALL_PROVEN;
  free(tables.items);
  return proven;
}
