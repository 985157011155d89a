/* Finds out whether an object, an archive, a shared library or a program calls kpar's runtime, and
 * whether it brings an allocator. */
#include "symbols.h"

#include "files.h"

#include <ar.h>
#include <arpa/inet.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "kpar_"

/* Part of a mapped file. It need not be aligned, and is not trusted. */
typedef struct {
  const char *data;
  size_t size;
} Span;

/* Empty if it would reach outside. */
static Span part(Span whole, size_t offset, size_t size) {
  bool inside = offset <= whole.size && size <= whole.size - offset;
  return inside ? (Span){whole.data + offset, size} : (Span){whole.data, 0};
}

static bool load(Span whole, size_t offset, void *object, size_t size) {
  Span bytes = part(whole, offset, size);
  return bytes.size && memcpy(object, bytes.data, size);
}

static bool has_at(Span whole, size_t offset, const char *string) {
  Span bytes = part(whole, offset, strlen(string));
  return bytes.size && memcmp(bytes.data, string, bytes.size) == 0;
}

static bool mentions_runtime(Span bytes) {
  return memmem(bytes.data, bytes.size, PREFIX, strlen(PREFIX)) != NULL;
}

/* Zeros if there is no such section. */
static Elf64_Shdr section_header(Span file, const Elf64_Ehdr *header, size_t index) {
  Elf64_Shdr section = {0};
  load(file, header->e_shoff + index * sizeof section, &section, sizeof section);
  return section;
}

static Span contents(Span file, Elf64_Shdr section) {
  return part(file, section.sh_offset, section.sh_size);
}

static bool needs_runtime(Span symbols, Span names) {
  if (!mentions_runtime(names)) return false;
  Elf64_Sym symbol;
  for (size_t at = 0; load(symbols, at, &symbol, sizeof symbol); at += sizeof symbol)
    if (symbol.st_shndx == SHN_UNDEF && has_at(names, symbol.st_name, PREFIX)) return true;
  return false;
}

/* The symbols that a linker sees in an ELF file. All empty for any other file. */
typedef struct {
  bool linked;
  Span symbols, names;
  Span lto_symbols; /* GCC's, in a format of its own */
  Span wanted;      /* the section that the caller has named */
} Table;

static Table table_with(Span file, const char *wanted) {
  Span none = {file.data, 0};
  Table table = {false, none, none, none, none};
  Elf64_Ehdr header;
  if (!has_at(file, 0, ELFMAG) || !load(file, 0, &header, sizeof header) ||
      header.e_ident[EI_CLASS] != ELFCLASS64)
    return table;
  /* Numbers too large for the file's header are in the first section's. */
  Elf64_Shdr first = section_header(file, &header, 0);
  size_t count = header.e_shnum ? header.e_shnum : first.sh_size;
  size_t names_index = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
  Span section_names = contents(file, section_header(file, &header, names_index));
  table.linked = header.e_type != ET_REL;
  for (size_t i = 0; i < count && i < file.size / sizeof first; i++) {
    Elf64_Shdr section = section_header(file, &header, i);
    Span bytes = contents(file, section);
    if (section.sh_type == (table.linked ? SHT_DYNSYM : SHT_SYMTAB)) {
      table.symbols = bytes;
      table.names = contents(file, section_header(file, &header, section.sh_link));
    }
    if (has_at(section_names, section.sh_name, ".gnu.lto_.symtab") &&
        !mentions_runtime(table.lto_symbols))
      table.lto_symbols = bytes;
    if (has_at(section_names, section.sh_name, wanted)) table.wanted = bytes;
  }
  return table;
}

static Table table_of(Span file) { return table_with(file, ""); }

static bool defines(Table table, const char *name) {
  Elf64_Sym symbol;
  for (size_t at = 0; load(table.symbols, at, &symbol, sizeof symbol); at += sizeof symbol) {
    Span text = part(table.names, symbol.st_name, strlen(name) + 1);
    if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL && text.size &&
        memcmp(text.data, name, text.size) == 0)
      return true;
  }
  return false;
}

/* Steps through an archive. `at` starts at SARMAG. */
static bool next_member(Span archive, size_t *at, Span *member) {
  struct ar_hdr header;
  if (!load(archive, *at, &header, sizeof header)) return false;
  header.ar_fmag[0] = '\0'; /* ends the field before it */
  size_t size = strtoul(header.ar_size, NULL, 10);
  *member = part(archive, *at + sizeof header, size);
  *at += sizeof header + size + size % 2;
  return member->size == size;
}

#define THIN_MAGIC "!<thin>\n"

static RuntimeUse use_by_object(Span file) {
  Table table = table_of(file);
  if (needs_runtime(table.symbols, table.names)) return table.linked ? USE_CERTAIN : USE_POSSIBLE;
  bool bitcode = has_at(file, 0, "BC\xc0\xde");
  return mentions_runtime(bitcode ? file : table.lto_symbols) ? USE_POSSIBLE : USE_NONE;
}

