/* The clients that receive events. */
#ifndef KPAR_TOOLS_CLIENTS_H
#define KPAR_TOOLS_CLIENTS_H

#include "tools/hooks.h"

#include <kpar.h>

/* A begin goes to them in this order and an end in reverse, so the profiler times no other client.
 * So does a request: the tuner answers first, and the others may overrule it. */
enum kpar_role { KPAR_TUNER, KPAR_LIBRARY, KPAR_PROGRAM, KPAR_NVTX, KPAR_PROFILER, KPAR_ROLES };

struct kpar_span;

struct kpar_client {
  kpar_callbacks on;

  /* Instead of the callbacks for kernels, copies, fences and regions, which tell less. */
  void (*begin_span)(struct kpar_span *span);
  void (*end_span)(struct kpar_span *span);

  /* Events that Kokkos Tools have no symbol for. */
  void (*begin_device_work)(void);
  void (*end_device_work)(void);
  void (*answer_overruled)(size_t context);

  bool fences;
};

/* Zeroed for an absent client. Needs the tools' lock. */
extern struct kpar_client kpar_clients[KPAR_ROLES];

/* Whether any client has request_values. Readable without the lock. */
extern atomic_bool kpar_tools_answering;

/* Of a monotonic clock. */
double kpar_tools_seconds(void);

/* True while finalizing ends what the program has left open. */
bool kpar_tools_closing(void);

/* Waits for all kernels if the client wants that before its timing callbacks. */
void kpar_client_fence(const struct kpar_client *client);

/* A request_tool_settings callback. */
void kpar_decline_fences(uint32_t count, kpar_tool_settings *settings);

/* Calls a callback of every client that has it. */
#define KPAR_TELL_ALL(callback, ...)                                                               \
  for (int role = 0; role < KPAR_ROLES; role++)                                                    \
    if (kpar_clients[role].callback) kpar_clients[role].callback(__VA_ARGS__)

/* Fills in its client if the environment asks for it. */
typedef void kpar_connector(struct kpar_client *client);

/* The last step of the runtime's start: the backend is chosen, and a nested start returns at once.
 * Takes the --kokkos-tools-* arguments out of argv. Both may be null. */
void kpar_tools_start(int *argc, char **argv, kpar_connector *tuner, kpar_connector *profiler);

/* The first step of finalizing, once kernels have finished: the device still answers. Later hooks
 * do nothing. */
void kpar_tools_finalize(void);

/* In the child of a fork: the tools belong to the parent, so the child reports nothing. */
void kpar_tools_forget(void);

#endif
