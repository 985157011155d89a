/* Small parts that the tools share: checked memory, a table keyed by text, and a clock. */
#ifndef KPAR_TOOLS_SUPPORT_H
#define KPAR_TOOLS_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

/* Running out of memory is a fatal error. */
void *kpar_tools_zeroed(size_t count, size_t size);
void *kpar_tools_resize(void *block, size_t count, size_t size);
char *kpar_tools_duplicate(const char *text);

/* Returns `array`, moved if need be so that it has room for element number `count`. It must have
 * come from this function or be null. */
void *kpar_tools_room(void *array, size_t count, size_t size);

uint64_t kpar_tools_hash(const void *bytes, size_t size);

/* Of a monotonic clock. */
double kpar_tools_seconds(void);

struct kpar_entry {
  char *key;
  void *value;
};

/* Zeroed, it is empty. Entries stay in the order of their arrival, and values never move. */
struct kpar_dictionary {
  struct kpar_entry *entries;
  size_t count;
  size_t *slots; /* an entry's number plus one, or 0 */
  size_t slot_count;
};

void *kpar_dictionary_find(const struct kpar_dictionary *dictionary, const char *key);

/* Adds a value of `size` zeroed bytes if the key is new. */
void *kpar_dictionary_get(struct kpar_dictionary *dictionary, const char *key, size_t size);

void kpar_dictionary_clear(struct kpar_dictionary *dictionary);

#endif
