/* Delivers the events of a single moment. */
#include "tools/events.h"

#include "core/backend.h"
#include "tools/clients.h"
#include "tools/lock.h"

#include <string.h>

kpar_space_handle kpar_space_handle_of(int space) {
  kpar_space_handle handle = {{0}};
  strncpy(handle.name, kpar_space_name(space), sizeof handle.name - 1);
  return handle;
}

void kpar_tools_allocate(struct kpar_side place, size_t bytes) {
  kpar_space_handle space = kpar_space_handle_of(place.space);
  kpar_tools_lock();
  KPAR_TELL_ALL(on.allocate_data, space, kpar_or_empty(place.label), place.address, bytes);
  kpar_tools_unlock();
}

void kpar_tools_free(struct kpar_side place, size_t bytes) {
  kpar_space_handle space = kpar_space_handle_of(place.space);
  kpar_tools_lock();
  KPAR_TELL_ALL(on.deallocate_data, space, kpar_or_empty(place.label), place.address, bytes);
  kpar_tools_unlock();
}

void kpar_tools_event(const char *name) {
  kpar_tools_lock();
  KPAR_TELL_ALL(on.profile_event, kpar_or_empty(name));
  kpar_tools_unlock();
}

void kpar_tools_metadata(const char *key, const char *value) {
  kpar_tools_lock();
  KPAR_TELL_ALL(on.declare_metadata, kpar_or_empty(key), kpar_or_empty(value));
  kpar_tools_unlock();
}
