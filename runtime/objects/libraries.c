/* Which of the loaded files can be trusted with guarded memory.
 *
 * Loads and stores fault, and calls of the C library and of MPI are wrapped. That leaves a file's
 * own system calls, and libraries that hand memory to a network card or to another process. The
 * program is searched for both, and so is each library that it can reach without going through one
 * of the system's: MPI, for one, loads dozens that the program never calls. */
#include "objects/libraries.h"

#include "core/busy.h"
#include "core/settings.h"
#include "support/instructions.h"
#include "support/loaded_files.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* They make system calls of their own, but with the program's memory only inside wrapped calls. */
static const char *const system_files[] = {
    "libkpar.so*",  "libc.so*",         "libm.so*",     "libmvec.so*", "ld-linux*",
    "linux-vdso*",  "libpthread.so*",   "libdl.so*",    "librt.so*",   "libgcc_s.so*",
    "libnss_*",     "libgomp*",         "libomp.so*",   "libomp5*",    "libiomp*",
    "libcuda*",     "libnvidia*",       "libnv[rJT]*",  "libcublas*",  "libcufft*",
    "libcusparse*", "libcusolver*",     "libcurand*",   "libcudnn*",   "libcupti*",
    "libnccl*",     "libmpi*",          "libopen-*",    "libpmi*",     "libmca_*",
    "mca_*",        "libuc[cmpst].so*", "libuc[cmt]_*", "libfabric*",  "libibverbs*",
    "lib*-rdmav*",  "libhwloc*",        "hwloc_*",      "libnuma.so*", NULL};

/* They only load and store, though some call the system for their threads and their memory. */
static const char *const computing_files[] = {
    "libblas*", "libopenblas*", "liblapack*",   "libmkl*",      "libblis*",     "libtbb*",
    "libhdf5*", "libnetcdf*",   "libjemalloc*", "libmimalloc*", "libtcmalloc*", NULL};

/* Functions that let something else use memory later, and that have no wrapper. */
static const char *const unwrapped[] = {
    "ibv_*",      "fi_getinfo", "ucp_*",          "shmem_*",       "gasnet*",
    "io_uring_*", "io_submit",  "process_vm_*",   "mpi_*_",        "PMPI_*",
    "MPI_*_c",    "MPI_*_init", "MPI_Isendrecv*", "vmsplice",      "clone",
    "_Fork",      "sigset",     "cuMemcpy*H*",    "cuMemcpy*_pt*", NULL};

static bool matches(const char *name, const char *const *patterns) {
  while (*patterns && fnmatch(*patterns, name, 0)) patterns++;
  return *patterns != NULL;
}

static const char *name_of(const struct kpar_file *file) {
  return *file->path ? basename(file->path) : program_invocation_short_name;
}

static bool is_system_file(const struct kpar_file *file) {
  return file->path && *file->path && matches(name_of(file), system_files);
}

bool kpar_is_system_code(uintptr_t address) {
  struct kpar_file file = kpar_file_at(address);
  return is_system_file(&file);
}

/* KPAR_TRUST lists the beginnings of names. */
static bool is_vouched_for(const struct kpar_file *file) {
  for (const char *at = kpar_setting("KPAR_TRUST"); at && *at; at += *at == ',') {
    size_t length = strcspn(at, ",");
    if (length && !strncmp(at, name_of(file), length)) return true;
    at += length;
  }
  return false;
}

static bool is_trusted(const struct kpar_file *file) {
  return is_system_file(file) || (*file->path && matches(name_of(file), computing_files));
}

static bool is_wrapped(const char *function) {
  return kpar_file_at((uintptr_t)dlsym(RTLD_DEFAULT, function)).base ==
         kpar_file_at((uintptr_t)unwrapped).base;
}

/* A wrapper of MPI's is in place only if the runtime was linked before the library. */
static bool is_unsafe(const char *function) {
  bool is_mpi = !strcmp(function, "MPI_Init") || !strcmp(function, "MPI_Init_thread");
  return is_mpi ? !is_wrapped("MPI_Isend") : matches(function, unwrapped) && !is_wrapped(function);
}

