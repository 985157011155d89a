/* The clients that receive events, from their start to their end. */
#include "tools/clients.h"

#include "core/backend.h"
#include "core/state.h"
#include "support/error.h"
#include "tools/contexts.h"
#include "tools/library.h"
#include "tools/lock.h"
#include "tools/nvtx.h"
#include "tools/options.h"
#include "tools/sections.h"
#include "tools/spans.h"
#include "tools/variables.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { KOKKOS_INTERFACE_VERSION = 20240906 };

atomic_bool kpar_tools_listening;
atomic_bool kpar_tools_answering;
struct kpar_client kpar_clients[KPAR_ROLES];

static enum { WAITING, RUNNING, CLOSING, CLOSED } phase;
static kpar_callbacks program_callbacks; /* kept apart, since they may be set before the start */
static struct kpar_tool_options options;

double kpar_tools_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool kpar_tools_closing(void) { return phase == CLOSING; }

void kpar_client_fence(const struct kpar_client *client) {
  if (client->fences && phase == RUNNING) kpar_backend->fence();
}

void kpar_decline_fences(uint32_t count, kpar_tool_settings *settings) {
  (void)count;
  settings->requires_global_fencing = false;
}

static void fence_for_tool(uint32_t device) {
  (void)device;
  if (!kpar_finalized()) kpar_backend->fence();
}

/* Listening never stops before the end, so that whatever has begun is also ended. */
static void update_flags(void) {
  static const kpar_callbacks none;
  bool answering = false;
  for (int role = 0; role < KPAR_ROLES; role++) {
    if (memcmp(&kpar_clients[role].on, &none, sizeof none) != 0) kpar_tools_listening = true;
    if (kpar_clients[role].on.request_values) answering = true;
  }
  kpar_tools_answering = answering;
}

/* Runs the start-up callbacks that `next` has and the client had not, then installs it. */
static void install(struct kpar_client *client, const struct kpar_client *next) {
  const kpar_callbacks old = client->on;
  const kpar_callbacks on = next->on;
#define IS_NEW(callback) (on.callback && on.callback != old.callback)
  /* A start-up callback may itself get and set callbacks, which must not run it again. */
  client->on.init_library = on.init_library;
  client->on.request_tool_settings = on.request_tool_settings;
  client->on.provide_tool_programming_interface = on.provide_tool_programming_interface;
  kpar_tool_settings settings = {.requires_global_fencing = true};
  if (on.request_tool_settings && !IS_NEW(request_tool_settings))
    settings.requires_global_fencing = client->fences;
  if (IS_NEW(init_library)) on.init_library(0, KOKKOS_INTERFACE_VERSION, 0, NULL);
  if (IS_NEW(request_tool_settings)) on.request_tool_settings(1, &settings);
  if (IS_NEW(provide_tool_programming_interface))
    on.provide_tool_programming_interface(
        1, (kpar_tool_programming_interface){.fence = fence_for_tool});
#undef IS_NEW
  *client = *next;
  if (client == &kpar_clients[KPAR_PROGRAM]) client->on = program_callbacks;
  client->fences = settings.requires_global_fencing;
  update_flags();
  kpar_variables_replay(old.declare_input_type ? NULL : on.declare_input_type,
                        old.declare_output_type ? NULL : on.declare_output_type);
}

static void declare_own_metadata(void) {
  KPAR_TELL_ALL(on.declare_metadata, "kpar.version", KPAR_VERSION);
  KPAR_TELL_ALL(on.declare_metadata, "kpar.backend", kpar_backend->name);
  KPAR_TELL_ALL(on.declare_metadata, "kpar.hardware", kpar_backend->hardware());
}

static _Noreturn void show_help(void) {
  if (!kpar_clients[KPAR_LIBRARY].on.print_help && !kpar_clients[KPAR_PROGRAM].on.print_help)
    kpar_warn("no tool that offers help is loaded; name one with --kokkos-tools-libs=FILE");
  KPAR_TELL_ALL(on.print_help, options.executable);
  kpar_tools_unlock();
  kpar_tools_finalize();
  exit(EXIT_SUCCESS);
}

void kpar_tools_start(int *argc, char **argv, kpar_connector *tuner, kpar_connector *profiler) {
  kpar_tools_lock();
  options = kpar_tool_options_take(argc, argv);
  struct kpar_client found[KPAR_ROLES] = {0};
  kpar_library_connect(&found[KPAR_LIBRARY], options.libraries);
  kpar_nvtx_connect(&found[KPAR_NVTX]);
  tuner(&found[KPAR_TUNER]);
  profiler(&found[KPAR_PROFILER]);
  kpar_variables_start();
  phase = RUNNING;
  for (int role = 0; role < KPAR_ROLES; role++) {
    if (role == KPAR_PROGRAM) found[role].on = program_callbacks;
    install(&kpar_clients[role], &found[role]);
  }
  if (options.help) show_help();
  KPAR_TELL_ALL(on.parse_args, (int)options.arguments.count, options.arguments.items);
  if (kpar_hooked()) declare_own_metadata();
  kpar_tools_unlock();
}

static void stop_listening(void) {
  phase = CLOSED;
  kpar_tools_listening = false;
  kpar_tools_answering = false;
}

void kpar_tools_finalize(void) {
  kpar_tools_lock();
  if (phase == RUNNING) {
    phase = CLOSING;
    kpar_contexts_close();
    kpar_spans_close();
    kpar_sections_close();
    for (int role = KPAR_ROLES - 1; role >= 0; role--) {
      void (*finalize)(void) = kpar_clients[role].on.finalize_library;
      kpar_clients[role] = (struct kpar_client){0};
      if (finalize) finalize();
    }
    stop_listening();
    kpar_tools_wake();
  }
  kpar_tools_unlock();
}

void kpar_tools_forget(void) {
  kpar_tools_lock_after_fork();
  memset(kpar_clients, 0, sizeof kpar_clients);
  if (phase != WAITING) stop_listening();
}

kpar_callbacks kpar_get_callbacks(void) {
  kpar_tools_lock();
  kpar_callbacks callbacks = program_callbacks;
  kpar_tools_unlock();
  return callbacks;
}

void kpar_set_callbacks(const kpar_callbacks *callbacks) {
  kpar_tools_lock();
  program_callbacks = callbacks ? *callbacks : (kpar_callbacks){0};
  if (phase == RUNNING)
    install(&kpar_clients[KPAR_PROGRAM], &(struct kpar_client){.on = program_callbacks});
  kpar_tools_unlock();
}
