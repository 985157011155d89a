/* The tuning file, version 1. docs/tuning.md describes its format. */
#ifndef KPAR_TUNER_TUNING_FILE_H
#define KPAR_TUNER_TUNING_FILE_H

#include "support/dictionary.h"

#include <stdbool.h>

/* The measurements of one choice of values. A lower score is better. */
struct kpar_measurement {
  unsigned samples;
  double score;
};

/* What is known of one problem. Problems and choices are kept as the words of their lines. */
struct kpar_record {
  char *chosen;                 /* null until the search has settled */
  struct kpar_dictionary tried; /* of kpar_measurement, by choice */
  bool changed;                 /* by this process */
};

/* Adds the file's records, by problem. A missing or empty file has none. One that cannot be used is
 * reported, adds nothing, and gives false. */
bool kpar_tuning_file_read(const char *path, struct kpar_dictionary *records);

/* Merges the changed records into what the file holds by now. Failure is reported, leaves the file
 * as it was, and gives false. */
bool kpar_tuning_file_update(const char *path, const struct kpar_dictionary *records);

/* Of the word at `at`, in which quotes may enclose spaces. 0 for none, or a malformed one. */
size_t kpar_tuning_word_length(const char *at);

#endif
