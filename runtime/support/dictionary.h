/* A table keyed by text. */
#ifndef KPAR_SUPPORT_DICTIONARY_H
#define KPAR_SUPPORT_DICTIONARY_H

#include "support/list.h"

#include <stdint.h>

uint64_t kpar_hash(const void *bytes, size_t size);

struct kpar_entry {
  char *key;
  void *value;
};

/* Zeroed, it is empty. Entries stay in the order of their arrival, and values never move. */
struct kpar_dictionary {
  KPAR_LIST(struct kpar_entry) entries;
  size_t *slots; /* an entry's number plus one, or 0 */
  size_t slot_count;
};

void *kpar_dictionary_find(const struct kpar_dictionary *dictionary, const char *key);

/* Adds a value of `size` zeroed bytes if the key is new. */
void *kpar_dictionary_get(struct kpar_dictionary *dictionary, const char *key, size_t size);

void kpar_dictionary_clear(struct kpar_dictionary *dictionary);

#endif
