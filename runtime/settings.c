/* What the environment and the command line ask for. */
#include "settings.h"

#include "error.h"
#include "runtime.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *option, *variable;
} options[] = {
    {"--kpar-backend", "KPAR_BACKEND"},       {"--kpar-device", "KPAR_DEVICE"},
    {"--kpar-check", "KPAR_CHECK"},           {"--kpar-print-mib", "KPAR_PRINT_MIB"},
    {"--kpar-profile", "KPAR_PROFILE"},       {"--kpar-tune", "KPAR_TUNE"},
    {"--kpar-tools-libs", "KPAR_TOOLS_LIBS"}, {"--kpar-tools-args", "KPAR_TOOLS_ARGS"},
};

static void take(const char *argument) {
  size_t length = strcspn(argument, "=");
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    if (strlen(options[i].option) == length && !strncmp(argument, options[i].option, length)) {
      setenv(options[i].variable, argument[length] ? argument + length + 1 : "1", 1);
      return;
    }
  kpar_fail("unknown argument '%s'; after --kpar- comes backend, device, check, print-mib, "
            "profile, tune, tools-libs or tools-args",
            argument);
}

void kpar_settings_take(int *argc, char **argv) {
  if (!argc || !argv || *argc < 1) return;
  int kept = 1;
  for (int i = 1; i < *argc; i++) {
    if (!strncmp(argv[i], "--kpar-", strlen("--kpar-")))
      take(argv[i]);
    else
      argv[kept++] = argv[i];
  }
  if (kept < *argc) argv[kept] = NULL;
  *argc = kept;
}

const char *kpar_setting(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

/* -1 unless `text` is a number that an int holds. */
static long number(const char *text) {
  char *end;
  long value = strtol(text, &end, 10);
  return *end || value < 0 || value > INT_MAX ? -1 : value;
}

long kpar_setting_number(const char *variable, long unset) {
  const char *text = kpar_setting(variable);
  if (!text) return unset;
  if (number(text) < 0) kpar_fail("%s is '%s', which is not a number from 0 up", variable, text);
  return number(text);
}

bool kpar_setting_check(void) {
  const char *value = kpar_setting("KPAR_CHECK");
  return value && strcmp(value, "0") != 0;
}

static int first_number(const char *const *variables) {
  for (; *variables; variables++) {
    const char *text = kpar_setting(*variables);
    if (text && number(text) >= 0) return (int)number(text);
  }
  return -1;
}

/* Slurm comes last, since an mpirun inside a job inherits its variables. */
int kpar_mpi_rank(void) {
  static const char *const variables[] = {
      "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK",    "PMI_RANK",
      "PALS_RANKID",          "FLUX_TASK_RANK",      "SLURM_PROCID", NULL};
  return first_number(variables);
}

int kpar_mpi_local_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                          "MV2_COMM_WORLD_LOCAL_RANK",
                                          "MPI_LOCALRANKID",
                                          "PMI_LOCAL_RANK",
                                          "PALS_LOCAL_RANKID",
                                          "FLUX_TASK_LOCAL_ID",
                                          "SLURM_LOCALID",
                                          NULL};
  return first_number(variables);
}
