/* Delivers the events of sections. Each client names a section in its own way; the program's id is
 * a position here, plus one. Calls that make no sense, such as a second stop, reach no client. */
#include "tools/sections.h"

#include "support/list.h"
#include "tools/clients.h"
#include "tools/events.h"
#include "tools/lock.h"

enum state { FREE, STOPPED, RUNNING };

struct section {
  enum state state;
  bool known[KPAR_ROLES];
  uint32_t ids[KPAR_ROLES];
};

enum step { START, STOP, DESTROY };

static KPAR_LIST(struct section) sections;

static uint32_t take_position(void) {
  uint32_t position = 0;
  while (position < sections.count && sections.items[position].state != FREE) position++;
  if (position == sections.count) KPAR_APPEND(sections) = (struct section){0};
  sections.items[position].state = STOPPED;
  return position;
}

/* A client that gives no id of its own keeps the position. */
uint32_t kpar_sections_add(const char *name) {
  kpar_tools_lock();
  uint32_t position = take_position();
  struct section section = {.state = STOPPED};
  for (int role = 0; role < KPAR_ROLES; role++) {
    const kpar_callbacks *on = &kpar_clients[role].on;
    section.ids[role] = position;
    section.known[role] = on->create_profile_section != NULL;
    if (section.known[role]) on->create_profile_section(kpar_or_empty(name), &section.ids[role]);
  }
  sections.items[position] = section;
  kpar_tools_unlock();
  return position + 1;
}

static void tell(struct section section, enum step step) {
  for (int role = 0; role < KPAR_ROLES; role++) {
    const kpar_callbacks *on = &kpar_clients[role].on;
    void (*callbacks[])(uint32_t) = {[START] = on->start_profile_section,
                                     [STOP] = on->stop_profile_section,
                                     [DESTROY] = on->destroy_profile_section};
    if (callbacks[step] && section.known[role]) callbacks[step](section.ids[role]);
  }
}

static void change(uint32_t id, enum state state) {
  if (!kpar_hooked()) return;
  kpar_tools_lock();
  if (id >= 1 && id <= sections.count && sections.items[id - 1].state != FREE) {
    struct section before = sections.items[id - 1];
    sections.items[id - 1].state = state;
    if (state == RUNNING && before.state != RUNNING) tell(before, START);
    if (state != RUNNING && before.state == RUNNING) tell(before, STOP);
    if (state == FREE) tell(before, DESTROY);
  }
  kpar_tools_unlock();
}

void kpar_section_start(uint32_t id) { change(id, RUNNING); }

void kpar_section_stop(uint32_t id) { change(id, STOPPED); }

void kpar_section_destroy(uint32_t id) { change(id, FREE); }

void kpar_sections_close(void) {
  for (uint32_t id = 1; id <= sections.count; id++) change(id, STOPPED);
}
