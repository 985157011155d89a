/* The data directives: their checks, and their sites on the host. */
#include "rules.h"

#include <string.h>

static unsigned motion_of(enum clause_kind kind) {
  if (kind == CLAUSE_COPY) return KPAR_TO_DEVICE | KPAR_TO_HOST;
  if (kind == CLAUSE_COPYIN || kind == CLAUSE_DEVICE) return KPAR_TO_DEVICE;
  return kind == CLAUSE_COPYOUT || kind == CLAUSE_HOST ? KPAR_TO_HOST : KPAR_CREATE;
}

static enum kpar_item_form form_of(const struct node *whole) {
  if (!is_array(whole->type)) return KPAR_ITEM_POINTER;
  if (whole->type->is_incomplete)
    return whole->kind == NODE_MEMBER ? KPAR_ITEM_TAIL : KPAR_ITEM_POINTER;
  return whole->kind == NODE_VARIABLE ? KPAR_ITEM_VARIABLE : KPAR_ITEM_ARRAY;
}

static void add_item(struct unit *unit, const struct pragma *pragma, const struct clause *clause,
                     const struct item *item, struct site *site) {
  const struct node *base = bare(clause_expression(pragma, item->base));
  const char *text = clause_text(pragma, item->base);
  if (!is_array(base->type) && !is_object_pointer(base->type)) {
    error_at(unit, offset_of(base),
             "'%s' is neither an array nor a pointer; scalars and structs stay current by "
             "themselves, so name only the arrays",
             text);
    return;
  }
  const struct type *element = base->type->element;
  if (item->section && element->is_incomplete) {
    error_at(unit, offset_of(base),
             "the elements of '%s' have no size; cast it, or name the whole block", text);
    return;
  }
  struct data_item *entry = APPEND(site->items);
  *entry = (struct data_item){text,
                              clause_text(pragma, item->first),
                              clause_text(pragma, item->count),
                              item->section ? KPAR_ITEM_SECTION : form_of(base),
                              motion_of(clause->kind),
                              0};
  for (element = innermost_element(element); is_object_pointer(element);
       element = innermost_element(element->element))
    entry->depth++;
}

static const char *region_name(const struct pragma *pragma) {
  return format("kpar_region%zu", pragma->offset);
}

/* Whether a declaration may stand in the directive's place, with no jump into its scope. */
static bool may_declare(const struct pragma *pragma) {
  const struct node *block = pragma->node->parent;
  return block->kind == NODE_BLOCK && !has_entry(block) && !is_kind(block->parent, NODE_SEQUENCE);
}

void add_data(struct unit *unit, const struct function *function, const struct pragma *pragma) {
  if (pragma_kind(pragma) == DIRECTIVE_DATA)
    check_jumps_in(unit, function, governed(pragma), "a data region");
  struct site *site = add_directive_site(unit, SITE_DATA, pragma);
  if (site->directive == DIRECTIVE_DATA ||
      (site->directive == DIRECTIVE_ENTER && may_declare(pragma)))
    site->text = region_name(pragma);
  EACH (clause, pragma->syntax.clauses)
    EACH (item, clause->items) add_item(unit, pragma, clause, item, site);
}
