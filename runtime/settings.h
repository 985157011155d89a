/* What the environment and the command line ask for. */
#ifndef KPAR_SETTINGS_H
#define KPAR_SETTINGS_H

#include <stdbool.h>

/* Turns each --kpar-NAME[=VALUE] into its variable, and takes it out of argv. */
void kpar_settings_take(int *argc, char **argv);

/* Null when unset or empty. */
const char *kpar_setting(const char *variable);

/* Anything but a number from 0 up is an error. */
long kpar_setting_number(const char *variable, long unset);

/* Whether KPAR_CHECK is set, to anything but 0. */
bool kpar_setting_check(void);

/* This process's rank on its node; -1 without an MPI launcher. */
int kpar_mpi_local_rank(void);

#endif
