/* Which of a kernel's variables its host threads take by value. */
#include "language/tokens.h"
#include "passes.h"

#include <string.h>

enum { MOST_HOST_COPY_BYTES = 512 };

static bool has_member_written_by_pointer(const struct nest *nest,
                                          const struct variable *variable) {
  if (!variable->is_address_taken && !variable->is_external) return false;
  EACH (field, variable->type->record->fields)
    if (is_scalar(field->type) &&
        access_by_pointer(nest->analysis, field->type, ACCESS_WRITE, false))
      return true;
  return false;
}

/* A copy tells the host compiler that no store in the loop changes the variable. */
static bool is_copied(const struct kernel *kernel, const struct changes *changes,
                      const struct argument *argument) {
  const struct nest *nest = kernel->nest;
  struct variable *variable = argument->variable;
  const struct location *location = location_of(nest->analysis, variable);
  if (variable->is_thread_local || variable->is_thread_private ||
      (variable->is_static && calls_unseen(&nest->callees)))
    return false;
  if (argument->kind == KPAR_ARGUMENT_VALUE) return true;
  if (!is_record(variable->type) || !has_exact_size(variable->type) ||
      variable->type->size > MOST_HOST_COPY_BYTES)
    return false;
  EACH (mention, variable->mentions)
    if (in_range(nest->range, offset_of(*mention)) && use_of(*mention)->kind != NODE_LOAD)
      return false;
  return !(location && location->uses & KPAR_WRITTEN) &&
         is_stable(changes, name_of(variable, nest->range)) &&
         !has_member_written_by_pointer(nest, variable);
}

/* The launch takes its address. */
static void drop_register(struct unit *unit, const struct variable *variable) {
  static const char word[] = "register";
  size_t at = variable->offset;
  while (at && !is_word_at(unit->source.text, at, word)) at--;
  replace_text(unit, (struct range){at, at + strlen(word)}, "        ");
}

void choose_host_copies(struct kernel *kernel) {
  EACH (argument, kernel->arguments) {
    if (argument->variable->is_hidden) continue;
    if (argument->kind == KPAR_ARGUMENT_OBJECT && argument->variable->is_register)
      drop_register(kernel->nest->unit, argument->variable);
    argument->is_copied = is_copied(kernel, kernel->changes, argument);
  }
}
