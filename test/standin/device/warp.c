/* Warp functions: the lanes of a mask wait for each other, and exchange values. */
#include "device.h"

#define EACH_LANE(lane, mask)                                                                      \
  for (unsigned rest = (mask), lane; rest && (lane = (unsigned)__builtin_ctz(rest), true);         \
       rest &= rest - 1)

/* The lanes of `party` whose value is `value`. */
static unsigned lanes_with(const struct warp *warp, unsigned party, unsigned long long value) {
  unsigned found = 0;
  EACH_LANE(lane, party) found |= (unsigned)(warp->lanes[lane].value == value) << lane;
  return found;
}

static unsigned long long result_of(const struct warp *warp, unsigned party,
                                    const struct thread *thread) {
  switch (thread->kind) {
  case STANDIN_BALLOT: return party & ~lanes_with(warp, party, 0);
  case STANDIN_MATCH: return lanes_with(warp, party, thread->value);
  case STANDIN_SHUFFLE:
    if (party >> thread->source & 1) return warp->lanes[thread->source].value;
    break;
  case STANDIN_SYNC: break;
  }
  return GARBAGE * 0x0101010101010101U;
}

/* A lane that waits with another mask may still come to this meeting later. */
static void try_release(struct warp *warp, const struct thread *waiter) {
  unsigned party = waiter->mask & warp->live;
  if (party & ~warp->meeting) return;
  EACH_LANE(lane, party) {
    if (warp->lanes[lane].mask != waiter->mask) return;
  }
  EACH_LANE(lane, party) {
    struct thread *thread = &warp->lanes[lane];
    if (thread->kind != waiter->kind)
      device_fault(ERROR_ILLEGAL_INSTRUCTION, "the lanes %#x are in different warp functions",
                   party);
    thread->result = result_of(warp, party, thread);
  }
  warp->meeting &= ~party;
  warp->ready |= party;
}

void warp_recheck(struct warp *warp) {
  EACH_LANE(lane, warp->meeting) {
    if (warp->meeting >> lane & 1) try_release(warp, &warp->lanes[lane]);
  }
}

unsigned long long standin_meet(enum standin_collective kind, unsigned mask,
                                unsigned long long value, unsigned source) {
  if (!(mask >> current_lane & 1))
    device_fault(ERROR_ILLEGAL_INSTRUCTION, "the mask %#x leaves out the calling lane", mask);
  struct thread *thread = &current_warp->lanes[current_lane];
  thread->kind = kind;
  thread->mask = mask;
  thread->value = value;
  thread->source = source % STANDIN_WARP;
  current_warp->meeting |= 1U << current_lane;
  try_release(current_warp, thread);
  fiber_pause();
  return thread->result;
}
