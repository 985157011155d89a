/* A scan's body runs more than once, so all that it changes must be in `final`, and stay there. */
#include "rules.h"

/* Whether a final statement stores where the accumulator points, as a compaction does. */
static bool scatters(const struct nest *scan, const struct access *write) {
  EACH_NODE (node, is_in_call(write) ? NULL : write->lvalue)
    if (map_get(&scan->partials, node)) return true;
  return false;
}

/* Two elements of one array are only known to meet if their subscripts are alike. */
static bool are_other_elements(const struct nest *scan, const struct access *a,
                               const struct access *b) {
  size_t pointers;
  return !is_own(scan->analysis, a) && a->address.term != b->address.term &&
         origin_of(a->address, &pointers) == origin_of(b->address, &pointers) &&
         a->bytes == b->bytes;
}

static bool are_other_rows(const struct access *a, const struct access *b) {
  return a->lvalue && b->lvalue && step_back(a->lvalue) && step_back(b->lvalue) &&
         root_of(a->lvalue) == root_of(b->lvalue) &&
         !same_expression(step_back(a->lvalue), step_back(b->lvalue));
}

static void check_reads_of(const struct nest *scan, struct access *const *write) {
  struct analysis *analysis = scan->analysis;
  EACH (each, analysis->accesses) {
    const struct access *read = *each;
    if (read->in_final || !(read->kind & ACCESS_READ) ||
        !locations_overlap(&analysis->locations, read->address.location,
                           (*write)->address.location))
      continue;
    if (may_follow_final(write, each) && !are_other_elements(scan, *write, read)) {
      add_note(error_at(scan->unit, offset_of(read->site),
                        "this may read what 'final' wrote, which the other runs of the body do not "
                        "see; read it into a local variable before the final statement"),
               offset_of((*write)->site), "written here");
      return;
    }
    if (!is_own(analysis, *write) && scatters(scan, *write) && !are_other_rows(*write, read)) {
      add_note(error_at(scan->unit, offset_of((*write)->site),
                        "this may overwrite an element that another iteration has yet to read; "
                        "write to a second array"),
               offset_of(read->site), "read here");
      return;
    }
  }
}

void check_scan(const struct nest *scan) {
  EACH (each, scan->analysis->accesses) {
    const struct access *access = *each;
    bool writes = access->kind & ACCESS_WRITE;
    if (access->in_final && writes) check_reads_of(scan, each);
    if (access->in_final ||
        !(access->kind & ACCESS_OUTPUT || (writes && !is_own(scan->analysis, access))))
      continue;
    bool unseen = access->site->kind == NODE_CALL && is_unseen(call_kind(access->site));
    add_note(error_at(scan->unit, offset_of(access->site),
                      "the body of a scan may run more than once, so this side effect needs "
                      "'#pragma kpar final' before its statement%s",
                      unseen ? "; if the function has none, declare it __attribute__((pure))" : ""),
             scan->offset, "in this scan");
  }
}
