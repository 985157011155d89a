/* Makes terms, each only once. */
#include "terms.h"

#include <string.h>

enum { MOST_PARTS = 32 }; /* a longer sum becomes one atom */

struct entry {
  const void *key;
  size_t bytes;
  void *value;
};

/* The entry for a key of any length, which must have no padding. */
static struct entry *entry_for(struct terms *terms, const void *key, size_t bytes) {
  size_t hash = bytes;
  for (size_t at = 0, word; at < bytes; at += sizeof word) {
    memcpy(&word, (const char *)key + at, sizeof word);
    hash = mix(hash, word);
  }
  for (size_t attempt = 0;; attempt++) {
    void **place = map_place2(&terms->known, (void *)hash, (void *)attempt);
    struct entry *entry = *place;
    if (!entry) {
      *place = entry = NEW(struct entry);
      *entry = (struct entry){copy_string(key, bytes), bytes, NULL};
    }
    if (entry->bytes == bytes && memcmp(entry->key, key, bytes) == 0) return entry;
  }
}

struct atom *new_atom(struct terms *terms, enum atom_kind kind, unsigned variance) {
  struct atom *atom = NEW(struct atom);
  *atom = (struct atom){.kind = kind, .number = terms->atoms.count, .variance = variance};
  return *APPEND(terms->atoms) = atom;
}

/* A key of six words, so that it is no term's, which has an odd number. */
struct atom_key {
  size_t kind, tag;
  const void *parts[MOST_FACTORS];
};

static struct atom *shared_atom(struct terms *terms, struct atom_key key) {
  struct entry *entry = entry_for(terms, &key, sizeof key);
  if (!entry->value) entry->value = new_atom(terms, key.kind, 0);
  return entry->value;
}

struct sum {
  long constant;
  struct multiple parts[2 * MOST_PARTS];
  size_t count;
};

static const struct term *finish(struct terms *terms, const struct sum *sum) {
  struct entry *entry = entry_for(terms, sum, sizeof(long) + sum->count * sizeof *sum->parts);
  if (!entry->value) {
    struct term *term = entry->value = NEW(struct term);
    *term = (struct term){sum->constant, sum->count, ((const struct sum *)entry->key)->parts};
  }
  return entry->value;
}

const struct term *atom_term(struct terms *terms, const struct atom *atom) {
  struct sum sum;
  sum.constant = 0, sum.count = 1, sum.parts[0] = (struct multiple){atom, 1};
  return finish(terms, &sum);
}

const struct term *constant_term(struct terms *terms, long value) {
  struct sum sum;
  sum.constant = value, sum.count = 0;
  return finish(terms, &sum);
}

const struct term *operation_term(struct terms *terms, size_t tag, const struct term *a,
                                  const struct term *b) {
  struct atom *atom = shared_atom(terms, (struct atom_key){ATOM_OPERATION, tag, {a, b}});
  atom->operands[0] = a;
  atom->operands[1] = b;
  return atom_term(terms, atom);
}

const struct term *load_term(struct terms *terms, struct value address, const struct type *type) {
  size_t tag = (type->size * 16 + type->kind) * 2 + type->is_signed;
  struct atom *atom = shared_atom(terms, (struct atom_key){ATOM_LOAD, tag, {address.term}});
  atom->address = address;
  atom->type = type;
  atom->operands[0] = address.term;
  atom->is_pointer = is_pointer(type);
  return atom_term(terms, atom);
}

static long wrapped(long a, long b, long factor) {
  return (long)((unsigned long)a + (unsigned long)b * (unsigned long)factor);
}

const struct term *sum_term(struct terms *terms, const struct term *a, const struct term *b,
                            long factor) {
  struct sum sum;
  sum.constant = wrapped(a->constant, b->constant, factor);
  sum.count = 0;
  for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
    const struct atom *left = i < a->count ? a->parts[i].atom : NULL;
    const struct atom *right = j < b->count ? b->parts[j].atom : NULL;
    const struct atom *next = !right || (left && left->number < right->number) ? left : right;
    long total = wrapped(left == next ? a->parts[i++].factor : 0,
                         right == next ? b->parts[j++].factor : 0, factor);
    if (total) sum.parts[sum.count++] = (struct multiple){next, total};
  }
  if (sum.count <= MOST_PARTS) return finish(terms, &sum);
  return operation_term(terms, mix(OP_ADD, (size_t)factor), a, b);
}

