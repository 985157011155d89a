/* Which loops the host may run in vector lanes.
 *
 * Told that iterations are independent, GCC and Clang conclude more than that says. Both stop
 * asking whether two accesses of one iteration overlap, and then gather neighbours such as `p[i].x`
 * and `p[i].y` into one access, past whatever stands between. Clang also lets all lanes share a
 * local variable that stays in memory. */
#include "passes.h"

#include <stdlib.h>

enum { MOST_STEPS = 32, MOST_COMPARED = 256 };

/* Whether it is one of a row of scalars, or always the same. */
static bool has_unit_stride(const struct nest *nest, const struct access *access,
                            unsigned unwanted) {
  long stride;
  return nest->loops.count &&
         find_stride(nest->analysis, access, nest->loops.count - 1, unwanted, &stride) &&
         (!stride || ((size_t)labs(stride) == access->bytes &&
                      (is_real(access->type) || is_pointer(access->type))));
}

/* Not a scalar variable, a partial result or what the iteration declares. A scan's `final`
 * statements never run in lanes. */
bool is_in_memory(const struct nest *nest, const struct access *access) {
  const struct variable *variable = variable_at(access->address);
  if (!(access->kind & KPAR_USED) || access->in_final || partial_at(access)) return false;
  if (!variable || access->address.is_alias) return true;
  return !is_scalar(variable->type) &&
         !(is_own(nest->analysis, access) && !find_private(nest, variable));
}

/* Loads move up and stores down, so only what comes after a store can change places with it. Dense
 * accesses keep their order. */
static bool keeps_order(const struct nest *nest) {
  LIST(const struct access *) accesses = {0};
  bool all_dense = true, repeats = find_kind(nest->body, NODE_LABEL) != NULL;
  EACH (each, nest->analysis->accesses) {
    const struct access *access = *each;
    if (access->is_unseen ||
        (!access->lvalue && is_seen_memory(access) && calls_library(access->node)))
      return false;
    if (!is_in_memory(nest, access)) continue;
    if (is_write(access) && is_in_call(access)) return false;
    *APPEND(accesses) = access;
    all_dense &= has_unit_stride(nest, access, IS_SERIAL);
  }
  if (all_dense || accesses.count > MOST_COMPARED) return all_dense;
  EACH (store, accesses) {
    if (!is_write(*store)) continue;
    bool dense = has_unit_stride(nest, *store, IS_SERIAL);
    EACH (other, accesses)
      if ((other > store || repeats || is_in_loop(*store)) &&
          !(dense && has_unit_stride(nest, *other, IS_SERIAL)) &&
          (overlap_of(*store, *other) != OVERLAP_NONE ||
           (is_in_loop(*store) &&
            base_of((*store)->address.term) == base_of((*other)->address.term))))
        return false;
  }
  return true;
}

static bool has_object_in_memory(const struct node *code, struct range own) {
  EACH_NODE (node, code) {
    if (node->kind == NODE_LITERAL || (node->kind == NODE_CALL && is_record(node->type)))
      return true;
    if (node->kind != NODE_VARIABLE) continue;
    const struct type *type = node->variable->type;
    if (is_scalar(type) && type->kind != TYPE_OTHER ? takes_address(use_of(node))
                                                    : in_range(own, node->variable->offset))
      return true;
  }
  return false;
}

bool suits_lanes(const struct nest *nest) {
  EACH_NODE (node, nest->body)
    if (node->is_broken) return false;
  if (nest->unit->clang_host) {
    if (has_object_in_memory(nest->body, nest->body->range)) return false;
    EACH (function, nest->callees.visible)
      if (has_object_in_memory((*function)->body, (*function)->range)) return false;
  }
  return keeps_order(nest);
}

/* The lanes of a team's loop can run a short fixed loop in step, as in a tile's product. */
static bool runs_in_step(const struct nest *nest, const struct node *node) {
  struct loop loop;
  if (!nest->outer || !read_loop(node, &loop, NULL) || loop.outlives || loop.trips < 0 ||
      loop.trips > MOST_STEPS || find_kind(child(node, LOOP_BODY), NODE_FOR) ||
      nest->loops.items[nest->loops.count - 1].step != 1)
    return false;
  EACH (access, nest->analysis->accesses)
    if (is_seen_memory(*access) && !has_unit_stride(nest, *access, 0)) return false;
  return true;
}

static bool is_straight(const struct nest *nest, const struct node *code) {
  EACH_NODE (node, code) {
    bool fits = !may_repeat(node) && node->kind != NODE_LABEL && node->kind != NODE_ATOMIC &&
                (node->type ? !node->type->is_volatile && !node->type->is_atomic
                            : node->kind != NODE_OTHER);
    if (node->kind == NODE_DECLARE)
      fits = !is_array(node->variable->type) && (code != nest->body || is_local(node->variable));
    if (node->kind == NODE_FOR) fits = code == nest->body && runs_in_step(nest, node);
    if (!fits || (node->kind == NODE_DIRECTIVE && pragma_kind(node->pragma) != DIRECTIVE_FINAL))
      return false;
  }
  return true;
}

/* Lanes share what a thread has one of, and only plain operators have a vector form. */
bool can_vectorize(const struct nest *nest) {
  const struct callees *callees = &nest->callees;
  if (nest->in_order || (is_scan(nest) && nest->outer) || !nest->loops.count ||
      calls_unseen(callees) || calls(callees, CALL_PRINT) || callees->recursive ||
      !is_straight(nest, nest->body))
    return false;
  /* Even a label that cannot be reached would be defined twice in a second copy of the text. */
  EACH_IN_TEXT (node, nest->body)
    if (node->kind == NODE_LABEL) return false;
  EACH (target, nest->targets)
    if (target->is_array || target->passed_by_address || target->op == REDUCE_CUSTOM ||
        has_location(target->op) || target->order_matters || !target->mentions.count)
      return false;
  EACH (function, callees->visible)
    if (!is_straight(nest, (*function)->body)) return false;
  EACH (own, nest->privates)
    if (own->count || own->keeps_last || !is_scalar(own->variable->type)) return false;
  return suits_lanes(nest);
}

/* Compilers vectorise a loop round straight code far more readily than one round another loop. */
void unroll_inner_loops(const struct nest *nest) {
  struct loop loop;
  EACH_NODE (node, nest->body)
    if (node->kind == NODE_FOR && !pragmas_before(&nest->unit->source, offset_of(node)).count &&
        read_loop(node, &loop, NULL))
      add_site(nest->unit, SITE_HINTS, node->range)->hints =
          (struct hints){.unroll = true, .unroll_count = loop.trips > 1 ? loop.trips : 1};
}
