/* Finds the wrapped functions, and follows the program's own use of the loader. */
#include "objects/libraries.h"
#include "support/error.h"
#include "support/loaded_files.h"
#include "wrappers/wrappers.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

typedef void *symbol_finder(void *library, const char *name);

/* The C library may come before the runtime. */
static symbol_finder *next_dlsym(void) {
  static symbol_finder *_Atomic next;
  if (!next) next = __extension__(symbol_finder *) dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION);
  if (!next) next = __extension__(symbol_finder *) dlvsym(RTLD_DEFAULT, "dlsym", FIRST_VERSION);
  return next;
}

/* A library that dlopen has loaded may be seen only by the files that need it. */
static void *find_in_any_file(const char *name) {
  struct kpar_files files = {0};
  void *found = NULL;
  kpar_list_files(&files);
  KPAR_EACH (file, files.list) {
    void *library = found || !*file->path ? NULL : dlopen(file->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) continue;
    found = next_dlsym()(library, name);
    if (kpar_file_at((uintptr_t)found).base == kpar_file_at((uintptr_t)&kpar_wrapping).base)
      found = NULL;
    if (!found) dlclose(library);
  }
  free(files.list.items);
  return found;
}

/* Before glibc 2.36, RTLD_NEXT gives the oldest version of a function. */
static void *find_after_runtime(const char *name) {
  void *found = NULL;
  if (!strncmp(name, "pthread_cond_", strlen("pthread_cond_")))
    found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (!strncmp(name, "timer_", strlen("timer_"))) found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.3");
  if (!strncmp(name, "glob", strlen("glob"))) found = dlvsym(RTLD_NEXT, name, "GLIBC_2.27");
  if (!found) found = next_dlsym()(RTLD_NEXT, name);
  if (!found) dlerror();
  return found;
}

void *kpar_find_function(const char *name) {
  kpar_busy_begin();
  void *found = find_after_runtime(name);
  if (!found) found = find_in_any_file(name);
  kpar_busy_end();
  return found;
}

kpar_function *kpar_find_next(struct kpar_wrapped *wrapped) {
  wrapped->next = __extension__(kpar_function *) kpar_find_function(wrapped->name);
  if (!wrapped->next) kpar_fail("the program calls %s, which no library defines", wrapped->name);
  return wrapped->next;
}

/* NOLINTNEXTLINE: the linker's names for the ends of a section */
extern struct kpar_wrapped __start_kpar_wrapped[], __stop_kpar_wrapped[];

__attribute__((constructor)) static void find_libc_functions(void) {
  kpar_busy_begin();
  for (struct kpar_wrapped *each = __start_kpar_wrapped; each < __stop_kpar_wrapped; each++)
    each->next = __extension__(kpar_function *) find_after_runtime(each->name);
  kpar_busy_end();
}

/* CUDA's runtime gets the driver's functions in this way. Otherwise the call must be the last thing
 * here, since RTLD_NEXT goes by the caller. */
__attribute__((visibility("default"))) void *dlsym(void *handle, const char *name) {
  if (kpar_intercepts() && handle != RTLD_NEXT && name[0] == 'c' && name[1] == 'u')
    return kpar_wrap_driver_function(name, next_dlsym()(handle, name));
  return next_dlsym()(handle, name);
}

/* The driver's loadings count too, so a busy thread is not passed by. */
static void before_loading(const char *path, long flags, uintptr_t caller) {
  if (!kpar_wrapping || !path || flags & RTLD_NOLOAD) return;
  kpar_note_loading(path, caller);
  if (kpar_busy || kpar_is_system_code(caller)) return;
  if (flags & RTLD_DEEPBIND && !kpar_is_vouched_code(caller))
    kpar_residence_stop("the program loads a library with RTLD_DEEPBIND or dlmopen, whose calls "
                        "kpar cannot see; use dlopen without that flag");
  kpar_residence_recheck();
}

KPAR_WRAPPER(KPAR_OF_LIBC, dlopen, "", const char *path, int flags) {
  before_loading(path, flags, KPAR_CALLER);
  return kpar_next(&dlopen_entry)((long)path, flags);
}

KPAR_BEFORE(dlmopen, before_loading(kpar_pointer((uintptr_t)b), RTLD_DEEPBIND, KPAR_CALLER))
KPAR_BEFORE(dlclose, kpar_is_system_code(KPAR_CALLER) ? (void)0 : kpar_residence_recheck())
