/* Memory that is lent to a call. There are seldom more than a few loans, so they are in a list. */
#include "coherence/loans.h"

#include "coherence/pages.h"
#include "core/busy.h"
#include "support/list.h"

#include <pthread.h>

struct loan {
  struct kpar_extent at;
  uintptr_t borrower;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static KPAR_LIST(struct loan) loans;

void kpar_loans_lock(void) {
  kpar_busy_begin();
  pthread_mutex_lock(&lock);
}

void kpar_loans_unlock(void) {
  pthread_mutex_unlock(&lock);
  kpar_busy_end();
}

bool kpar_loans_add(struct kpar_extent extent, uintptr_t borrower) {
  kpar_loans_lock();
  bool is_new = true;
  KPAR_EACH (loan, loans) is_new &= loan->borrower != borrower || !kpar_covers(loan->at, extent);
  if (is_new) KPAR_APPEND(loans) = (struct loan){extent, borrower};
  bool guarded = kpar_any_page(extent, KPAR_GUARDED);
  kpar_loans_unlock();
  return guarded;
}

bool kpar_loans_end(uintptr_t borrower, uintptr_t heir) {
  bool any = false;
  kpar_loans_lock();
  for (size_t i = loans.count; i-- > 0;) {
    if (loans.items[i].borrower != borrower) continue;
    any = true;
    loans.items[i].borrower = heir;
    if (!heir) loans.items[i] = loans.items[--loans.count];
  }
  kpar_loans_unlock();
  return any;
}

void kpar_loans_end_in(struct kpar_extent extent) {
  kpar_loans_lock();
  for (size_t i = loans.count; i-- > 0;)
    if (kpar_covers(extent, loans.items[i].at)) loans.items[i] = loans.items[--loans.count];
  kpar_loans_unlock();
}

struct kpar_extent kpar_first_lent(struct kpar_extent pages) {
  struct kpar_extent first = {0};
  KPAR_EACH (loan, loans) {
    struct kpar_extent lent = kpar_common(kpar_pages_round(loan->at), pages);
    if (kpar_length(lent) && (!kpar_length(first) || lent.start < first.start)) first = lent;
  }
  return first;
}
