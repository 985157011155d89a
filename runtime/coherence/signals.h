/* Stands between the system and the program's signal handlers. Thread-safe. */
#ifndef KPAR_COHERENCE_SIGNALS_H
#define KPAR_COHERENCE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns false if the fault is none of the runtime's. */
typedef bool kpar_fault_handler(uintptr_t address, const ucontext_t *context);

/* Once. It takes over the handlers that are installed by then. */
void kpar_signals_adopt(kpar_fault_handler *handler);

/* As sigaction, for the program. */
int kpar_set_action(int number, const struct sigaction *action, struct sigaction *old);

#endif
