/* kparcc: does what cc would do with its arguments, and translates the C files with directives. */
#include "build.h"
#include "options.h"
#include "process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Counts the runs of kparcc above this one. */
#define DEPTH_VARIABLE "KPAR_DRIVER_DEPTH"
enum { MAX_DEPTH = 4 };

/* ROOT/bin/kparcc, after every symbolic link. */
static const char *find_root(void) {
  char *path = realpath("/proc/self/exe", NULL);
  if (!path) fail("cannot find kparcc's own folder: %s", strerror(errno));
  for (int i = 0; i < 2 && strrchr(path, '/'); i++) *strrchr(path, '/') = '\0';
  const char *root = format("%s", path);
  free(path);
  return root;
}

/* The host compiler may lead back to kparcc, as mpicc does with OMPI_CC=kparcc. The outermost run
 * then does the work, and the others only pass its commands on. */
static bool is_nested(const Request *request) {
  const char *text = environment(DEPTH_VARIABLE);
  long depth = text ? strtol(text, NULL, 10) : 0;
  if (depth >= MAX_DEPTH)
    fail("the host compiler '%s' is kparcc itself; name GCC or Clang with --kpar-cc",
         request->compiler.items[0]);
  setenv(DEPTH_VARIABLE, format("%ld", depth + 1), 1);
  return depth > 0;
}

int main(int argc, char **argv) {
  Words words = {0};
  for (int i = 1; i < argc; i++) words_push(&words, argv[i]);
  Request request = read_request(words);
  if (request.help) print_help();
  if (request.version) puts("kparcc " KPAR_VERSION);
  if (request.help || request.version) return 0;
  request.root = find_root();
  request.headers = format("%s/libexec/kpar/include", request.root);
  start_processes(request.verbose);
  int status = is_nested(&request) ? pass_on(&request) : build(&request);
  stop_if_signalled();
  return status;
}
