/* Refuses jumps that enter or leave a statement which must run whole. */
#include "rules.h"

void check_jumps_in(struct unit *unit, const struct function *function, const struct node *region,
                    const char *what) {
  node_list crossings = crossing_jumps(region);
  EACH (crossing, crossings)
    if ((*crossing)->kind == NODE_CASE)
      error_at(unit, offset_of(*crossing),
               "this label lets a switch jump into %s; put the whole switch inside or outside",
               what);
  if (!find_kind(region, NODE_LABEL)) return;
  EACH_IN_TEXT (jump, function->body)
    if (jump->kind == NODE_GOTO && jump->label && !in_range(region->range, offset_of(jump)) &&
        in_range(region->range, jump->label->offset))
      add_note(error_at(unit, offset_of(jump),
                        "'goto' jumps into %s; move the label before the directive", what),
               jump->label->offset, "the label is here");
}

void check_jumps_out(struct unit *unit, const struct node *region, bool may_continue,
                     const char *what) {
  node_list crossings = crossing_jumps(region);
  EACH (jump, crossings) {
    enum node_kind kind = (*jump)->kind;
    if (kind == NODE_CASE || (may_continue && kind == NODE_CONTINUE)) continue;
    error_at(unit, offset_of(*jump), "'%s' would leave %s%s",
             kind == NODE_BREAK      ? "break"
             : kind == NODE_CONTINUE ? "continue"
             : kind == NODE_RETURN   ? "return"
                                     : "goto",
             what,
             may_continue ? ", whose iterations have no order; use 'continue', and record what was "
                            "found with a reduction"
                          : "; put the rest under an 'if' instead");
  }
}
