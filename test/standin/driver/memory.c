/* Device and pinned memory: blocks of the arena with gaps between them, and copies.
 *
 * Only pinned blocks are mapped in this process. The rest is read and written as a file. */
#include "standin.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ALIGNMENT = 256 };

/* It ends as near to the end of its pages as its alignment allows, so that an overrun faults. */
struct block {
  struct block *next; /* by address */
  enum memory_kind kind;
  char *pages, *start;
  size_t page_bytes, bytes;
  unsigned long long context;
};

static struct block *blocks;
static size_t device_bytes;

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static bool in_arena(const void *address) {
  return control && (uintptr_t)address - (uintptr_t)control->arena < ARENA_BYTES;
}

static const struct block *block_at(const void *address) {
  for (const struct block *block = blocks; block; block = block->next)
    if ((uintptr_t)address - (uintptr_t)block->start < block->bytes) return block;
  return NULL;
}

static bool map_here(const struct block *block, int protection, int flags, int file) {
  return mmap(block->pages, block->page_bytes, protection, flags | MAP_FIXED, file,
              file < 0 ? 0 : block->pages - control->arena) != MAP_FAILED;
}

cu_result memory_allocate(void **address, size_t bytes, enum memory_kind kind) {
  size_t limit = setting("KPAR_STANDIN_MEMORY", (size_t)4 << 30);
  if (bytes == 0) return ERROR_INVALID_VALUE;
  if (bytes > ARENA_BYTES || (kind == MEMORY_DEVICE && device_bytes + bytes > limit))
    return CU_OUT_OF_MEMORY;

  size_t page = (size_t)sysconf(_SC_PAGESIZE), page_bytes = round_up(bytes, page);
  char *pages = control->arena + page;
  struct block **link = &blocks;
  for (; *link && pages + page_bytes + page > (*link)->pages; link = &(*link)->next)
    pages = (*link)->pages + (*link)->page_bytes + page;
  char *start = pages + page_bytes - round_up(bytes, kind == MEMORY_PINNED ? page : ALIGNMENT);
  struct block block = {*link, kind, pages, start, page_bytes, bytes, context_id()};
  if (pages + page_bytes > control->arena + ARENA_BYTES) return CU_OUT_OF_MEMORY;
  if (kind == MEMORY_PINNED && !map_here(&block, PROT_READ | PROT_WRITE, MAP_SHARED, arena_file))
    return CU_OUT_OF_MEMORY;
  struct block *kept = malloc(sizeof *kept);
  if (!kept) return CU_OUT_OF_MEMORY;
  *kept = block;
  *link = kept;

  if (kind == MEMORY_DEVICE) device_bytes += bytes;
  struct command map = {DO_MAP, .value = kind == MEMORY_DEVICE, .to = pages, .bytes = page_bytes};
  channel_send(map, NULL, 0);
  *address = start;
  return CU_OK;
}

cu_result memory_release(void *address, enum memory_kind kind) {
  if (!address) return CU_OK;
  struct block **link = &blocks;
  while (*link && (*link)->start != address) link = &(*link)->next;
  struct block *block = *link;
  if (!block || block->kind != kind)
    return call_misused(ERROR_INVALID_VALUE, "%p is no such allocation", address);
  channel_send((struct command){DO_UNMAP, .to = block->pages, .bytes = block->page_bytes}, NULL, 0);
  cu_result result = channel_wait();
  if (kind == MEMORY_PINNED) map_here(block, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (kind == MEMORY_DEVICE) device_bytes -= block->bytes;
  *link = block->next;
  free(block);
  return result;
}

void memory_release_all(unsigned long long context) {
  for (struct block *block = blocks, *next; block; block = next) {
    next = block->next;
    if (block->context == context && block->kind != MEMORY_INTERNAL)
      memory_release(block->start, block->kind);
  }
}

static cu_result check_range(const void *address, size_t bytes) {
  if (!in_arena(address)) return address ? CU_OK : ERROR_INVALID_VALUE;
  const struct block *block = block_at(address);
  if (block && bytes <= (size_t)(block->start + block->bytes - (const char *)address)) return CU_OK;
  return call_misused(ERROR_INVALID_VALUE, "%zu bytes at %p leave their allocation", bytes,
                      address);
}

/* A bare system call, since a sanitizer would check the range that a real driver does not show it.
 */
static cu_result transfer(long call, const char *ordinary, const char *in_file, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    long moved =
        syscall(call, arena_file, ordinary + done, bytes - done, in_file + done - control->arena);
    if (moved <= 0)
      return call_misused(ERROR_INVALID_VALUE, "%p: %s", ordinary + done, strerror(errno));
    done += (size_t)moved;
  }
  return CU_OK;
}

