/* A table keyed by text, with open addressing. */
#include "support/dictionary.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a. The tuning file holds its results, so it must not change. */
uint64_t kpar_hash(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
  return hash;
}

/* The key's slot, or the free one where it belongs. */
static size_t *slot_of(const struct kpar_dictionary *dictionary, const char *key) {
  for (uint64_t i = kpar_hash(key, strlen(key));; i++) {
    size_t *slot = &dictionary->slots[i & (dictionary->slot_count - 1)];
    if (!*slot || strcmp(dictionary->entries.items[*slot - 1].key, key) == 0) return slot;
  }
}

static void add_slots(struct kpar_dictionary *dictionary) {
  free(dictionary->slots);
  dictionary->slot_count = dictionary->slot_count ? 2 * dictionary->slot_count : 16;
  dictionary->slots = kpar_zeroed(dictionary->slot_count * sizeof(size_t));
  for (size_t i = 0; i < dictionary->entries.count; i++)
    *slot_of(dictionary, dictionary->entries.items[i].key) = i + 1;
}

void *kpar_dictionary_find(const struct kpar_dictionary *dictionary, const char *key) {
  size_t number = dictionary->entries.count ? *slot_of(dictionary, key) : 0;
  return number ? dictionary->entries.items[number - 1].value : NULL;
}

void *kpar_dictionary_get(struct kpar_dictionary *dictionary, const char *key, size_t size) {
  void *value = kpar_dictionary_find(dictionary, key);
  if (value) return value;
  if (2 * dictionary->entries.count >= dictionary->slot_count) add_slots(dictionary);
  value = kpar_zeroed(size);
  KPAR_APPEND(dictionary->entries) = (struct kpar_entry){kpar_duplicate(key), value};
  *slot_of(dictionary, key) = dictionary->entries.count;
  return value;
}

void kpar_dictionary_clear(struct kpar_dictionary *dictionary) {
  for (size_t i = 0; i < dictionary->entries.count; i++) {
    free(dictionary->entries.items[i].key);
    free(dictionary->entries.items[i].value);
  }
  free(dictionary->entries.items);
  free(dictionary->slots);
  *dictionary = (struct kpar_dictionary){0};
}
