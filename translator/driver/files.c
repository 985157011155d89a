/* Paths and whole files. */
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *suffix_of(const char *path) {
  const char *dot = strrchr(base_name(path), '.');
  return dot ? dot : "";
}

const char *without_suffix(const char *path) {
  return format("%.*s", (int)(strlen(path) - strlen(suffix_of(path))), path);
}

const char *stem_of(const char *path) { return without_suffix(base_name(path)); }

bool is_plain_path(const char *path) { return !strpbrk(path, ",$`\"'\\\n"); }

bool is_regular_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_pipe(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool is_program(const char *path) {
  return is_regular_file(path) && access(path, X_OK) == 0;
}

const char *find_program(const char *name) {
  if (strchr(name, '/')) return is_program(name) ? name : NULL;
  const char *search = environment("PATH");
  Words folders = split_at(search ? search : "/bin:/usr/bin", ':');
  for (size_t i = 0; i < folders.count; i++) {
    const char *path = format("%s/%s", folders.items[i], name);
    if (is_program(path)) return path;
  }
  return NULL;
}

int open_regular_file(const char *path) {
  return is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

bool read_descriptor(int descriptor, Text *text) {
  char piece[1 << 16];
  ssize_t size = 0;
  do {
    text_append(text, piece, (size_t)size);
    size = read(descriptor, piece, sizeof piece);
  } while (size > 0);
  return size == 0;
}

bool read_file(const char *path, Text *text) {
  text->length = 0;
  int descriptor = open_regular_file(path);
  if (descriptor < 0) return false;
  bool whole = read_descriptor(descriptor, text);
  close(descriptor);
  return whole;
}

void write_file(const char *path, Text text) {
  FILE *file = fopen(path, "we");
  if (!file || (text.length && fwrite(text.data, text.length, 1, file) != 1) || fclose(file) != 0)
    fail("cannot write %s: %s", path, strerror(errno));
}

void make_folders(const char *path) {
  for (size_t end = 1, length = strlen(path); end <= length; end++) {
    if (end < length && path[end] != '/') continue;
    const char *folder = format("%.*s", (int)end, path);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
      fail("cannot make the folder %s: %s", folder, strerror(errno));
  }
}
