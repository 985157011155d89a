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
  search->file = *file;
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

bool kpar_is_variable_data(struct kpar_extent extent) {
  struct search search = find(extent.start);
  const struct dl_phdr_info *file = &search.file;
  for (int i = 0; i < file->dlpi_phnum; i++)
    if (file->dlpi_phdr[i].p_type == PT_GNU_RELRO &&
        kpar_overlap(extent_of(file, &file->dlpi_phdr[i]), extent))
      return false;
  return search.holder && search.holder->p_flags & PF_W &&
         kpar_covers(extent_of(file, search.holder), extent);
}

static int holds_thread_local(struct dl_phdr_info *file, size_t size, void *address) {
  (void)size;
  for (int i = 0; i < file->dlpi_phnum && file->dlpi_tls_data; i++)
    if (file->dlpi_phdr[i].p_type == PT_TLS)
      return (uintptr_t)address - (uintptr_t)file->dlpi_tls_data < file->dlpi_phdr[i].p_memsz;
  return 0;
}

bool kpar_is_thread_local(uintptr_t address) {
  return dl_iterate_phdr(holds_thread_local, kpar_pointer(address));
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

static const ElfW(Dyn) * dynamic_section(const struct dl_phdr_info *file) {
  static const ElfW(Dyn) none = {.d_tag = DT_NULL};
  for (int i = 0; i < file->dlpi_phnum; i++)
    if (file->dlpi_phdr[i].p_type == PT_DYNAMIC)
      return kpar_pointer(extent_of(file, &file->dlpi_phdr[i]).start);
  return &none;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *file, long tag) {
  for (const ElfW(Dyn) *entry = dynamic_section(file); entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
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

static struct kpar_file file_of(const struct dl_phdr_info *file) {
  return (struct kpar_file){file->dlpi_name, file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum};
}

static struct dl_phdr_info headers_of(const struct kpar_file *file) {
  return (struct dl_phdr_info){.dlpi_addr = file->base,
                               .dlpi_phdr = file->segments,
                               .dlpi_phnum = (ElfW(Half))file->segment_count};
}

static int append_file(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size;
  struct kpar_files *files = context;
  KPAR_APPEND(files->list) = file_of(file);
  return 0;
}

void kpar_list_files(struct kpar_files *files) { dl_iterate_phdr(append_file, files); }

struct kpar_file kpar_file_at(uintptr_t address) {
  struct search search = find(address);
  return file_of(&search.file);
}

bool kpar_file_holds(const struct kpar_file *file, uintptr_t address) {
  struct dl_phdr_info headers = headers_of(file);
  struct search search = {.address = address};
  search_file(&headers, 0, &search);
  return search.holder != NULL;
}

unsigned long kpar_files_loaded(void) { return find(0).file.dlpi_adds; }

bool kpar_file_needs(const struct kpar_file *file, const struct kpar_file *library) {
  struct dl_phdr_info headers = headers_of(file);
  const char *names = dynamic_address(&headers, DT_STRTAB);
  for (const ElfW(Dyn) *entry = dynamic_section(&headers); entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED &&
        !strcmp(basename(names + entry->d_un.d_val), basename(library->path)))
      return true;
  return false;
}

const char *kpar_find_import(const struct kpar_file *file, bool (*test)(const char *name)) {
  static const long tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  struct dl_phdr_info headers = headers_of(file);
  const char *names = dynamic_address(&headers, DT_STRTAB);
  const ElfW(Sym) *symbols = dynamic_address(&headers, DT_SYMTAB);
  for (int table = 0; table < 2; table++) {
    const ElfW(Rela) *entries = dynamic_address(&headers, tables[table][0]);
    for (size_t i = dynamic_value(&headers, tables[table][1]) / sizeof *entries; i-- > 0;) {
      const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
      if (symbol->st_name && symbol->st_shndx == SHN_UNDEF && test(names + symbol->st_name))
        return names + symbol->st_name;
    }
  }
  return NULL;
}

bool kpar_any_code(const struct kpar_file *file, bool (*test)(struct kpar_extent code)) {
  struct dl_phdr_info headers = headers_of(file);
  for (const segment *header = headers.dlpi_phdr; header < headers.dlpi_phdr + headers.dlpi_phnum;
       header++)
    if (header->p_type == PT_LOAD && header->p_flags & PF_X && header->p_flags & PF_R &&
        test(extent_of(&headers, header)))
      return true;
  return false;
}

/* For -Ofast, GCC and Clang link crtfastmath.o, whose one constructor has no symbol that lasts. It
 * is known by the instructions with which it sets the mode. */
static bool sets_fast_math(const struct dl_phdr_info *file, uintptr_t constructor) {
#ifdef __x86_64__
  static const char bits[] = "\x40\x80\x00\x00", setter[] = "\x0f\xae"; /* 0x8040; ldmxcsr */
#else
  static const char bits[] = "\x00\x20\xa0", setter[] = "\x00\x44\x1b\xd5"; /* 1 << 24; msr fpcr */
#endif
  enum { LENGTH = 32 };
  struct search search = {.address = constructor};
  search_file((struct dl_phdr_info *)file, 0, &search);
  if (!search.holder) return false;
  const char *code = kpar_pointer(constructor);
  size_t bytes = kpar_min(LENGTH, extent_of(file, search.holder).end - constructor);
  const char *found = memmem(code, bytes, bits, sizeof bits - 1);
  return found && memmem(found, bytes - (size_t)(found - code), setter, sizeof setter - 1);
}

static int has_fast_math(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size, (void)context;
  const uintptr_t *constructors = dynamic_address(file, DT_INIT_ARRAY);
  for (size_t i = dynamic_value(file, DT_INIT_ARRAYSZ) / sizeof *constructors; i-- > 0;)
    if (sets_fast_math(file, constructors[i])) return 1;
  return 0;
}

bool kpar_linked_with_fast_math(void) { return dl_iterate_phdr(has_fast_math, NULL); }
