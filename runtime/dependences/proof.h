/* A proof that a launch needs no watch, while it is being worked out. */
#ifndef KPAR_DEPENDENCES_PROOF_H
#define KPAR_DEPENDENCES_PROOF_H

#include "dependences/dependences.h"
#include "dependences/search.h"
#include "support/list.h"
#include "support/ranges.h"

/* Memory that the proof has made sure it can read. */
struct kpar_window {
  struct kpar_extent at;
  char *copy; /* of the device's; null if it is the host's */
};

struct kpar_proof {
  struct kpar_search search;
  struct kpar_interval *intervals; /* by formula */
  bool *is_evaluated;
  KPAR_LIST(struct kpar_window) windows;
  KPAR_LIST(struct kpar_extent) loaded; /* which the kernel must not change */
  size_t budget;                        /* of the bytes that it may still load */
  bool reads_any_table;                 /* of pointers, whatever the budget */
  bool has_failed;
};

/* Values in memory. */
struct kpar_slots_run {
  const char *first;
  size_t count, stride;
};

/* proof.c. Either may fail the proof. */
struct kpar_interval kpar_interval_of(struct kpar_proof *proof, unsigned formula);

/* The slots that `load` reads at these addresses, where `extra` more bytes can be read too. There
 * are none if they cannot be. */
struct kpar_slots_run kpar_open_slots(struct kpar_proof *proof, const struct kpar_formula *load,
                                      struct kpar_interval addresses, size_t extra);

/* Of a run's values, and of the steps from each to the next. */
struct kpar_summary {
  struct kpar_interval values, steps;
  unsigned long step_bits; /* their OR */
};
struct kpar_summary kpar_summarise(const struct kpar_formula *load, struct kpar_slots_run run);

/* Calls `action(arguments, bytes, is_signed)` with constants for the usual types of a load, so that
 * an inlined loop gets a copy for each. */
#define KPAR_FOR_TYPE(load, action, ...)                                                           \
  ((load)->bytes == 8                        ? action(__VA_ARGS__, 8, true)                        \
   : (load)->bytes == 4 && (load)->is_signed ? action(__VA_ARGS__, 4, true)                        \
   : (load)->bytes == 4                      ? action(__VA_ARGS__, 4, false)                       \
                        : action(__VA_ARGS__, (load)->bytes, (load)->is_signed))

/* rows.c: all is proven if the lattices are apart, and no row that is written shares a byte with
 * another. */
enum kpar_proven kpar_prove_rows(struct kpar_proof *proof, const struct kpar_test *with_extents,
                                 bool lattices_are_apart);

#endif
