/* Remembers walks through resident memory, so that a launch on a resident table of many rows costs
 * no more than one on an array. */
#include "memory/mirrors.h"
#include "memory/stages.h"

enum { MAX_MEMOS = 256, MAX_USES = 8 };

struct memo {
  uintptr_t pointer;
  const struct kpar_layout *layout;
  /* One for each device allocation and kind of use, as far as they go. */
  struct kpar_use uses[MAX_USES];
  unsigned use_count;
};

static KPAR_LIST(struct memo) memos;

static struct memo *find(uintptr_t pointer, const struct kpar_layout *layout) {
  static unsigned long epoch;
  if (epoch != kpar_residence_epoch) memos.count = 0;
  epoch = kpar_residence_epoch;
  KPAR_EACH (memo, memos)
    if (memo->pointer == pointer && memo->layout == layout) return memo;
  return NULL;
}

bool kpar_memo_recall(uintptr_t pointer, const struct kpar_layout *layout, unsigned root) {
  const struct memo *memo = find(pointer, layout);
  for (unsigned i = 0; memo && i < memo->use_count; i++)
    KPAR_APPEND(kpar_frame.uses) = (struct kpar_use){memo->uses[i].at, memo->uses[i].flags, root};
  return memo != NULL;
}

void kpar_memo_record(const struct kpar_touch *first, const struct kpar_touch *end) {
  if (find(first->pointer, first->layout)) return;
  struct memo memo = {.pointer = first->pointer, .layout = first->layout};
  const struct kpar_store *stores[MAX_USES];
  for (const struct kpar_touch *touch = first; touch < end; touch++) {
    if (!touch->layout) continue; /* a hull, whose parts are there too */
    if (!kpar_wholly_resident(touch->at)) return;
    if (!touch->flags) continue;
    const struct kpar_store *store = kpar_mirror_at(touch->at.start)->store;
    struct kpar_extent at = {touch->at.start + touch->shift, touch->at.end + touch->shift};
    unsigned i = 0;
    while (i < memo.use_count && i < MAX_USES - 1 &&
           (stores[i] != store || memo.uses[i].flags != touch->flags))
      i++;
    if (i == memo.use_count) {
      stores[i] = store;
      memo.uses[memo.use_count++].at = at;
    }
    memo.uses[i].at = kpar_hull(memo.uses[i].at, at);
    memo.uses[i].flags |= touch->flags;
  }
  if (memos.count == MAX_MEMOS) memos.count = 0;
  KPAR_APPEND(memos) = memo;
}
