/* Whether data may stay on the device, and the ways in which it comes back for good. */
#ifndef KPAR_COHERENCE_RESIDENCE_H
#define KPAR_COHERENCE_RESIDENCE_H

#include "coherence/pages.h"

/* Before any block is watched. */
void kpar_residence_prepare(void);

/* These take the memory lock, unless this thread has it. */

/* Lends memory to a call; see loans.h. */
void kpar_lend(struct kpar_extent extent, enum kpar_host_use use, uintptr_t borrower);

/* Lets the host use the extent now, without faults. A later launch may guard it again. */
void kpar_host_uses(struct kpar_extent extent, enum kpar_host_use use);

/* Gives each side what the other has written to exported objects; see exports.h. */
void kpar_residence_settle(void);

/* Before a library is loaded or unloaded: all comes back, and the next launch looks at the files.
 */
void kpar_residence_recheck(void);

/* Nothing is guarded from now on. The cause is told if there is one; it must last. */
void kpar_residence_stop(const char *cause);

/* Before the device is lost: all comes back, even what the program has the address of. */
void kpar_residence_withdraw(void);

/* This thread is about to leave some of its frames without running their cleanup functions. */
void kpar_residence_unwind(void);

/* Another thread is. */
void kpar_residence_unwind_others(void);

/* The rest needs the memory lock. */

/* Decides whether pages may be guarded in this turn. It may end mirrors. */
void kpar_residence_decide(void);

/* If nothing may be guarded, says why, once, and returns true. */
bool kpar_residence_explain(void);

/* Gives the object the span that may be guarded now, which may be empty. */
void kpar_find_span(struct kpar_object *object);

/* Puts it on the device ahead of a launch, if it can be guarded and there is room. */
void kpar_residence_send(struct kpar_object object, bool writes, const char *text,
                         enum kpar_copy_cause cause);

/* Memory of the stack may be guarded until its scope is left. Static memory needs none. */
void kpar_residence_enter(struct kpar_extent section, const void *scope);
void kpar_residence_leave(const void *scope);

/* The extent is no longer what it was. */
void kpar_residence_end(struct kpar_extent extent, enum kpar_host_use use);

/* After a reset that the runtime has only noticed afterwards. */
void kpar_residence_after_reset(void);

#endif
