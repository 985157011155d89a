/* The search by trial, for any address that can be worked out: `count[key[i]]`, `coarse[i / 2]`, or
 * one under a condition. It is an inspector in the sense of Saltz and others (1991), run on a
 * sample.
 *
 * It goes through a few stretches of iterations, and notes for each element its last writer and a
 * reader. A dependence is found only if both of its iterations are in the sample. Most loops that
 * have one have many, between neighbours or all over. */
#include "dependences/search.h"

#include <stdlib.h>

enum { STRETCHES = 4, MOST_INNER_TRIPS = 16, MOST_MIDDLE_TRIPS = 3 };

/* An access in one iteration. */
struct use {
  const struct kpar_tested_access *access;
  unsigned long iteration;
};

struct element {
  long address; /* 0 if the entry is free */
  struct use writer, reader;
  long stored;
  bool is_known; /* what was stored */
};

struct trial {
  struct kpar_search *search;
  struct element *elements; /* a hash table, at most half full */
  size_t mask, left;        /* accesses that may still be followed */
  unsigned long iteration;
  struct kpar_collision *found;
};

static struct element *element_at(struct trial *trial, long address) {
  for (size_t at = (unsigned long)address * 0x9e3779b97f4a7c15U >> 32;; at++) {
    struct element *element = &trial->elements[at & trial->mask];
    if (element->address && element->address != address) continue;
    element->address = address;
    return element;
  }
}

static bool is_of_another(const struct trial *trial, struct use use) {
  return use.access && use.iteration != trial->iteration;
}

static bool report(struct trial *trial, struct use store, struct use other) {
  *trial->found =
      (struct kpar_collision){{store.access, other.access}, {store.iteration, other.iteration}};
  return true;
}

/* Reading back a value that all iterations store is harmless. */
static bool note_read(struct trial *trial, struct element *element, struct use use) {
  if (is_of_another(trial, element->writer)) return report(trial, element->writer, use);
  bool reads_back = element->writer.access && element->writer.access->uses & KPAR_STORES_ONE_VALUE;
  if (!element->reader.access && !reads_back) element->reader = use;
  return false;
}

/* Two stores are taken to agree, unless they are seen not to. */
static bool note_write(struct trial *trial, struct element *element, struct use use) {
  long stored = 0;
  bool is_known = kpar_evaluate(trial->search, use.access->stored, &stored);
  if (use.access->bytes < sizeof stored) stored &= (1L << 8 * use.access->bytes) - 1;
  bool both_known = element->writer.access && is_known && element->is_known;
  if (both_known && stored != element->stored && is_of_another(trial, element->writer))
    return report(trial, use, element->writer);
  if (!(both_known && stored == element->stored) && is_of_another(trial, element->reader))
    return report(trial, use, element->reader);
  element->writer = use;
  element->stored = stored;
  element->is_known = is_known;
  return false;
}

static bool note_access(struct trial *trial, const struct kpar_tested_access *access) {
  struct kpar_search *search = trial->search;
  struct use use = {access, trial->iteration};
  long holds, address;
  if (!kpar_evaluate(search, access->guard, &holds) || !holds ||
      !kpar_evaluate(search, access->address, &address) || !address)
    return false;
  struct element *element = element_at(trial, address);
  return (access->uses & KPAR_READ && note_read(trial, element, use)) ||
         (access->uses & KPAR_WRITTEN && !kpar_keeps_value(search, access, address) &&
          note_write(trial, element, use));
}

/* In the first trips of each of `loops`, the outermost first. */
static bool follow(struct trial *trial, const struct kpar_tested_access *access, unsigned loops) {
  if (!trial->left) return false;
  trial->left--;
  if (!loops) return note_access(trial, access);
  struct kpar_search *search = trial->search;
  unsigned counter = (unsigned)__builtin_ctz(loops), inner = loops & (loops - 1);
  long trips = kpar_inner_trips(search, counter),
       most = inner ? MOST_MIDDLE_TRIPS : MOST_INNER_TRIPS;
  for (long trip = 0; trip < trips && trip < most; trip++) {
    search->counters[counter] = trip;
    search->moment++;
    if (follow(trial, access, inner)) return true;
  }
  return false;
}

static bool follow_iteration(struct trial *trial) {
  struct kpar_search *search = trial->search;
  unsigned long rest = trial->iteration;
  for (unsigned i = search->rank; i-- > 0; rest /= (unsigned long)search->values[i])
    search->counters[i] = (long)(rest % (unsigned long)search->values[i]);
  search->moment++;
  for (unsigned i = 0; i < search->test->access_count; i++)
    if (follow(trial, &search->test->accesses[i], search->test->accesses[i].loops)) return true;
  return false;
}

/* The first round begins at the first iteration, and later ones anywhere. */
static unsigned long start_of(unsigned stretch, unsigned long trips, unsigned long round) {
  unsigned long length = trips / STRETCHES;
  return stretch * length + (length ? round * 0x9e3779b97f4a7c15U % length : 0);
}

bool kpar_search_sample(struct kpar_search *search, size_t budget, unsigned long round,
                        struct kpar_collision *found) {
  unsigned long trips = 1;
  for (unsigned i = 0; i < search->rank; i++) trips *= (unsigned long)search->values[i];
  size_t accesses = search->test->access_count, room = 16;
  size_t most_elements =
      !search->test->loop_count && trips < budget / accesses ? trips * accesses : budget;
  while (room < 2 * most_elements) room *= 2;
  struct trial trial = {search, calloc(room, sizeof *trial.elements), room - 1, 0, 0, found};
  bool collides = false;
  for (unsigned stretch = 0; trial.elements && stretch < STRETCHES && !collides; stretch++) {
    trial.left += budget / STRETCHES;
    if (trial.iteration < start_of(stretch, trips, round))
      trial.iteration = start_of(stretch, trips, round);
    for (; trial.iteration < trips && trial.left && !collides; trial.iteration++)
      collides = follow_iteration(&trial);
  }
  free(trial.elements);
  return collides;
}
