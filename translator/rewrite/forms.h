/* Forms of C that the checks refuse as they are, but that can be said in kpar's own terms.
 *
 * Each function returns whether the loop has its form, and if so has made the edits. The result is
 * checked like any other code, so a form need only see to it that the meaning stays. */
#ifndef KPAR_REWRITE_FORMS_H
#define KPAR_REWRITE_FORMS_H

#include "analysis/access.h"
#include "edits.h"
#include "uses.h"

struct form {
  struct unit *unit;
  const struct pragma *pragma;
  const struct nest *nest; /* may lack its loops and its analysis */
  struct edits *edits;
  struct report *warnings;
};

/* forms.c */
bool rewrite_form(const struct form *form);

/* The directive again, with other words for its name and without one clause, which may be null. */
const char *directive_as(const struct form *form, const char *name, const struct clause *without);

/* Puts the loop into a block, between these statements. `opening` ends with the directive. */
void surround(const struct form *form, const char *opening, const char *closing);

/* Gives each iteration a block that starts with these statements. */
void start_iterations(const struct form *form, const char *statements);

/* Whether it is made of constants, and of variables that the nest leaves alone. */
bool is_fixed_in(const struct nest *nest, const struct node *value);

/* As an expression of type long; null if that would not be exact. */
const char *trips_text(const struct unit *unit, const struct loop *loop);

/* counters.c */
bool split_header(const struct form *form);
bool rewrite_counters(const struct form *form);
bool rewrite_filter(const struct form *form);

/* searches.c */
bool rewrite_search(const struct form *form);
bool rewrite_extreme(const struct form *form);

/* work_arrays.c */
bool rewrite_allocations(const struct form *form);

/* callbacks.c */
bool rewrite_callback(const struct form *form);

#endif
