/* Gives a construct a second version for the case that two of its pointers are equal.
 *
 *   resid(u, r, r);   ...   r[i][j] = v[i][j] - u[i][j + 1];
 *
 * A launch whose pointers overlap must be watched, and can use none of the optimiser's schedules.
 * The author of a kernel can avoid that, but an OpenMP program is not to be edited. So where a call
 * in this file passes one argument twice, the construct becomes `if (v == r) A else B`, and A has
 * `r` in place of `v`. */
#include "constructs.h"
#include "rewrite.h"

#include <string.h>

struct twins {
  const struct variable *kept, *replaced;
};

/* So it means the same throughout the construct, and in all its threads. */
static bool is_fixed_pointer(const struct construct *construct, const struct variable *variable) {
  return is_pointer(variable->type) && !variable->type->is_volatile && keeps_its_value(variable) &&
         !variable->is_in_clause && mentions_in(variable, construct->range).count;
}

static bool are_passed_alike(const struct unit *unit, const struct function *function, size_t a,
                             size_t b) {
  EACH (caller, unit->functions)
    EACH_NODE (node, (*caller)->body)
      if (node->kind == NODE_CALL && node->function == function && argument(node, a) &&
          argument(node, b) && same_expression(argument(node, a), argument(node, b)))
        return true;
  return false;
}

static bool is_written_through(const struct construct *construct, const struct variable *pointer) {
  node_list mentions = mentions_in(pointer, construct->range);
  EACH (mention, mentions)
    if (use_of(full_lvalue(*mention))->kind != NODE_LOAD) return true;
  return false;
}

static bool has_own_copies_of(const struct construct *construct, const struct variable *variable,
                              construct_list all) {
  static const enum omp_clause_kind copying[] = {OMP_PRIVATE, OMP_LASTPRIVATE, OMP_LINEAR,
                                                 OMP_REDUCTION};
  EACH (inner, all)
    for (size_t i = 0; i < sizeof copying / sizeof *copying; i++)
      if (in_range(construct->range, (*inner)->range.begin) &&
          item_naming(*inner, copying[i], variable))
        return true;
  return false;
}

/* A copy must not repeat a label or a static variable, and the name must reach every mention. */
static bool can_copy(const struct construct *construct, struct twins twins, construct_list all) {
  if (has_entry(construct->statement) || has_own_copies_of(construct, twins.kept, all) ||
      has_own_copies_of(construct, twins.replaced, all))
    return false;
  EACH_IN_TEXT (node, construct->statement)
    if (node->is_broken || node->kind == NODE_DIRECTIVE ||
        (node->kind == NODE_DECLARE &&
         (node->variable->is_static || strcmp(node->variable->name, twins.kept->name) == 0)))
      return false;
  return true;
}

static bool find_twins(const struct construct *construct, construct_list all, struct twins *twins) {
  variable_list parameters = construct->function->parameters;
  for (size_t a = 0; a < parameters.count; a++)
    for (size_t b = 0; b < parameters.count; b++) {
      *twins = (struct twins){parameters.items[a], parameters.items[b]};
      if (a != b && is_fixed_pointer(construct, twins->kept) &&
          is_fixed_pointer(construct, twins->replaced) &&
          is_written_through(construct, twins->kept) &&
          same_type(twins->kept->type, twins->replaced->type) && twins->kept->type->element->size &&
          are_passed_alike(construct->unit, construct->function, a, b) &&
          can_copy(construct, *twins, all))
        return true;
    }
  return false;
}

static void add_version(const struct construct *construct, struct twins twins,
                        struct edits *edits) {
  struct edits renames = {.source = edits->source};
  struct map places = {0};
  node_list mentions = mentions_in(twins.replaced, construct->statement->range);
  EACH (mention, mentions)
    if (set_add(&places, edits->source->text + offset_of(*mention)))
      edit_replace(&renames, (*mention)->range, twins.kept->name);
  edit_before(edits, construct->range.begin,
              format("{ if (%s == %s) {%s} else {\n", twins.kept->name, twins.replaced->name,
                     edited_text(&renames, construct->range)));
  edit_after(edits, construct->range.end, "} }\n");
}

/* Only a construct that starts its own threads, since all of them must take the same version. */
struct unit *with_versions_in_place(const struct input *input, struct unit *unit) {
  construct_list all = find_constructs(unit);
  struct edits edits = {.source = &unit->source};
  struct twins twins;
  EACH (each, all) {
    const struct construct *construct = *each;
    if (!construct->outer && construct->line && region_of(construct) == construct &&
        pragmas_before(&unit->source, offset_of(construct->statement)).count == 1 &&
        find_twins(construct, all, &twins))
      add_version(construct, twins, &edits);
  }
  if (!edits.list.count) return unit;
  struct source source = apply_edits(&edits);
  struct unit *larger = parsed(input, source.text, source.size);
  return larger->is_parsed && larger->parse_errors.count == unit->parse_errors.count ? larger
                                                                                     : unit;
}
