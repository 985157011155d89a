/* Reading and writing the program's memory without regard for its objects. */
#include "support/bytes.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

void *(*kpar_raw_copy)(void *to, const void *from, size_t bytes) = memcpy;

void kpar_raw_copy_start(void) {
  void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  void *copy = libc ? dlsym(libc, "memcpy") : NULL;
  if (copy) *(void **)&kpar_raw_copy = copy;
}

void kpar_careful_copy(char *to, const char *from, size_t bytes) {
  size_t page = (size_t)getpagesize();
  for (size_t done = 0; done < bytes;) {
    struct iovec local = {to + done, bytes - done}, remote = {(char *)from + done, bytes - done};
    long copied = syscall(SYS_process_vm_readv, gettid(), &local, 1L, &remote, 1L, 0L);
    if (copied > 0) {
      done += (size_t)copied;
    } else if (errno == EFAULT) {
      size_t hole = page - (uintptr_t)remote.iov_base % page;
      memset(to + done, 0, hole < bytes - done ? hole : bytes - done);
      done += hole;
    } else { /* a sandbox forbids the call */
      kpar_raw_copy(to + done, from + done, bytes - done);
      return;
    }
  }
}

/* Has no branch on the data, since the high bytes of a number often keep their value. */
static void store_changed_bytes(char *to, const char *before, const char *after, size_t bytes) {
  char unchanged;
  for (size_t i = 0; i < bytes; i++) *(before[i] != after[i] ? &to[i] : &unchanged) = after[i];
}

enum { LINE = 64 };

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx512bw"))) static void store_masked(char *to, const char *before,
                                                             const char *after, size_t bytes) {
  for (size_t i = 0; i < bytes; i += LINE) {
    __m512i line = _mm512_loadu_si512(after + i);
    __mmask64 changed = _mm512_cmpneq_epi8_mask(line, _mm512_loadu_si512(before + i));
    if (changed) _mm512_mask_storeu_epi8(to + i, changed, line);
  }
}
#endif

void kpar_store_changes(char *to, const char *before, const char *after, size_t bytes) {
  size_t done = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw")) {
    done = bytes - bytes % LINE;
    store_masked(to, before, after, done);
  }
#endif
  for (; done < bytes; done += LINE) {
    size_t count = bytes - done < LINE ? bytes - done : LINE;
    if (memcmp(before + done, after + done, count) != 0)
      store_changed_bytes(to + done, before + done, after + done, count);
  }
}
