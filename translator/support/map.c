/* A hash table with open addressing, which is at most three quarters full. */
#include "map.h"

#include "text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct map_entry {
  const void *key;
  uintptr_t second; /* plus one, so that it is 0 only in a free entry */
  void *value;
};

size_t mix(size_t hash, size_t more) {
  hash = (hash ^ more) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

static struct map_entry *find(const struct map *map, const void *key, uintptr_t second) {
  for (size_t at = mix(mix(0, (uintptr_t)key), second);; at++) {
    struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
    if (!entry->second || (entry->key == key && entry->second == second)) return entry;
  }
}

static void grow(struct map *map) {
  struct map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 8;
  map->entries = allocate(map->capacity * sizeof *map->entries);
  for (const struct map_entry *entry = old.entries; entry && entry < old.entries + old.capacity;
       entry++)
    if (entry->second) *find(map, entry->key, entry->second) = *entry;
  free(old.entries);
}

void **map_place2(struct map *map, const void *key, const void *second) {
  if (4 * map->count >= 3 * map->capacity) grow(map);
  struct map_entry *entry = find(map, key, (uintptr_t)second + 1);
  map->count += !entry->second;
  *entry = (struct map_entry){key, (uintptr_t)second + 1, entry->value};
  return &entry->value;
}

void *map_get2(const struct map *map, const void *key, const void *second) {
  return map->count ? find(map, key, (uintptr_t)second + 1)->value : NULL;
}

bool set_add2(struct map *set, const void *key, const void *second) {
  void **place = map_place2(set, key, second);
  bool is_new = !*place;
  if (is_new) *place = set;
  return is_new;
}

const char *intern(const char *string) {
  static struct map strings;
  size_t hash = 0;
  for (const char *at = string; *at; at++) hash = mix(hash, (unsigned char)*at);
  for (size_t attempt = 0;; attempt++) {
    void **place = map_place2(&strings, (void *)hash, (void *)attempt);
    if (!*place) *place = (void *)copy_string(string, strlen(string));
    if (strcmp(*place, string) == 0) return *place;
  }
}

size_t count_string(struct map *counts, const char *string) {
  void **count = map_place2(counts, intern(string), NULL);
  *count = (void *)((uintptr_t)*count + 1);
  return (uintptr_t)*count;
}
