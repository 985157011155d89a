/* Where an address lies, when no known object holds it. */
#include "objects/mappings.h"

#include "core/lock.h"
#include "objects/sections.h"
#include "support/error.h"
#include "support/list.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool kpar_stack_at(uintptr_t address, struct kpar_extent *extent) {
  struct kpar_extent stack = kpar_thread_stack();
  *extent = (struct kpar_extent){kpar_stack_floor, stack.end};
  return kpar_holds(stack, kpar_stack_floor) && kpar_holds(*extent, address);
}

struct mapping {
  struct kpar_extent at;
  unsigned long inode;
  bool unprobed; /* a file's, which may end before the mapping does */
};

static KPAR_LIST(struct mapping) mappings;
static KPAR_LIST(struct kpar_extent) special; /* shared or executable */

static bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

/* Reading a device's registers, or the kernel's clock pages, may do anything. */
static bool holds_data(const char *path) {
  if (starts_with(path, "/dev/"))
    return starts_with(path, "/dev/zero") || starts_with(path, "/dev/shm/") ||
           starts_with(path, "/dev/hugepages");
  return !starts_with(path, "[v");
}

static char *skip_field(char *text) {
  text += strspn(text, " ");
  return text + strcspn(text, " ");
}

static bool join(struct mapping *last, struct mapping next) {
  bool adjoins = last->at.end == next.at.start && !last->inode && !next.inode;
  if (adjoins) last->at.end = next.at.end;
  return adjoins;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH. One object may span several lines, as after
 * mprotect, so neighbours of the same file, or of none, are joined. */
static void add_line(char *line) {
  struct mapping mapping;
  mapping.at.start = strtoul(line, &line, 16);
  mapping.at.end = strtoul(line + 1, &line, 16);
  if (line[1] == 'r' && (line[3] != '-' || line[4] != 'p')) KPAR_APPEND(special) = mapping.at;
  bool readable = line[1] == 'r' || kpar_length(kpar_section_in(mapping.at)); /* or guarded */
  mapping.inode = strtoul(skip_field(skip_field(skip_field(line))), &line, 10);
  line += strspn(line, " ");
  if (!readable || !holds_data(line)) return;
  mapping.unprobed = mapping.inode != 0;
  if (!mappings.count || !join(&mappings.items[mappings.count - 1], mapping))
    KPAR_APPEND(mappings) = mapping;
}

static void read_mappings(void) {
  static unsigned long turn;
  if (turn == kpar_memory_turn) return;
  turn = kpar_memory_turn;
  mappings.count = special.count = 0;
  FILE *file = fopen("/proc/thread-self/maps", "re"); /* the main thread may have ended */
  if (!file) return;
  char *line = NULL;
  size_t size = 0;
  while (getline(&line, &size, file) > 0) add_line(line);
  free(line);
  fclose(file);
}

/* What would raise a signal makes a system call fail. */
bool kpar_can_read(uintptr_t address) {
  int ends[2];
  if (address < (uintptr_t)getpagesize()) return false;
  if (pipe2(ends, O_CLOEXEC)) return true;
  bool readable = syscall(SYS_write, ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

/* Pages past the end of a file raise SIGBUS. */
static void trim_to_file(struct mapping *mapping) {
  if (!mapping->unprobed) return;
  size_t page = (size_t)getpagesize();
  size_t good = 0, bad = (mapping->at.end - mapping->at.start) / page;
  for (size_t guess = bad - 1; good < bad; guess = (good + bad) / 2) {
    if (kpar_can_read(mapping->at.start + guess * page))
      good = guess + 1;
    else
      bad = guess;
  }
  mapping->at.end = mapping->at.start + good * page;
  mapping->unprobed = false;
}

/* From the lowest to the highest address at which the program has placed a mapping. */
static _Atomic uintptr_t placed_start = UINTPTR_MAX, placed_end;

void kpar_note_placed_mapping(struct kpar_extent at) {
  uintptr_t start = placed_start, end = placed_end;
  while (at.start < start && !atomic_compare_exchange_weak(&placed_start, &start, at.start))
    continue;
  while (at.end > end && !atomic_compare_exchange_weak(&placed_end, &end, at.end)) continue;
}

/* Whether `next` carries on where `mapping` ends: in the same file, or in another that the program
 * may have put there to make one array of both. */
static bool continues(struct mapping *mapping, const struct mapping *next) {
  bool is_placed = placed_start <= next->at.start && next->at.start <= placed_end;
  if (mapping->inode != next->inode && !is_placed) return false;
  trim_to_file(mapping);
  return mapping->at.end == next->at.start;
}

static int locate(const void *key, const void *item) {
  uintptr_t address = *(const uintptr_t *)key;
  const struct mapping *mapping = item;
  return (address >= mapping->at.end) - (address < mapping->at.start);
}

bool kpar_mapping_at(uintptr_t address, struct kpar_extent *extent) {
  read_mappings();
  if (!mappings.count) return false;
  struct mapping *first = bsearch(&address, mappings.items, mappings.count, sizeof *first, locate);
  if (!first) return false;
  struct mapping *last = first;
  while (first > mappings.items && continues(first - 1, first)) first--;
  while (last + 1 < mappings.items + mappings.count && continues(last, last + 1)) last++;
  trim_to_file(last);
  *extent = (struct kpar_extent){first->at.start, last->at.end};
  return kpar_holds(*extent, address);
}

bool kpar_is_private(struct kpar_extent extent) {
  read_mappings();
  KPAR_EACH (mapping, special)
    if (kpar_overlap(*mapping, extent)) return false;
  return true;
}