static bool examine(const struct kpar_file *file, char *why, size_t size) {
  const char *name = name_of(file), *function = kpar_find_import(file, is_unsafe);
  if (!function && !kpar_any_code(file, kpar_has_system_call)) return false;
  snprintf(why, size,
           "%s %s%s, which kpar cannot follow; if it is never given data that kernels use, set "
           "KPAR_TRUST=%s",
           name, function ? "calls " : "makes system calls of its own", function ? function : "",
           name);
  return true;
}

/* Who has loaded what. */

struct loading {
  char *name;
  uintptr_t caller;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static KPAR_LIST(struct loading) loadings;

void kpar_note_loading(const char *path, uintptr_t caller) {
  kpar_busy_begin();
  pthread_mutex_lock(&lock);
  bool is_new = true;
  KPAR_EACH (other, loadings)
    is_new &= other->caller != caller || strcmp(other->name, basename(path)) != 0;
  if (is_new) KPAR_APPEND(loadings) = (struct loading){kpar_duplicate(basename(path)), caller};
  pthread_mutex_unlock(&lock);
  kpar_busy_end();
}

static bool has_loaded(const struct kpar_file *file, const struct kpar_file *library) {
  bool found = false;
  pthread_mutex_lock(&lock);
  KPAR_EACH (loading, loadings)
    found |= !strcmp(loading->name, name_of(library)) && kpar_file_holds(file, loading->caller);
  pthread_mutex_unlock(&lock);
  return found;
}

/* One that no file is known to have asked for counts as reached. */
static bool is_reached(const struct kpar_files *files, const bool *reached, size_t number) {
  const struct kpar_file *library = &files->list.items[number];
  bool is_asked_for = false;
  for (size_t i = 0; i < files->list.count && number; i++) {
    const struct kpar_file *file = &files->list.items[i];
    if (i == number || (is_asked_for && !reached[i]) ||
        !(kpar_file_needs(file, library) || has_loaded(file, library)))
      continue;
    if (reached[i]) return true;
    is_asked_for = true;
  }
  return !is_asked_for;
}

/* Lists the files that the program reaches, other than those that are trusted or vouched for. */
static struct kpar_files find_suspects(void) {
  struct kpar_files files = {0}, suspects = {0};
  kpar_list_files(&files);
  bool *reached = kpar_zeroed(files.list.count);
  for (size_t known = SIZE_MAX, count = 0; known != count;) {
    known = count;
    for (size_t i = 0; i < files.list.count; i++) {
      const struct kpar_file *file = &files.list.items[i];
      if (reached[i] || is_trusted(file) || !is_reached(&files, reached, i)) continue;
      reached[i] = true, count++;
      if (!is_vouched_for(file)) KPAR_APPEND(suspects.list) = *file;
    }
  }
  free(reached);
  free(files.list.items);
  return suspects;
}

bool kpar_find_hazard(char *why, size_t size) {
  struct kpar_files suspects = find_suspects();
  bool found = false;
  KPAR_EACH (file, suspects.list) found = found || examine(file, why, size);
  free(suspects.list.items);
  return found;
}

/* The latest answer is kept, since a file may ask in a loop. */
bool kpar_is_vouched_code(uintptr_t address) {
  static _Thread_local uintptr_t vouched;
  if (address == vouched) return true;
  kpar_busy_begin();
  struct kpar_file own = kpar_file_at(address);
  bool is_suspect = !own.path;
  struct kpar_files suspects =
      own.path && !is_trusted(&own) ? find_suspects() : (struct kpar_files){0};
  KPAR_EACH (file, suspects.list) is_suspect |= file->base == own.base;
  free(suspects.list.items);
  kpar_busy_end();
  if (!is_suspect) vouched = address;
  return !is_suspect;
}
