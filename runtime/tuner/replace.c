/* Replaces a file that several processes share. */
#include "tuner/replace.h"

#include "support/list.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the new file, or -1. Its name is not from mkstemp, whose files ignore the umask. */
static int create_beside(const char *path, struct kpar_text *name) {
  int file = -1;
  for (unsigned attempt = 0; file < 0 && (attempt == 0 || errno == EEXIST); attempt++) {
    name->length = 0;
    kpar_text_print(name, "%s.%d.%u", path, (int)getpid(), attempt);
    file = open(name->bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  return file;
}

int kpar_file_replace(const char *path, struct kpar_text *text) {
  struct stat old;
  bool existed = stat(path, &old) == 0;
  if (existed && access(path, W_OK) != 0) return errno;
  struct kpar_text name = {0};
  int file = create_beside(path, &name);
  int error = file < 0 ? errno : 0;
  if (file >= 0) {
    if (existed) (void)fchmod(file, old.st_mode & 0777);
    if (!kpar_text_write(text, file) || fsync(file) != 0) error = errno;
    if (close(file) != 0 && !error) error = errno;
    if (!error && rename(name.bytes, path) != 0) error = errno;
    if (error) unlink(name.bytes);
  }
  kpar_text_free(&name);
  return error;
}

int kpar_folder_lock(const char *path) {
  enum { ATTEMPTS = 5000, PAUSE_MICROSECONDS = 2000 };
  char *copy = kpar_duplicate(path);
  int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  free(copy);
  for (int i = 0; folder >= 0 && i < ATTEMPTS; i++) {
    if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    usleep(PAUSE_MICROSECONDS);
  }
  return folder;
}

void kpar_folder_unlock(int folder) {
  if (folder < 0) return;
  flock(folder, LOCK_UN); /* closing is not enough if another thread has forked */
  close(folder);
}