/* As in CUDA, ordinary memory may be reused as soon as the call returns. */
cu_result memory_copy(void *to, const void *from, size_t bytes) {
  if (bytes == 0) return CU_OK;
  TRY(check_range(to, bytes));
  TRY(check_range(from, bytes));
  if (in_arena(to) && in_arena(from)) {
    channel_send((struct command){DO_COPY, .to = to, .from = from, .bytes = bytes}, NULL, 0);
    return CU_OK;
  }
  if (control->completed != channel_last()) TRY(channel_wait());
  if (in_arena(to)) return transfer(SYS_pwrite64, from, to, bytes);
  if (in_arena(from)) return transfer(SYS_pread64, to, from, bytes);
  memmove(to, from, bytes);
  return CU_OK;
}

static bool on_device(const void *address) {
  const struct block *block = block_at(address);
  return block && block->kind != MEMORY_PINNED;
}

static void note_copy(const void *to, const void *from, size_t bytes) {
  static const char *const ways[2][2] = {{"on-host", "to-host"}, {"to-device", "on-device"}};
  call_note(" %s %zu", ways[on_device(to)][on_device(from)], bytes);
}

cu_result cuMemAlloc_v2(cu_pointer *address, size_t bytes) {
  ENTER(NEEDS_CONTEXT);
  call_note(" %zu", bytes);
  return memory_allocate(address, bytes, MEMORY_DEVICE);
}

cu_result cuMemFree_v2(cu_pointer address) {
  ENTER(NEEDS_CONTEXT);
  return memory_release(address, MEMORY_DEVICE);
}

cu_result cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  call_note(" %zu", bytes);
  return flags <= 7 ? memory_allocate(address, bytes, MEMORY_PINNED) : ERROR_INVALID_VALUE;
}

cu_result cuMemFreeHost(void *address) {
  ENTER(NEEDS_CONTEXT);
  return memory_release(address, MEMORY_PINNED);
}

cu_result cuMemcpyAsync(cu_pointer to, const void *from, size_t bytes, cu_stream stream) {
  ENTER(NEEDS_CONTEXT);
  (void)stream;
  note_copy(to, from, bytes);
  return memory_copy(to, from, bytes);
}

static char *row_of(const struct cu_rows_side *side, size_t row) {
  const char *base = side->type == CU_HOST_MEMORY ? side->host : side->device;
  return (char *)base + (side->y + row) * side->pitch + side->x;
}

cu_result cuMemcpy2DAsync_v2(const struct cu_rows *copy, cu_stream stream) {
  ENTER(NEEDS_CONTEXT);
  (void)stream;
  note_copy(row_of(&copy->dst, 0), row_of(&copy->src, 0), copy->bytes * copy->rows);
  if (copy->bytes > copy->src.pitch || copy->bytes > copy->dst.pitch)
    return call_misused(ERROR_INVALID_VALUE, "rows are wider than their pitch");
  size_t most = setting("KPAR_STANDIN_PITCH", INT32_MAX);
  if (copy->src.pitch > most || copy->dst.pitch > most)
    return call_misused(ERROR_INVALID_VALUE, "a pitch is too large");
  for (size_t row = 0; row < copy->rows; row++)
    TRY(memory_copy(row_of(&copy->dst, row), row_of(&copy->src, row), copy->bytes));
  return CU_OK;
}

cu_result cuMemsetD8Async(cu_pointer to, unsigned char value, size_t bytes, cu_stream stream) {
  ENTER(NEEDS_CONTEXT);
  (void)stream;
  call_note(" %zu", bytes);
  if (bytes == 0) return CU_OK;
  if (!in_arena(to)) return call_misused(ERROR_INVALID_VALUE, "%p is ordinary memory", to);
  TRY(check_range(to, bytes));
  channel_send((struct command){DO_FILL, .value = value, .to = to, .bytes = bytes}, NULL, 0);
  return CU_OK;
}

/* Of memory that CUDA does not know, every attribute is zero. */
/* NOLINTNEXTLINE(readability-non-const-parameter): as in cuda.h */
cu_result cuPointerGetAttributes(unsigned count, int *attributes, void **values,
                                 const void *address) {
  ENTER(NEEDS_INIT);
  const struct block *block = block_at(address);
  unsigned type = on_device(address) ? CU_DEVICE_MEMORY : CU_HOST_MEMORY;
  for (unsigned i = 0; i < count; i++) {
    switch (attributes[i]) {
    case CU_POINTER_TYPE: *(unsigned *)values[i] = block ? type : 0; break;
    case CU_POINTER_MANAGED: *(unsigned *)values[i] = 0; break;
    case CU_POINTER_START: *(void **)values[i] = block ? block->start : NULL; break;
    case CU_POINTER_SIZE: *(size_t *)values[i] = block ? block->bytes : 0; break;
    default: return call_misused(ERROR_INVALID_VALUE, "unknown attribute %d", attributes[i]);
    }
  }
  return CU_OK;
}
