/* Small parts that the tools share: checked memory, a table keyed by text, and a clock. */
#include "tools/support.h"

#include "error.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *checked(void *block) {
  if (!block) kpar_fail("out of memory for the records of the tools");
  return block;
}

void *kpar_tools_zeroed(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size));
}

void *kpar_tools_resize(void *block, size_t count, size_t size) {
  return checked(reallocarray(block, count, size));
}

char *kpar_tools_duplicate(const char *text) { return checked(strdup(text)); }

void *kpar_tools_room(void *array, size_t count, size_t size) {
  enum { FIRST = 16 };
  if (!array) return kpar_tools_resize(NULL, FIRST, size);
  bool may_be_full = count >= FIRST && (count & (count - 1)) == 0;
  return may_be_full ? kpar_tools_resize(array, 2 * count, size) : array;
}

/* FNV-1a. The tuning file holds its results, so it must not change. */
uint64_t kpar_tools_hash(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
  return hash;
}

double kpar_tools_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The key's slot, or the free one where it belongs. */
static size_t *slot_of(const struct kpar_dictionary *dictionary, const char *key) {
  for (uint64_t i = kpar_tools_hash(key, strlen(key));; i++) {
    size_t *slot = &dictionary->slots[i & (dictionary->slot_count - 1)];
    if (!*slot || strcmp(dictionary->entries[*slot - 1].key, key) == 0) return slot;
  }
}

static void add_slots(struct kpar_dictionary *dictionary) {
  free(dictionary->slots);
  dictionary->slot_count = dictionary->slot_count ? 2 * dictionary->slot_count : 16;
  dictionary->slots = kpar_tools_zeroed(dictionary->slot_count, sizeof(size_t));
  for (size_t i = 0; i < dictionary->count; i++)
    *slot_of(dictionary, dictionary->entries[i].key) = i + 1;
}

void *kpar_dictionary_find(const struct kpar_dictionary *dictionary, const char *key) {
  size_t number = dictionary->count ? *slot_of(dictionary, key) : 0;
  return number ? dictionary->entries[number - 1].value : NULL;
}

void *kpar_dictionary_get(struct kpar_dictionary *dictionary, const char *key, size_t size) {
  void *value = kpar_dictionary_find(dictionary, key);
  if (value) return value;
  if (2 * dictionary->count >= dictionary->slot_count) add_slots(dictionary);
  value = kpar_tools_zeroed(1, size);
  dictionary->entries =
      kpar_tools_room(dictionary->entries, dictionary->count, sizeof(struct kpar_entry));
  dictionary->entries[dictionary->count++] = (struct kpar_entry){kpar_tools_duplicate(key), value};
  *slot_of(dictionary, key) = dictionary->count;
  return value;
}

void kpar_dictionary_clear(struct kpar_dictionary *dictionary) {
  for (size_t i = 0; i < dictionary->count; i++) {
    free(dictionary->entries[i].key);
    free(dictionary->entries[i].value);
  }
  free(dictionary->entries);
  free(dictionary->slots);
  *dictionary = (struct kpar_dictionary){0};
}
