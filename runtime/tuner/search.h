/* Decides which choice of values to measure next. */
#ifndef KPAR_TUNER_SEARCH_H
#define KPAR_TUNER_SEARCH_H

#include "support/dictionary.h"
#include "tuner/axis.h"

/* Each choice is measured this often, and its best score counts. */
enum { KPAR_SAMPLES = 3 };

/* A choice is one candidate number for each axis. */
struct kpar_search {
  size_t axis_count;
  struct kpar_axis *axes;
  uint64_t *start; /* the program's defaults */
  uint64_t *choice;
};

/* The search keeps no state but `tried`, a table of kpar_measurement, so a later run can go on with
 * it. Sets `choice` to the next to measure and returns true, or to the best and returns false. */
bool kpar_search_advance(struct kpar_search *search, const struct kpar_dictionary *tried);

/* `choice` as words of the tuning file. Reading fails unless all are candidates. */
void kpar_search_write(const struct kpar_search *search, struct kpar_text *text);
bool kpar_search_read(struct kpar_search *search, const char *words);

#endif
