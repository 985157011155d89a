/* The files that must not outlive kparcc: temporary ones, and an output that is unfinished. */
#include "temporary.h"

#include "files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *temporary_root;
static const char *unfinished;

/* Like GCC, passes over a TMPDIR that is of no use, which includes one that nvcc would misread. */
static const char *make_temporary_root(void) {
  const char *parents[] = {environment("TMPDIR"), "/tmp", "/var/tmp", "."};
  for (size_t i = 0; i < COUNT(parents); i++) {
    if (!parents[i] || !is_plain_path(parents[i])) continue;
    Text name = {0};
    text_add(&name, "%s/kpar-XXXXXX", parents[i]);
    const char *made = mkdtemp(name.data);
    if (made) return made;
  }
  fail("cannot make a temporary folder: %s; set TMPDIR", strerror(errno));
}

const char *temporary(const char *name) {
  static unsigned count;
  if (!temporary_root) temporary_root = make_temporary_root();
  const char *folder = format("%s/%u", temporary_root, count++);
  if (mkdir(folder, 0700) != 0) fail("cannot make the folder %s: %s", folder, strerror(errno));
  return format("%s/%s", folder, name);
}

void set_unfinished(const char *path) { unfinished = path; }

void remove_unfinished(void) {
  struct stat status; /* of the name itself: /dev/stdout is a link, and may lead to a file */
  if (unfinished && lstat(unfinished, &status) == 0 && S_ISREG(status.st_mode)) unlink(unfinished);
  unfinished = NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  remove(path);
  return 0;
}

void clean_up(void) {
  remove_unfinished();
  if (temporary_root) nftw(temporary_root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  temporary_root = NULL;
}
