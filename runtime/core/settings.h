/* What the environment and the command line ask for. */
#ifndef KPAR_CORE_SETTINGS_H
#define KPAR_CORE_SETTINGS_H

#include <stdbool.h>

/* Takes the first argument that starts with `prefix` out of argv, and returns the rest of it. Null
 * if there is none. `argc` and `argv` may be null. */
const char *kpar_argument_take(int *argc, char **argv, const char *prefix);

/* Sets the variable for the NAME[=VALUE] that followed --kpar-. */
void kpar_setting_from_argument(const char *argument);

/* Null when unset or empty. */
const char *kpar_setting(const char *variable);

/* Anything but a number from 0 up is an error. */
long kpar_setting_number(const char *variable, long unset);

/* Whether KPAR_CHECK is set, to anything but 0. */
bool kpar_setting_check(void);
bool kpar_setting_independent(void);

/* Whether KPAR_GUARD is anything but 0. */
bool kpar_setting_guard(void);

/* This process's rank among all, and on its node; -1 without an MPI launcher. */
int kpar_mpi_rank(void);
int kpar_mpi_local_rank(void);

#endif
