/* Questions about the program and the libraries that are loaded, answered from their ELF headers.
 */
#include "support/loaded_files.h"

#include <link.h>
#include <string.h>

typedef ElfW(Phdr) segment;

struct search {
  uintptr_t address;        /* 0 finds the program, which comes first */
  struct dl_phdr_info file; /* has no segments unless it is found */
  const segment *holder;
};

static struct kpar_extent extent_of(const struct dl_phdr_info *file, const segment *header) {
  uintptr_t start = file->dlpi_addr + header->p_vaddr;
  return (struct kpar_extent){start, start + header->p_memsz};
}

static int search_file(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size;
  struct search *search = context;
  for (const segment *header = file->dlpi_phdr; header < file->dlpi_phdr + file->dlpi_phnum;
       header++)
    if (header->p_type == PT_LOAD && header->p_flags & PF_R &&
        kpar_holds(extent_of(file, header), search->address))
      search->holder = header;
  if (search->address && !search->holder) return 0;
  search->file = (struct dl_phdr_info){
      .dlpi_addr = file->dlpi_addr, .dlpi_phdr = file->dlpi_phdr, .dlpi_phnum = file->dlpi_phnum};
  return 1;
}

static struct search find(uintptr_t address) {
  struct search search = {.address = address};
  dl_iterate_phdr(search_file, &search);
  return search;
}

bool kpar_segment_at(uintptr_t address, struct kpar_extent *extent) {
  struct search search = find(address);
  if (search.holder) *extent = extent_of(&search.file, search.holder);
  return search.holder != NULL;
}

bool kpar_is_code(uintptr_t address) {
  const segment *holder = find(address).holder;
  return holder && holder->p_flags & PF_X;
}

struct kpar_extent kpar_file_data(const void *address) {
  struct dl_phdr_info file = find((uintptr_t)address).file;
  struct kpar_extent data = {UINTPTR_MAX, 0};
  for (int i = 0; i < file.dlpi_phnum; i++)
    if (file.dlpi_phdr[i].p_type == PT_LOAD && !(file.dlpi_phdr[i].p_flags & PF_X))
      data = kpar_hull(data, extent_of(&file, &file.dlpi_phdr[i]));
  return data;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *file, long tag) {
  for (int i = 0; i < file->dlpi_phnum; i++) {
    if (file->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    const ElfW(Dyn) *entry = kpar_pointer(extent_of(file, &file->dlpi_phdr[i]).start);
    for (; entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/* The loader relocates some of these entries, and not others. */
static const void *dynamic_address(const struct dl_phdr_info *file, long tag) {
  uintptr_t value = dynamic_value(file, tag);
  return kpar_pointer(value < file->dlpi_addr ? value + file->dlpi_addr : value);
}

bool kpar_file_imports(const void *address, const char *function) {
  struct dl_phdr_info file = find((uintptr_t)address).file;
  size_t bytes = dynamic_value(&file, DT_STRSZ);
  return bytes && memmem(dynamic_address(&file, DT_STRTAB), bytes, function, strlen(function) + 1);
}

/* For -Ofast, GCC and Clang link crtfastmath.o, whose one constructor has no symbol that lasts. It
 * is known by the instructions with which it sets the mode. */
static bool sets_fast_math(const struct dl_phdr_info *file, uintptr_t constructor) {
#ifdef __x86_64__
  static const char code[] = "\x40\x80\x00\x00\x0f\xae"; /* or $0x8040; ldmxcsr */
#else
  static const char code[] = "\x00\x20\xa0\xd2\x00\x44\x1b\xd5"; /* mov x0, 1 << 24; msr fpcr, x0 */
#endif
  enum { LENGTH = 32 };
  struct search search = {.address = constructor};
  search_file((struct dl_phdr_info *)file, 0, &search);
  if (!search.holder) return false;
  size_t bytes = kpar_min(LENGTH, extent_of(file, search.holder).end - constructor);
  return memmem(kpar_pointer(constructor), bytes, code, sizeof code - 1);
}

static int has_fast_math(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size, (void)context;
  const uintptr_t *constructors = dynamic_address(file, DT_INIT_ARRAY);
  for (size_t i = dynamic_value(file, DT_INIT_ARRAYSZ) / sizeof *constructors; i-- > 0;)
    if (sets_fast_math(file, constructors[i])) return 1;
  return 0;
}

bool kpar_linked_with_fast_math(void) { return dl_iterate_phdr(has_fast_math, NULL); }
