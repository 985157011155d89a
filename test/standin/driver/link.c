/* cuLink*: hands relocatable images to `nvcc -dlink`, through a temporary folder. */
#include "standin.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_INPUTS = 256 };

struct cu_link {
  char folder[32];
  char paths[MAX_INPUTS][48]; /* the output, the linker's messages, then the objects */
  int count;
  char *log; /* the caller's */
  size_t log_bytes;
  void *image;
};

enum { OUTPUT, MESSAGES, FIRST_OBJECT };

static const char *add_path(cu_link link, const char *suffix) {
  char path[sizeof *link->paths];
  snprintf(path, sizeof path, "%s/%d.%.3s", link->folder, (unsigned char)link->count, suffix);
  return memcpy(link->paths[link->count++], path, sizeof path);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as in cuda.h */
cu_result cuLinkCreate_v2(unsigned count, int *options, void **values, cu_link *result) {
  ENTER(NEEDS_CONTEXT);
  cu_link link = calloc(1, sizeof *link);
  if (!link) return CU_OUT_OF_MEMORY;
  for (unsigned i = 0; i < count; i++) {
    if (options[i] == CU_ERROR_LOG) link->log = values[i];
    if (options[i] == CU_ERROR_LOG_BYTES) link->log_bytes = (unsigned)(uintptr_t)values[i];
  }
  snprintf(link->folder, sizeof link->folder, "/tmp/standin-XXXXXX");
  if (!mkdtemp(link->folder)) {
    free(link);
    return ERROR_OPERATING_SYSTEM;
  }
  add_path(link, "gpu");
  add_path(link, "log");
  *result = link;
  return CU_OK;
}

cu_result cuLinkAddData_v2(cu_link link, int type, const void *image, size_t bytes,
                           /* NOLINTNEXTLINE(readability-non-const-parameter): as in cuda.h */
                           const char *name, unsigned count, int *options, void **values) {
  ENTER(NEEDS_CONTEXT);
  (void)count, (void)options, (void)values;
  call_note(" %s", name ? name : "");
  struct image header;
  if (type != CU_INPUT_FATBINARY || bytes < sizeof header || link->count == MAX_INPUTS)
    return ERROR_INVALID_VALUE;
  TRY(image_header(image, &header));
  if (!header.relocatable || header.size > bytes - sizeof header)
    return call_misused(ERROR_INVALID_IMAGE, "the image is cut short, or not relocatable");
  int file = open(add_path(link, "o"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return ERROR_OPERATING_SYSTEM;
  ssize_t written = write(file, (const char *)image + sizeof header, header.size);
  close(file);
  return written == (ssize_t)header.size ? CU_OK : ERROR_OPERATING_SYSTEM;
}

static void run_linker(cu_link link) {
  char *words[MAX_INPUTS + 4] = {STANDIN_FOLDER "/nvcc", "-dlink", "-o", link->paths[OUTPUT]};
  for (int i = FIRST_OBJECT; i < link->count; i++) words[4 + i - FIRST_OBJECT] = link->paths[i];
  int messages = open(link->paths[MESSAGES], O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (messages < 0) return;
  pid_t linker = spawn(words, (int[]){messages, messages}, 2);
  while (linker > 0 && waitpid(linker, NULL, 0) < 0 && errno == EINTR) continue;
  if (link->log && link->log_bytes) {
    ssize_t got = pread(messages, link->log, link->log_bytes - 1, 0);
    link->log[got > 0 ? got : 0] = '\0';
  }
  close(messages);
}

/* A failed link leaves no output. */
cu_result cuLinkComplete(cu_link link, void **image, size_t *bytes) {
  ENTER(NEEDS_CONTEXT);
  run_linker(link);
  int file = open(link->paths[OUTPUT], O_RDONLY | O_CLOEXEC);
  if (file < 0) return ERROR_UNKNOWN;
  struct stat status;
  size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
  free(link->image);
  link->image = size ? malloc(size) : NULL;
  bool complete = link->image && read(file, link->image, size) == (ssize_t)size;
  close(file);
  *image = link->image;
  if (bytes) *bytes = size;
  return complete ? CU_OK : ERROR_OPERATING_SYSTEM;
}

cu_result cuLinkDestroy(cu_link link) {
  ENTER(NEEDS_INIT);
  if (!link) return ERROR_INVALID_HANDLE;
  for (int i = 0; i < link->count; i++) unlink(link->paths[i]);
  rmdir(link->folder);
  free(link->image);
  free(link);
  return CU_OK;
}
