/* GCC makes a function of each parallel region, and counts its lines. But the notes for gcov call
 * it artificial, and so gcov leaves it out. That flag is the word after the function's name. */
#include "coverage.h"

#include "files.h"

#include <string.h>

static bool makes_notes(Arguments arguments) {
  return has_word(arguments, "--coverage") || has_word(arguments, "-coverage") ||
         has_word(arguments, "-ftest-coverage");
}

static const char *notes_of(const Job *job) {
  const char *prefix = job->linked ? side_file_prefix(job) : NULL;
  return prefix ? format("%s%s.gcno", prefix, stem_of(job->output))
                : format("%s.gcno", without_suffix(job->output));
}

/* Older versions pad a name with zeros to whole words. */
static void clear_flags(Text notes) {
  static const char region[] = "._omp_fn.";
  const char *end = notes.data + notes.length;
  for (char *at = notes.data; (at = memmem(at, (size_t)(end - at), region, strlen(region)));) {
    at += strlen(region);
    at += strspn(at, "0123456789");
    for (int zeros = 0; zeros < 4 && at < end && !*at; zeros++) at++;
    if (end - at >= 4 && !at[-1] && !memcmp(at, "\1\0\0", 4)) *at = 0;
  }
}

void reveal_kernels_to_gcov(const Job *job) {
  if (!job->output || !makes_notes(job->request->arguments)) return;
  const char *path = notes_of(job);
  Text notes = {0};
  if (!read_file(path, &notes)) return;
  clear_flags(notes);
  write_file(path, notes);
}