static RuntimeUse use_by_file(Span file) {
  /* A thin archive only names its members. The check after the link makes this guess exact. */
  if (has_at(file, 0, THIN_MAGIC)) return USE_POSSIBLE;
  if (!has_at(file, 0, ARMAG)) return use_by_object(file);
  Span member;
  for (size_t at = SARMAG; next_member(file, &at, &member);)
    if (use_by_object(member)) return USE_POSSIBLE;
  return USE_NONE;
}

static Allocator allocator_in_object(Span file) {
  Table table = table_of(file);
  if (!defines(table, "malloc")) return ALLOCATOR_NONE;
  if (table.linked) return ALLOCATOR_SHARED;
  bool mingled = defines(table, "main") || table.lto_symbols.size || use_by_object(file);
  return mingled ? ALLOCATOR_MINGLED : ALLOCATOR_SEPARATE;
}

/* An archive's first member is its index: a count, as many offsets, and as many names. It also
 * knows the members of a thin archive, and those that are compiled for LTO. */
static bool index_lists(Span index, const char *name) {
  uint32_t count = 0;
  load(index, 0, &count, sizeof count);
  for (size_t at = sizeof count * (1 + (size_t)ntohl(count)); at < index.size;) {
    size_t length = strnlen(index.data + at, index.size - at);
    if (length == strlen(name) && has_at(index, at, name)) return true;
    at += length + 1;
  }
  return false;
}

static Allocator allocator_in_file(Span file) {
  if (!has_at(file, 0, ARMAG) && !has_at(file, 0, THIN_MAGIC)) return allocator_in_object(file);
  Span member;
  size_t at = SARMAG;
  if (!next_member(file, &at, &member) || !index_lists(member, "malloc")) return ALLOCATOR_NONE;
  while (next_member(file, &at, &member))
    if (allocator_in_object(member) == ALLOCATOR_SEPARATE) return ALLOCATOR_SEPARATE;
  return ALLOCATOR_MINGLED;
}

/* Empty if it cannot be read. */
static Span map_file(const char *path) {
  int descriptor = open_regular_file(path);
  if (descriptor < 0) return (Span){"", 0};
  struct stat status;
  size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
  void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  return data == MAP_FAILED ? (Span){"", 0} : (Span){data, size};
}

static void unmap_file(const Span *file) {
  if (file->size) munmap((void *)file->data, file->size);
}

RuntimeUse runtime_use(const char *path) {
  __attribute__((cleanup(unmap_file))) Span file = map_file(path);
  return use_by_file(file);
}

Allocator allocator_in(const char *path) {
  __attribute__((cleanup(unmap_file))) Span file = map_file(path);
  return allocator_in_file(file);
}

bool is_elf_file(const char *path) {
  __attribute__((cleanup(unmap_file))) Span file = map_file(path);
  return has_at(file, 0, ELFMAG);
}

static void add_object(Objects *objects, Span file, const char *section) {
  if (!has_at(file, 0, ELFMAG)) return;
  Table table = table_with(file, section);
  Object *object = APPEND(*objects);
  text_append(&object->bytes, file.data, file.size);
  text_append(&object->section, table.wanted.data, table.wanted.size);
  Elf64_Sym symbol;
  for (size_t at = 0; load(table.symbols, at, &symbol, sizeof symbol); at += sizeof symbol) {
    Span name = part(table.names, symbol.st_name, table.names.size - symbol.st_name);
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_COMMON &&
        ELF64_ST_BIND(symbol.st_info) != STB_LOCAL && !has_at(name, 0, PREFIX))
      words_push(&object->definitions, copy_string(name.data, strnlen(name.data, name.size)));
  }
}

/* An archive's index and its table of names are members too, and their names begin so. */
static bool is_table(Span archive, size_t header) {
  return has_at(archive, header, "/ ") || has_at(archive, header, "// ") ||
         has_at(archive, header, "/SYM64/");
}

Objects objects_in(const char *path, const char *section, bool *is_archive) {
  __attribute__((cleanup(unmap_file))) Span file = map_file(path);
  Objects objects = {0};
  Span member;
  *is_archive = has_at(file, 0, ARMAG);
  if (!*is_archive && !table_of(file).linked) add_object(&objects, file, section);
  for (size_t at = SARMAG, header = at; *is_archive && next_member(file, &at, &member);
       header = at) {
    if (!is_table(file, header) && !has_at(member, 0, ELFMAG)) return (Objects){0};
    add_object(&objects, member, section);
  }
  return objects;
}

bool mentions(const char *path, const char *string) {
  __attribute__((cleanup(unmap_file))) Span file = map_file(path);
  return memmem(file.data, file.size, string, strlen(string)) != NULL;
}

Words defined_by(const char *path, Words functions) {
  __attribute__((cleanup(unmap_file))) Span file = map_file(path);
  Table table = table_of(file);
  Words found = {0};
  for (size_t i = 0; i < functions.count; i++)
    if (defines(table, functions.items[i])) words_push(&found, functions.items[i]);
  return found;
}
