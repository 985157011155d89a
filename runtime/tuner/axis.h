/* The candidates of an output, numbered from 0. */
#ifndef KPAR_TUNER_AXIS_H
#define KPAR_TUNER_AXIS_H

#include "support/text.h"

#include <kpar.h>

struct kpar_axis {
  const kpar_variable_info *info;
  bool fixed;    /* it has no candidates, so the default stays */
  uint64_t last; /* the highest number */
  uint64_t skip; /* of a range: 1 if its lower end is open */
  kpar_datum step;
};

struct kpar_axis kpar_axis_of(const kpar_variable_info *info);

/* Leaves `value` alone if the axis is fixed. */
void kpar_axis_value(const struct kpar_axis *axis, uint64_t number, kpar_datum *value);

/* The candidate that equals `value`; else the nearest of a range, or the first of a set. */
uint64_t kpar_axis_nearest(const struct kpar_axis *axis, const kpar_datum *value);

/* Values as words of the tuning file. Reading fails if the word is no candidate. */
void kpar_datum_write(struct kpar_text *text, kpar_value_type type, const kpar_datum *value);
void kpar_axis_write(struct kpar_text *text, const struct kpar_axis *axis, uint64_t number);
bool kpar_axis_read(const struct kpar_axis *axis, const char *word, size_t length,
                    uint64_t *number);

/* Differs, in all likelihood, between two axes whose candidates differ. */
uint32_t kpar_axis_fingerprint(const struct kpar_axis *axis);

#endif
