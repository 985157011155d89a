/* Fits a tiled schedule to the host.
 *
 * There the runtime does not know which objects a kernel reaches, so the schedule itself tests that
 * what one pointer writes lies apart from what the others use. And it is printed as C from the
 * tree, which is done only for plain arithmetic on arrays. */
#include "draft.h"

#include "passes/passes.h"

#include <string.h>

enum {
  STATE_BYTES = 32 << 10,
  LANES = 8,
  DEPTH = 16,
  WIDTH_BYTES = 1024,
  MOST_UNROLLED_NODES = 40
};

/* What emit/host_code.c can print. */

static bool is_plain(const struct type *type) {
  if (type->is_volatile || type->is_atomic || type->is_under_aligned || has_open_size(type))
    return false;
  return is_pointer(type) || is_array(type)
             ? is_plain(type->element)
             : is_real(type) && type->basic && type->size <= sizeof(long);
}

static bool is_in_reach(const struct draft *draft, const struct variable *variable) {
  const struct argument *argument = argument_for(draft->kernel, variable);
  if (variable->is_thread_local || variable->is_thread_private) return false;
  if (argument) return argument->kind == KPAR_ARGUMENT_OBJECT || is_scalar(argument->type);
  return variable->is_generated ||
         (is_local(variable) && is_scalar(variable->type) && !variable->has_cleanup);
}

static bool is_printable(const struct draft *draft, const struct node *node) {
  if (node->gpu_problem || (node->type && !is_plain(node->type))) return false;
  switch (node->kind) {
  case NODE_VARIABLE: return is_in_reach(draft, node->variable);
  case NODE_DECLARE: return is_plain(node->variable->type) && is_in_reach(draft, node->variable);
  case NODE_CONSTANT:
    return (node->type && is_integer(node->type)) || __builtin_isfinite(node->number.real);
  case NODE_CALL:
    return calls_library(node) && !has_effects(node) &&
           has_one_meaning(draft->kernel->nest, node->function->name, node->function);
  case NODE_INDEX: return !node->loop->pointer;
  case NODE_ELEMENT:
  case NODE_SEQUENCE:
  case NODE_EVALUATE:
  case NODE_BLOCK:
  case NODE_DECLARATIONS:
  case NODE_IF:
  case NODE_DO:
  case NODE_CONTINUE:
  case NODE_BY_TILES: return true;
  default: return node->kind >= NODE_LOAD && node->kind <= NODE_CHOICE;
  }
}

/* Extents. */

/* The bytes that an access may touch. */
struct footprint {
  const struct atom *base;
  const struct access *access;
  const char *low, *high;
  bool is_written;
};
typedef LIST(struct footprint) footprint_list;

static const char *base_text(const struct draft *draft, const struct atom *base) {
  if (!base || (base->kind != ATOM_ADDRESS && base->kind != ATOM_LOAD)) return NULL;
  bool is_object = base->kind == ATOM_ADDRESS;
  const struct argument *argument =
      argument_for(draft->kernel, is_object ? base->variable : variable_at(base->address));
  if (!argument || is_object != (argument->kind == KPAR_ARGUMENT_OBJECT) ||
      (!is_object && !is_pointer(argument->type)))
    return NULL;
  return format("(long)%s", is_object ? argument->host : argument_value(draft->kernel, argument));
}

static bool add_footprint(struct draft *draft, const struct use *use, footprint_list *footprints) {
  struct terms *terms = &draft->analysis->terms;
  const struct term *address = use->access->address.term;
  const struct atom *base = base_of(address);
  const char *start = base_text(draft, base);
  if (!start) return false;
  const struct term *offset = sum_term(terms, address, atom_term(terms, base), -1);
  const char *low = offset_bound(draft, offset, false), *high = offset_bound(draft, offset, true);
  if (!low || !high) return false;
  if (use->access->address.wraps) /* then it is right only if the subscript fits an int */
    assume(draft,
           format("%1$s > -(%3$zuL << 31) && %2$s < %3$zuL << 31", low, high, use->access->bytes));
  *APPEND(*footprints) =
      (struct footprint){base, use->access, format("%s + %s", start, low),
                         format("%s + %s + %zu", start, high, use->access->bytes), use->writes};
  return true;
}

static bool may_share_bytes(const struct type *a, const struct type *b) {
  return a->is_char || b->is_char || (a->kind == b->kind && a->size == b->size);
}

/* The schedule reads its values once, so no store may reach them. */
static bool keeps_values(struct draft *draft, const struct footprint *store) {
  EACH (argument, draft->kernel->arguments) {
    const struct variable *variable = argument->variable;
    if (argument->kind == KPAR_ARGUMENT_OBJECT || !argument->passed ||
        !(aliases_anything(draft->unit, store->access) ||
          may_share_bytes(argument->type, store->access->type)))
      continue;
    if (argument->kind == KPAR_ARGUMENT_PATH || (variable->is_register && variable->is_static))
      return false;
    if (variable->is_static || variable->is_address_taken)
      assume(draft, format("((long)&%s < %s || (long)&%s >= %s)", variable->name, store->low,
                           variable->name, store->high));
  }
  return true;
}

static bool assume_apart(struct draft *draft) {
  footprint_list footprints = {0};
  EACH (use, draft->uses)
    if (!(*use)->is_own && !add_footprint(draft, *use, &footprints)) return false;
  EACH (store, footprints) {
    if (store->is_written && !keeps_values(draft, store)) return false;
    EACH (other, footprints)
      if (store->is_written && store->base != other->base)
        assume(draft,
               format("(%s <= %s || %s <= %s)", store->high, other->low, other->high, store->low));
  }
  return true;
}

/* `own_rows` steps are taken at once, and `own_columns` is the least that is worth it. Rows of
 * memory that are fetched side by side should be few. */
static void choose_shape(struct tile *tile, const struct node *tiled) {
  size_t state = bytes_of(tiled->stages->state);
  bool is_alone = !tile->row_rank;
  tile->columns = is_alone && tile->columns_run_deep ? 2 * LANES : WIDTH_BYTES / (unsigned)state;
  tile->rows = is_alone ? 1 : STATE_BYTES / WIDTH_BYTES;
  tile->depth = is_alone && tile->columns_run_deep ? 4 * DEPTH : DEPTH;
  tile->own_rows = count_nodes(child(tiled, STAGE_COMPUTE)) <= MOST_UNROLLED_NODES ? LANES : 2;
  tile->own_columns = LANES;
}

/* A call that may set errno keeps the lanes from becoming vectors, and then tiles only cost. */
static bool has_scalar_call(const struct draft *draft, const struct node *step) {
  EACH_NODE (node, step)
    if (node->kind == NODE_CALL && !strstr(node->function->name, "abs"))
      return !draft->kernel->nest->function->semantics->fast_math;
  return false;
}

bool fit_to_host(struct draft *draft) {
  const struct node *tiled = draft->body->parent;
  EACH_NODE (node, tiled)
    if (!is_printable(draft, node)) return false;
  if (has_scalar_call(draft, child(tiled, STAGE_COMPUTE))) return false;
  choose_shape(&draft->schedule->tile, tiled);
  return !(draft->schedule->flags & KPAR_NEEDS_ROWS_APART) && assume_apart(draft);
}
