/* Static variables whose initialiser the device can have a copy of. */
#include "access.h"

/* Of a static variable in a function, which no other function can name. */
static bool is_only_read(struct unit *unit, struct variable *variable) {
  if (!variable->function || variable->has_file_scope || variable->is_assigned ||
      variable->is_named_elsewhere)
    return false;
  if (!variable->is_address_taken) return true;
  const struct analysis *analysis = analyse_function(unit, variable->function);
  const struct location *location = location_of(analysis, variable);
  EACH (access, analysis->accesses)
    if (((*access)->kind & ACCESS_WRITE) && find_location((*access)->address.location) == location)
      return false;
  return location && !(location->uses & KPAR_WRITTEN) && !location->escapes;
}

bool is_table(struct unit *unit, struct variable *variable) {
  const struct type *element = innermost_element(variable->type);
  /* A copy has another address than the one that the host's pointers hold. But a launch cannot name
   * another function's static variable, to send that instead. */
  if (!variable->table || element->is_volatile ||
      ((variable->has_file_scope || is_local(variable)) && variable->is_address_taken))
    return false;
  return element->is_const || is_only_read(unit, variable);
}
