/* Reads the header of a `for`, if its trips can be counted before it starts. */
#include "nest.h"

#include <stdlib.h>

struct reader {
  struct loop *loop;
  struct loop_problem *problem;
};

/* `text` may have one %s, for the index. */
static bool refuse(struct reader reader, const struct node *at, const char *text) {
  const struct loop *loop = reader.loop;
  if (reader.problem)
    *reader.problem = (struct loop_problem){at ? at : loop->node,
                                            format(text, loop->index ? loop->index->name : "")};
  return false;
}

static bool is_countable(const struct type *type) {
  return is_integer(type) && type->basic && type->size <= 8;
}

static void find_index(struct loop *loop, const struct node *start) {
  if (is_kind(start, NODE_DECLARATIONS)) {
    const struct node *declared = NULL;
    EACH_CHILD (each, start) {
      if (each->variable->is_hidden) continue;
      if (declared) return;
      declared = each;
    }
    if (!declared || !child(declared, 0) || child(declared, 0)->kind == NODE_LIST) return;
    loop->index = declared->variable;
    loop->first = child(declared, 0);
  } else if (is_kind(expression_of(start), NODE_ASSIGN)) {
    loop->index = named_variable(child(expression_of(start), 0));
    loop->first = child(expression_of(start), 1);
    loop->outlives = true;
  }
}

static bool read_start(struct reader reader) {
  struct loop *loop = reader.loop;
  const struct node *start = child(loop->node, LOOP_START);
  find_index(loop, start);
  if (!loop->index)
    return refuse(reader, start,
                  "a parallel loop must start by setting one index variable, as in 'for (int i = "
                  "0; ...)'; move anything else before the directive");
  const struct type *type = loop->index->type;
  loop->pointer = is_object_pointer(type) && !type->element->is_incomplete;
  loop->is_unsigned = is_integer(type) && !type->is_signed;
  loop->bits = (unsigned)type->size * 8;
  if (!type->is_atomic && (loop->pointer || (is_countable(type) && !is_bool(type)))) return true;
  if (reader.problem)
    *reader.problem = (struct loop_problem){
        start, format("the index '%s' has type '%s'; count with an integer of at most 64 bits or "
                      "a pointer to a complete type, and compute the value from it",
                      loop->index->name, type->spelling)};
  return false;
}

static enum relation relation_of(enum operation op, bool index_first) {
  switch (op) {
  case OP_LESS: return index_first ? BELOW : ABOVE;
  case OP_AT_MOST: return index_first ? AT_MOST : AT_LEAST;
  case OP_GREATER: return index_first ? ABOVE : BELOW;
  case OP_AT_LEAST: return index_first ? AT_LEAST : AT_MOST;
  default: return UNEQUAL;
  }
}

static bool read_condition(struct reader reader) {
  struct loop *loop = reader.loop;
  const struct node *test = bare(child(loop->node, LOOP_CONDITION));
  bool compares = is_kind(test, NODE_BINARY) && (is_relation(test->op) || test->op == OP_UNEQUAL);
  bool index_first = compares && named_variable(child(test, 0)) == loop->index;
  if (!compares || index_first == (named_variable(child(test, 1)) == loop->index))
    return refuse(reader, test,
                  "the condition of a parallel loop must compare '%s' itself with a bound, by <, "
                  "<=, >, >= or !=; test anything else in the body");
  loop->relation = relation_of(test->op, index_first);
  loop->bound = child(test, index_first);
  loop->compared_as = loop->bound->type->plain;
  if (loop->pointer || is_countable(loop->compared_as)) return true;
  if (reader.problem)
    *reader.problem = (struct loop_problem){
        loop->bound, format("the bound has type '%s'; compute an integer bound before the loop",
                            loop->compared_as->spelling)};
  return false;
}

static bool read_step(struct reader reader) {
  struct loop *loop = reader.loop;
  const struct node *step = expression_of(child(loop->node, LOOP_STEP));
  const struct update *update = step ? match_update(bare(step)) : NULL;
  if (!update || !has_op(update, REDUCE_ADD) || named_variable(update->object) != loop->index ||
      update->operands.count > 1)
    return refuse(reader, step,
                  "a parallel loop must advance only '%s', by ++, --, += or -=; compute other "
                  "values from it in the body");
  loop->subtracts = update->subtracts;
  loop->step = update->subtracts ? -1 : 1;
  if (!update->operands.count) return true;
  loop->step_size = update->operands.items[0];
  /* As it is before it is converted to the index's type. */
  const struct node *size = loop->step_size;
  while (size->kind == NODE_CAST && size->is_implicit) size = child(size, 0);
  if (!is_countable(size->type))
    return refuse(reader, size, "the step of a parallel loop must be an integer");
  if (has_value(size, 0)) return refuse(reader, size, "the step is 0, so this loop never ends");
  unsigned long amount = size->is_constant ? (unsigned long)size->integer : 0;
  if (update->subtracts) amount = -amount;
  /* Unsigned arithmetic spells a step down as a large step up. */
  loop->step = loop->bits > 32 ? (long)amount : (int)amount;
  return true;
}

static bool read_direction(struct reader reader) {
  const struct loop *loop = reader.loop;
  if (!loop->step || loop->relation == UNEQUAL || (loop->step > 0) == counts_up(loop)) return true;
  if (loop->is_unsigned && counts_up(loop)) return true;
  return refuse(reader, child(loop->node, LOOP_STEP),
                "this step moves '%s' away from its bound; reverse the step or the comparison");
}

static bool may_overrun(const struct loop *loop) {
  if (!loop->step) return true;
  bool single = loop->step == 1 || loop->step == -1;
  if (loop->pointer) return loop->relation == UNEQUAL && !single;
  bool same_width = loop->compared_as->size * 8 == loop->bits;
  if (loop->relation == UNEQUAL) return !single || !same_width;
  if ((loop->step > 0) != counts_up(loop)) return true;
  /* Signed overflow is undefined in the serial loop too. */
  if (!loop->is_unsigned && loop->bits >= 32 && (counts_up(loop) || loop->compared_as->is_signed))
    return false;
  return !(single && same_width && (loop->relation == BELOW || loop->relation == ABOVE));
}

long trips_over(const struct loop *loop, wide distance) {
  wide size = loop->step > 0 ? loop->step : -(wide)loop->step;
  wide span = (loop->step > 0 ? distance : -distance) +
              (loop->relation == AT_MOST || loop->relation == AT_LEAST);
  bool wraps = loop->relation == UNEQUAL ? span < 0 : (loop->step > 0) != counts_up(loop);
  if (wraps || span > 1L << 60 || span < -(1L << 60)) return -1;
  return span > 0 ? (long)((span - 1) / size + 1) : 0;
}

bool read_loop(const struct node *node, struct loop *loop, struct loop_problem *problem) {
  struct reader reader = {loop, problem};
  *loop = (struct loop){.node = node};
  if (node->kind != NODE_FOR || !read_start(reader) || !read_condition(reader) ||
      !read_step(reader) || !read_direction(reader))
    return false;
  loop->may_overrun = may_overrun(loop);
  bool is_constant =
      loop->step && is_integer_constant(loop->first) && is_integer_constant(loop->bound);
  loop->trips = is_constant ? trips_over(loop, loop->bound->integer - loop->first->integer) : -1;
  return true;
}
