/* Tuning contexts: their inputs, requests and goals.
 *
 * Each context keeps its own inputs, so ending one uncovers those that it shadowed. Contexts nest
 * within a thread; one thread's inputs say nothing about another's work. */
#include "tools/contexts.h"

#include "support/error.h"
#include "support/list.h"
#include "tools/clients.h"
#include "tools/lock.h"
#include "tools/variables.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef KPAR_LIST(kpar_value) value_list;

struct context {
  size_t id;
  pthread_t thread;
  value_list inputs;
  size_t goal; /* a variable's id, or 0 */
  bool heard[KPAR_ROLES];
  struct context *older;
};

static struct context *newest;
static size_t last_id;
static size_t last_closed_id; /* those up to it were ended by finalizing */

static struct context *context_of(size_t id, const char *caller) {
  for (struct context *context = newest; context; context = context->older)
    if (context->id == id) return context;
  kpar_fail("%s: context %zu is not open", caller, id);
}

static kpar_value *find(const value_list *values, size_t id) {
  for (size_t i = 0; i < values->count; i++)
    if (values->items[i].id == id) return &values->items[i];
  return NULL;
}

static void set(value_list *values, kpar_value value) {
  kpar_value *place = find(values, value.id);
  if (!place) place = &KPAR_APPEND(*values);
  *place = value;
}

static int by_id(const void *left, const void *right) {
  size_t a = ((const kpar_value *)left)->id, b = ((const kpar_value *)right)->id;
  return (a > b) - (a < b);
}

/* In the order of their declaration. The caller frees the items. */
static value_list visible_inputs(const struct context *viewer) {
  value_list visible = {0};
  for (const struct context *context = newest; context; context = context->older) {
    if (!pthread_equal(context->thread, viewer->thread)) continue;
    for (size_t i = 0; i < context->inputs.count; i++)
      if (!find(&visible, context->inputs.items[i].id)) set(&visible, context->inputs.items[i]);
  }
  KPAR_SORT(visible, by_id);
  return visible;
}

size_t kpar_tuning_begin(void) {
  struct context *context = kpar_zeroed(sizeof *context);
  kpar_tools_lock();
  size_t id = ++last_id;
  *context = (struct context){.id = id, .thread = pthread_self(), .older = newest};
  newest = context;
  for (int role = 0; role < KPAR_ROLES; role++) {
    const struct kpar_client *client = &kpar_clients[role];
    context->heard[role] = client->on.begin_context != NULL;
    if (!context->heard[role]) continue;
    kpar_client_fence(client);
    client->on.begin_context(id);
  }
  kpar_tools_unlock();
  return id;
}

/* Takes the lock. */
static struct context *enter(const char *caller, size_t id, size_t n, const kpar_value *values) {
  if (n && !values) kpar_fail("%s: the values are null", caller);
  kpar_tools_lock();
  return context_of(id, caller);
}

/* A program may have filled in the struct itself. */
static kpar_value completed(kpar_value value, const char *caller) {
  value.info = &kpar_variable_of(value.id, caller)->info;
  if (value.info->type == KPAR_STRING) value.value.string[sizeof(kpar_string) - 1] = '\0';
  return value;
}

void kpar_tuning_set_inputs(const char *caller, size_t context, size_t n,
                            const kpar_value *values) {
  struct context *open = enter(caller, context, n, values);
  for (size_t i = 0; i < n; i++) set(&open->inputs, completed(values[i], caller));
  kpar_tools_unlock();
}

static bool same_values(const kpar_value *a, const kpar_value *b, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (!kpar_datum_equal(a[i].info->type, &a[i].value, &b[i].value)) return false;
  return true;
}

/* Each client is handed the answer so far as its default. */
static void ask(size_t context, value_list inputs, size_t n, kpar_value *outputs) {
  kpar_value *answers[KPAR_ROLES] = {0};
  for (int role = 0; role < KPAR_ROLES; role++) {
    const struct kpar_client *client = &kpar_clients[role];
    if (!client->on.request_values) continue;
    client->on.request_values(context, inputs.count, inputs.items, n, outputs);
    if (client->answer_overruled)
      answers[role] = memcpy(kpar_zeroed(n * sizeof *outputs), outputs, n * sizeof *outputs);
  }
  for (int role = 0; role < KPAR_ROLES; role++) {
    if (answers[role] && !same_values(answers[role], outputs, n))
      kpar_clients[role].answer_overruled(context);
    free(answers[role]);
  }
}

void kpar_tuning_request(const char *caller, size_t context, size_t n, kpar_value *values) {
  struct context *open = enter(caller, context, n, values);
  for (size_t i = 0; i < n; i++) values[i] = completed(values[i], caller);
  if (n && kpar_tools_answering) {
    value_list inputs = visible_inputs(open);
    ask(context, inputs, n, values);
    free(inputs.items);
  }
  kpar_tools_unlock();
}

void kpar_tuning_goal(const char *caller, size_t context, size_t id, kpar_goal goal) {
  struct context *open = enter(caller, context, 0, NULL);
  struct kpar_variable *variable = kpar_variable_of(id, caller);
  if (variable->info.type == KPAR_STRING)
    kpar_fail("%s: variable \"%s\" is a string; a goal must be a number", caller, variable->name);
  variable->goal = true;
  open->goal = id;
  KPAR_TELL_ALL(on.declare_optimization_goal, context, (kpar_optimization_goal){id, goal});
  kpar_tools_unlock();
}

/* Zeros if there is no goal, or it was never set. */
static kpar_value goal_value(const struct context *context) {
  kpar_value value = {0, {.string = {0}}, NULL};
  if (!context->goal) return value;
  const kpar_value *own = find(&context->inputs, context->goal);
  if (own) return *own;
  value_list inputs = visible_inputs(context);
  const kpar_value *inherited = find(&inputs, context->goal);
  if (inherited) value = *inherited;
  free(inputs.items);
  return value;
}

static void end(struct context *context) {
  kpar_value value = goal_value(context);
  struct context **link = &newest;
  while (*link != context) link = &(*link)->older;
  *link = context->older;
  /* In the order of the begins, so that the tuner's clock stops first. */
  for (int role = 0; role < KPAR_ROLES; role++) {
    const struct kpar_client *client = &kpar_clients[role];
    if (!client->on.end_context || (client->on.begin_context && !context->heard[role])) continue;
    kpar_client_fence(client);
    client->on.end_context(context->id, value);
  }
  free(context->inputs.items);
  free(context);
}

void kpar_context_end(size_t context) {
  kpar_tools_lock();
  if (context == 0 || context > last_closed_id) end(context_of(context, __func__));
  kpar_tools_unlock();
}

void kpar_contexts_close(void) {
  while (newest) end(newest);
  last_closed_id = last_id;
}
