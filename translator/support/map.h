/* A hash table from a pair of pointers to a pointer. Zeroed, it is empty. */
#ifndef KPAR_SUPPORT_MAP_H
#define KPAR_SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>

struct map {
  struct map_entry *entries;
  size_t count, capacity;
};

/* The value's place, which starts as null and holds until the next key is added. */
void **map_place2(struct map *map, const void *key, const void *second);
void *map_get2(const struct map *map, const void *key, const void *second);

static inline void *map_get(const struct map *map, const void *key) {
  return map_get2(map, key, NULL);
}
static inline void map_put(struct map *map, const void *key, const void *value) {
  *map_place2(map, key, NULL) = (void *)value;
}

/* For a map that serves as a set. Returns whether the key is new. */
bool set_add2(struct map *set, const void *key, const void *second);
static inline bool set_add(struct map *set, const void *key) { return set_add2(set, key, NULL); }

/* One pointer for all equal strings, to use as a key. */
const char *intern(const char *string);

/* Counts the times that a string has been given, this one included. */
size_t count_string(struct map *counts, const char *string);

size_t mix(size_t hash, size_t more);

#endif
