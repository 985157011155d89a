/* Finds out whether an object, an archive, a shared library or a program calls kpar's runtime. */
#include "symbols.h"

#include "files.h"

#include <ar.h>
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

static RuntimeUse use_by_elf(Span file) {
  Elf64_Ehdr header;
  if (!load(file, 0, &header, sizeof header) || header.e_ident[EI_CLASS] != ELFCLASS64)
    return USE_NONE;
  /* Numbers too large for the file's header are in the first section's. */
  Elf64_Shdr first = section_header(file, &header, 0);
  size_t count = header.e_shnum ? header.e_shnum : first.sh_size;
  size_t names_index = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
  Span section_names = contents(file, section_header(file, &header, names_index));
  bool linked = header.e_type != ET_REL;
  for (size_t i = 0; i < count && i < file.size / sizeof first; i++) {
    Elf64_Shdr section = section_header(file, &header, i);
    Span bytes = contents(file, section);
    if (section.sh_type == (linked ? SHT_DYNSYM : SHT_SYMTAB) &&
        needs_runtime(bytes, contents(file, section_header(file, &header, section.sh_link))))
      return linked ? USE_CERTAIN : USE_POSSIBLE;
    if (has_at(section_names, section.sh_name, ".gnu.lto_.symtab") && mentions_runtime(bytes))
      return USE_POSSIBLE;
  }
  return USE_NONE;
}

static RuntimeUse use_by_object(Span file) {
  if (has_at(file, 0, ELFMAG)) return use_by_elf(file);
  return has_at(file, 0, "BC\xc0\xde") && mentions_runtime(file) ? USE_POSSIBLE : USE_NONE;
}

static RuntimeUse use_by_archive(Span file) {
  struct ar_hdr header;
  for (size_t at = SARMAG; load(file, at, &header, sizeof header);) {
    header.ar_fmag[0] = '\0'; /* ends the field before it */
    size_t size = strtoul(header.ar_size, NULL, 10);
    Span member = part(file, at + sizeof header, size);
    if (member.size != size) break;
    if (use_by_object(member)) return USE_POSSIBLE;
    at += sizeof header + size + size % 2;
  }
  return USE_NONE;
}

static RuntimeUse use_by_file(Span file) {
  if (has_at(file, 0, ARMAG)) return use_by_archive(file);
  /* A thin archive only names its members. The check after the link makes this guess exact. */
  return has_at(file, 0, "!<thin>\n") ? USE_POSSIBLE : use_by_object(file);
}

RuntimeUse runtime_use(const char *path) {
  int descriptor = open_regular_file(path);
  if (descriptor < 0) return USE_NONE;
  struct stat status;
  size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
  void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  if (data == MAP_FAILED) return USE_NONE;
  RuntimeUse use = use_by_file((Span){data, size});
  munmap(data, size);
  return use;
}
