/* Delivers the events of a single moment, and sections. */
#include "tools/events.h"

#include "runtime.h"
#include "support/list.h"
#include "tools/clients.h"

#include <string.h>

bool kpar_tools_wanted(const char *caller) {
  if (kpar_finalized()) return false;
  kpar_start(caller);
  return kpar_hooked();
}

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

void kpar_mark_event(const char *name) {
  if (!kpar_tools_wanted("kpar_mark_event")) return;
  kpar_tools_lock();
  KPAR_TELL_ALL(on.profile_event, kpar_or_empty(name));
  kpar_tools_unlock();
}

void kpar_declare_metadata(const char *key, const char *value) {
  if (!kpar_tools_wanted("kpar_declare_metadata")) return;
  kpar_tools_lock();
  KPAR_TELL_ALL(on.declare_metadata, kpar_or_empty(key), kpar_or_empty(value));
  kpar_tools_unlock();
}

/* Sections. Each client names a section in its own way; the program's id is a position here, plus
 * one. Calls that make no sense, such as a second stop, reach no client. */

struct section {
  enum { FREE, STOPPED, RUNNING } state;
  bool known[KPAR_ROLES];
  uint32_t ids[KPAR_ROLES];
};

enum section_step { START, STOP, DESTROY };

static KPAR_LIST(struct section) sections;

uint32_t kpar_section_create(const char *name) {
  if (!kpar_tools_wanted("kpar_section_create")) return 0;
  kpar_tools_lock();
  struct section section = {.state = STOPPED};
  for (int role = 0; role < KPAR_ROLES; role++) {
    const kpar_callbacks *on = &kpar_clients[role].on;
    section.known[role] = on->create_profile_section != NULL;
    if (section.known[role]) on->create_profile_section(kpar_or_empty(name), &section.ids[role]);
  }
  uint32_t position = 0;
  while (position < sections.count && sections.items[position].state != FREE) position++;
  if (position == sections.count)
    KPAR_APPEND(sections) = section;
  else
    sections.items[position] = section;
  kpar_tools_unlock();
  return position + 1;
}

static void tell_section(struct section section, enum section_step step) {
  for (int role = 0; role < KPAR_ROLES; role++) {
    const kpar_callbacks *on = &kpar_clients[role].on;
    void (*callbacks[])(uint32_t) = {[START] = on->start_profile_section,
                                     [STOP] = on->stop_profile_section,
                                     [DESTROY] = on->destroy_profile_section};
    if (callbacks[step] && section.known[role]) callbacks[step](section.ids[role]);
  }
}

static void advance(uint32_t id, enum section_step step) {
  if (!kpar_hooked()) return;
  kpar_tools_lock();
  if (id >= 1 && id <= sections.count && sections.items[id - 1].state != FREE) {
    struct section before = sections.items[id - 1];
    sections.items[id - 1].state = step == START ? RUNNING : STOPPED;
    if (step == DESTROY) sections.items[id - 1].state = FREE;
    if (step == START && before.state == STOPPED) tell_section(before, START);
    if (step != START && before.state == RUNNING) tell_section(before, STOP);
    if (step == DESTROY) tell_section(before, DESTROY);
  }
  kpar_tools_unlock();
}

void kpar_section_start(uint32_t id) { advance(id, START); }

void kpar_section_stop(uint32_t id) { advance(id, STOP); }

void kpar_section_destroy(uint32_t id) { advance(id, DESTROY); }

void kpar_sections_close(void) {
  for (uint32_t id = 1; id <= sections.count; id++) advance(id, STOP);
}
