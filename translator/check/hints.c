/* Gathers each loop's hints, in whichever spelling, into one set. */
#include "language/openmp.h"
#include "rules.h"

static struct hints *hints_for(struct unit *unit, const struct node *loop) {
  void **hints = map_place2(&unit->hints, loop, NULL);
  if (*hints) return *hints;
  *APPEND(unit->hinted_loops) = (struct node *)loop;
  return *hints = NEW(struct hints);
}

static void adopt(struct unit *unit, const struct node *loop) {
  line_list lines = pragmas_before(&unit->source, offset_of(loop));
  EACH (line, lines) {
    bool is_simd = (*line)->kind == LINE_OPENMP && (*line)->dropped && (*line)->openmp &&
                   (*line)->openmp->constructs == OMP_SET(OMP_SIMD);
    if (is_simd) hints_for(unit, loop)->independent = hints_for(unit, loop)->vectorize = true;
    if ((*line)->kind != LINE_HINT) continue;
    add_vendor_hint(hints_for(unit, loop), *line);
    (*line)->dropped = true;
  }
}

void adopt_vendor_hints(struct unit *unit, const struct node *code) {
  EACH_IN_TEXT (node, code)
    if (is_loop(node)) adopt(unit, node);
}

void add_hint(struct unit *unit, const struct pragma *pragma) {
  const struct node *loop = governed(pragma), *amount = clause_value(pragma, CLAUSE_AMOUNT);
  enum directive_kind kind = pragma_kind(pragma);
  while (loop->kind == NODE_DIRECTIVE &&
         (is_hint(pragma_kind(loop->pragma)) || is_parallel(pragma_kind(loop->pragma))))
    loop = child(loop, 0);
  if (!is_loop(loop)) {
    error_at(unit, pragma->offset, "'%s' must stand before a loop", pragma->syntax.name);
    return;
  }
  if (amount && (!is_integer_constant(amount) || amount->integer < 1)) {
    error_at(unit, offset_of(amount), "'%s' takes a constant of at least 1", pragma->syntax.name);
    return;
  }
  adopt(unit, loop);
  struct hints *hints = hints_for(unit, loop);
  if (kind == DIRECTIVE_UNROLL)
    hints->unroll = true, hints->unroll_count = amount ? (long)amount->integer : 0;
  hints->independent |= kind == DIRECTIVE_IVDEP || kind == DIRECTIVE_SIMD;
  hints->vectorize |= kind == DIRECTIVE_VECTORIZE || kind == DIRECTIVE_SIMD;
}
