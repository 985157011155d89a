/* Gives each static array pages of its own, so that the runtime can guard all of it.
 *
 * The array is aligned to a page, in a section that holds nothing else. Some assembly round it adds
 * a page in front, and fills the last one; emit/host_tables.c writes that. Where options decide the
 * place of static variables they are left alone, and a launch copies their first and last page. */
#include "passes.h"

#include <string.h>

/* A smaller one is quicker compared with its copy than guarded. */
enum { SMALLEST_PADDED = 256 };

static bool may_pad(const struct unit *unit, const struct variable *variable) {
  const struct semantics *options = semantics_at(&unit->semantics, 0);
  return variable->may_be_padded && !innermost_element(variable->type)->is_const &&
         !options->links_whole && !options->has_red_zones && !options->has_far_data &&
         !(options->has_commons && variable->is_external);
}

static bool may_hide_another(const struct unit *unit, const struct variable *variable) {
  EACH (other, unit->static_objects)
    if (variable->function && (*other)->offset < variable->offset &&
        (!(*other)->function || (*other)->function == variable->function) &&
        strcmp((*other)->name, variable->name) == 0)
      return true;
  return false;
}

/* The body of a kernel may be written twice, and the device has its own copies of some tables. */
static bool is_in_host_code(const struct unit *unit, const struct variable *variable) {
  EACH (kernel, unit->kernels)
    if (in_range((*kernel)->nest->body->range, variable->offset)) return false;
  return !variable->function->device;
}

/* The file's table cannot name a function's variable, so its entry follows its declaration. */
static const char *local_entry(const struct variable *variable) {
  return format(" static const struct kpar_local_static kpar_static%zu __attribute__((__used__, "
                "__section__(\"kpar_local_statics\"), __aligned__(8))) = {{{&%s, sizeof %s}, %d}, "
                "&kpar_module};",
                variable->offset, variable->name, variable->name, static_flags(variable));
}

/* Text replaces the `,`, `=` or `;` after a declarator. Several variables may share the `;`. */
void pad_statics(struct unit *unit) {
  struct map before = {0}, after = {0};
  LIST(size_t) places = {0};
  EACH (each, unit->static_objects) {
    struct variable *variable = *each;
    if (!unit->options.cuda || variable->is_thread_private ||
        (variable->type->size < SMALLEST_PADDED && !variable->is_in_clause) ||
        (variable->function && !is_in_host_code(unit, variable)))
      continue;
    size_t end = end_of_declarator(unit, variable), last = variable->statement_end - 1;
    /* GCC takes the section of one that hides another for a conflict. */
    variable->is_padded = may_pad(unit, variable) && !may_hide_another(unit, variable);
    if (variable->is_padded) {
      *APPEND(places) = end;
      map_put(&before, (void *)end,
              (void *)format(" __attribute__((__aligned__(%d), __section__(\"%s\")))",
                             KPAR_STATIC_ALIGNMENT, section_of(variable)));
    }
    if (!variable->function) continue;
    const char *entries = map_get(&after, (void *)last);
    map_put(&after, (void *)last,
            (void *)format("%s%s", entries ? entries : "", local_entry(variable)));
    *APPEND(places) = last;
    unit->has_local_statics = true;
  }
  EACH (place, places) {
    const char *first = map_get(&before, (void *)*place), *last = map_get(&after, (void *)*place);
    replace_text(unit, (struct range){*place, *place + 1},
                 format("%s%c%s", first ? first : "", unit->source.text[*place], last ? last : ""));
  }
}