/* Inserts an atom's factors in order. Returns false if there are too many. */
static bool add_factors(const struct atom *list[], const struct atom *atom,
                        const struct atom *skipped) {
  for (size_t i = 0; i < (atom->kind == ATOM_PRODUCT ? MOST_FACTORS : 1); i++) {
    const struct atom *factor = atom->kind == ATOM_PRODUCT ? atom->factors[i] : atom;
    if (!factor || factor == skipped) continue;
    if (list[MOST_FACTORS - 1]) return false;
    size_t at = MOST_FACTORS - 1;
    for (; at && (!list[at - 1] || list[at - 1]->number > factor->number); at--)
      list[at] = list[at - 1];
    list[at] = factor;
  }
  return true;
}

static const struct atom *product_of(struct terms *terms, const struct atom *list[]) {
  if (!list[1]) return list[0];
  struct atom *atom =
      shared_atom(terms, (struct atom_key){ATOM_PRODUCT, 0, {list[0], list[1], list[2], list[3]}});
  memcpy((void *)atom->factors, (void *)list, sizeof atom->factors);
  return atom;
}

const struct atom *other_factors(struct terms *terms, const struct atom *product,
                                 const struct atom *factor) {
  const struct atom *list[MOST_FACTORS] = {0};
  add_factors(list, product, factor);
  return product_of(terms, list);
}

const struct term *product_term(struct terms *terms, const struct term *a, const struct term *b) {
  const struct term *zero = constant_term(terms, 0);
  if (a->count * b->count > MOST_PARTS) return operation_term(terms, OP_MULTIPLY, a, b);
  const struct term *product = sum_term(terms, zero, b, a->constant);
  EACH_MULTIPLE (left, a) {
    product = sum_term(terms, product, atom_term(terms, left->atom),
                       wrapped(0, left->factor, b->constant));
    EACH_MULTIPLE (right, b) {
      const struct atom *list[MOST_FACTORS] = {0};
      if (!add_factors(list, left->atom, NULL) || !add_factors(list, right->atom, NULL))
        return operation_term(terms, OP_MULTIPLY, a, b);
      product = sum_term(terms, product, atom_term(terms, product_of(terms, list)),
                         wrapped(0, left->factor, right->factor));
    }
  }
  return product;
}

unsigned variance_of(const struct term *term) {
  unsigned variance = 0;
  if (term)
    EACH_MULTIPLE (part, term) variance |= part->atom->variance;
  return variance;
}

const struct atom *base_of(const struct term *term) {
  EACH_MULTIPLE (part, term)
    if (part->atom->is_pointer && part->factor == 1) return part->atom;
  return NULL;
}

const struct atom *counter_in(const struct atom *atom) {
  if (!atom->variance || atom->kind == ATOM_COUNTER) return atom;
  const struct atom *counter = NULL;
  for (size_t i = 0; atom->kind == ATOM_PRODUCT && i < MOST_FACTORS && atom->factors[i]; i++) {
    if (!atom->factors[i]->variance) continue;
    if (counter || atom->factors[i]->kind != ATOM_COUNTER) return NULL;
    counter = atom->factors[i];
  }
  return counter;
}

const struct multiple *only_least_in(const struct term *term) {
  const struct multiple *found = NULL;
  EACH_MULTIPLE (part, term) {
    if (part->atom->is_least && found) return NULL;
    if (part->atom->is_least) found = part;
  }
  return found;
}

const struct term *with_operand(struct terms *terms, const struct term *term,
                                const struct multiple *part, size_t operand) {
  const struct term *rest = sum_term(terms, term, atom_term(terms, part->atom), -part->factor);
  return sum_term(terms, rest, part->atom->operands[operand], part->factor);
}
