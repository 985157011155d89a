/* Changes to a preprocessed file, which keep the user's code at its own lines and columns.
 * The names that they add begin with `kpar_rw_`, which the emitters leave free. */
#ifndef KPAR_REWRITE_EDITS_H
#define KPAR_REWRITE_EDITS_H

#include "language/source.h"

struct edit {
  struct range range;
  const char *text;
  long rank;        /* orders the edits at one offset */
  struct range now; /* where its text lies afterwards */
};

/* A text with a newline in it gets lines of its own, which raise no warning. Ranges must not
 * overlap. */
struct edits {
  const struct source *source;
  LIST(struct edit) list;
};

void edit_replace(struct edits *edits, struct range range, const char *text);

/* Of two pairs round one piece of code, the earlier is the outer. */
void edit_before(struct edits *edits, size_t offset, const char *text);
void edit_after(struct edits *edits, size_t offset, const char *text);

/* One that was made in another list, as if it were made now. */
void edit_add(struct edits *edits, const struct edit *edit);

/* The text of a range once more, for use in an edit. */
const char *repeated_text(const struct source *source, struct range range);

/* The same with these edits, which lie in the range. */
const char *edited_text(struct edits *edits, struct range range);

struct source apply_edits(struct edits *edits);

/* Where an offset in the edited text comes from. */
size_t offset_before(const struct edits *edits, size_t offset);

#endif
