/* Which variables and members keep their values while a kernel runs.
 *
 * A member is stable if the kernel changes no member of that name in any struct of that type, so it
 * does not matter which pointers are equal. */
#include "access.h"

struct changes {
  const struct nest *kernel;
  struct map changed;      /* fields and records */
  struct map stored_types; /* through pointers; see alias_class */
  bool stores_bytes;       /* through a pointer, which may then lead to a member of any type */
  struct map assigned;     /* variables */
  struct map asked;        /* records */
  struct map with_changes; /* those of them that have a member which changes */
};

static void mark_changed(struct changes *changes, const struct type *type, bool through_pointers) {
  type = innermost_element(type);
  if (through_pointers && is_pointer(type) && !type->element->is_const)
    mark_changed(changes, type->element, true);
  if (!is_record(type) || !set_add(&changes->changed, type->record)) return;
  EACH (field, type->record->fields) {
    set_add(&changes->changed, field);
    mark_changed(changes, field->type, through_pointers);
  }
}

/* C lets an integer be stored as its signed or unsigned twin. */
static const void *alias_class(const struct type *type) {
  type = innermost_element(type);
  return is_integer(type) ? (const void *)type->size : type->plain;
}

/* The type that a write stores, where that may be a member which its spelling does not name; else
 * null. */
static const struct type *stored_type(const struct access *access) {
  const struct node *lvalue = access->lvalue, *node = access->node;
  if (access->is_unseen || (variable_at(access->address) && !access->address.is_alias)) return NULL;
  if (is_kind(lvalue, NODE_HALF)) lvalue = child(lvalue, 0);
  if (lvalue) return lvalue->kind == NODE_ELEMENT ? lvalue->type : NULL;
  return is_void(access->type) && calls_library(node) ? bare(argument(node, 0))->type->element
                                                      : access->type;
}

static void note_write(struct changes *changes, const struct access *access) {
  struct location *location = find_location(access->address.location);
  if (variable_at(access->address)) set_add(&changes->assigned, variable_at(access->address));
  const struct type *stored = stored_type(access);
  if (stored) set_add(&changes->stored_types, alias_class(stored));
  changes->stores_bytes |= stored && (is_void(stored) || stored->is_char);
  if (location->record) mark_changed(changes, location->record->type, access->is_unseen);
  set_add(&changes->changed, location);
  if (access->is_unseen && access->node->kind == NODE_CALL)
    EACH_ARGUMENT (given, access->node)
      if (is_pointer(given->type)) mark_changed(changes, given->type, true);
}

static void note_members(struct changes *changes, const struct location *location) {
  EACH (part, location->parts) {
    const struct location *inner = find_location(part->location);
    if (map_get(&changes->changed, inner)) set_add(&changes->changed, part->field);
    if (part->field->record->is_union &&
        (map_get(&changes->changed, inner) || inner->uses & KPAR_WRITTEN))
      mark_changed(changes, part->field->record->type, false);
  }
}

struct changes *find_changes(const struct nest *kernel) {
  struct changes *changes = NEW(struct changes);
  const struct analysis *analysis = kernel->analysis;
  changes->kernel = kernel;
  EACH (access, analysis->accesses)
    if (((*access)->kind & ACCESS_WRITE) && !is_own(analysis, *access))
      note_write(changes, *access);
  EACH (location, analysis->locations.all)
    if (!(*location)->merged && !(*location)->is_content) note_members(changes, *location);
  return changes;
}

/* A pointer from outside may lead to a member too. Independent iterations can only share out an
 * array that way, and nobody points into a view's shape. */
static bool is_field_changed(const struct changes *changes, const struct field *field) {
  bool divisible =
      is_array(field->type) && __builtin_strcmp(field->record->name, "kpar_view_shape") != 0;
  bool runs_once = !changes->kernel->loops.count;
  return map_get(&changes->changed, field) || (runs_once && changes->stores_bytes) ||
         ((divisible || runs_once) && map_get(&changes->stored_types, alias_class(field->type)));
}

static bool is_type_changed(struct changes *changes, const struct type *type) {
  type = innermost_element(type);
  if (type->is_volatile || type->is_atomic) return true;
  if (!is_record(type)) return false;
  if (!set_add(&changes->asked, type->record))
    return map_get(&changes->with_changes, type->record) != NULL;
  EACH (field, type->record->fields)
    if (field->type->is_incomplete || is_field_changed(changes, field) ||
        is_type_changed(changes, field->type)) {
      set_add(&changes->with_changes, type->record);
      return true;
    }
  return false;
}

static bool is_array_stable(const struct changes *changes, const struct variable *array) {
  return !map_get(&changes->assigned, array) && !changes->stores_bytes &&
         !map_get(&changes->stored_types, alias_class(array->type)) &&
         is_arithmetic(innermost_element(array->type)) && !calls_unseen(&changes->kernel->callees);
}

bool is_stable(const struct changes *changes, const struct node *lvalue) {
  const struct type *element = innermost_element(lvalue->type);
  const struct variable *storage = storage_of(lvalue);
  const struct node *last = lvalue;
  if (element->is_volatile || element->is_atomic) return false;
  bool is_unreachable = storage && is_local(storage) && !storage->is_address_taken;
  if (is_unreachable && !map_get(&changes->assigned, storage)) return true;
  while (last->kind == NODE_ELEMENT && !follows_pointer(last)) last = step_back(last);
  if (last->kind == NODE_VARIABLE && is_array(last->type))
    return is_array_stable(changes, last->variable);
  if (last->kind == NODE_MEMBER ? is_field_changed(changes, last->field) : !is_record(lvalue->type))
    return false;
  for (const struct node *step = lvalue; step && !follows_pointer(step); step = step_back(step))
    if (step->kind == NODE_MEMBER && map_get(&changes->changed, step->field)) return false;
  return !is_type_changed((struct changes *)changes, lvalue->type);
}
