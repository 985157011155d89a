/* What the tuner knows of each problem: a request's inputs and outputs on this hardware. */
#ifndef KPAR_TUNER_PROBLEMS_H
#define KPAR_TUNER_PROBLEMS_H

#include "tuner/search.h"
#include "tuner/tuning_file.h"

struct kpar_problem {
  struct kpar_record *record;
  struct kpar_search search; /* its choice is the next to try, or the settled one */
};

/* Null for a new one, once there are too many. */
struct kpar_problem *kpar_problem_of(size_t input_count, const kpar_value *inputs,
                                     size_t output_count, const kpar_value *outputs);

/* Counts the score of a choice, given as words, and moves the search on when it has enough. */
void kpar_problem_add_sample(struct kpar_problem *problem, const char *choice, double score);

/* Saving does nothing unless there is news, and the file has been usable so far. */
void kpar_problems_load(const char *file);
void kpar_problems_save(void);
void kpar_problems_save_if_due(void);

#endif
