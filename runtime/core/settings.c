/* What the environment and the command line ask for. */
#include "core/settings.h"

#include "support/error.h"
#include "support/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name, *variable;
  bool is_switch; /* without a value it means 1 */
} options[] = {
    {"backend", "KPAR_BACKEND", false},
    {"device", "KPAR_DEVICE", false},
    {"check", "KPAR_CHECK", true},
    {"independent", "KPAR_INDEPENDENT", true},
    {"watch-mib", "KPAR_WATCH_MIB", false},
    {"print-mib", "KPAR_PRINT_MIB", false},
    {"profile", "KPAR_PROFILE", true},
    {"tune", "KPAR_TUNE", false},
    {"tools-libs", "KPAR_TOOLS_LIBS", false},
    {"tools-args", "KPAR_TOOLS_ARGS", false},
};

const char *kpar_argument_take(int *argc, char **argv, const char *prefix) {
  for (int i = 1; argc && argv && i < *argc; i++) {
    const char *rest = kpar_text_after(argv[i], prefix);
    if (!rest) continue;
    for (--*argc; i < *argc; i++) argv[i] = argv[i + 1];
    argv[*argc] = NULL;
    return rest;
  }
  return NULL;
}

void kpar_setting_from_argument(const char *argument) {
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    const char *rest = kpar_text_after(argument, options[i].name);
    if (!rest || (*rest && *rest != '=')) continue;
    if (!*rest && !options[i].is_switch)
      kpar_fail("the argument '--kpar-%s' needs a value: --kpar-%s=VALUE", argument, argument);
    setenv(options[i].variable, *rest ? rest + 1 : "1", 1);
    return;
  }
  kpar_fail(
      "unknown argument '--kpar-%s'; after --kpar- comes backend, device, check, independent, "
      "watch-mib, print-mib, profile, tune, tools-libs or tools-args",
      argument);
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

static bool is_on(const char *name) {
  const char *value = kpar_setting(name);
  return value && strcmp(value, "0") != 0;
}

bool kpar_setting_independent(void) { return is_on("KPAR_INDEPENDENT"); }

bool kpar_setting_guard(void) { return !kpar_setting("KPAR_GUARD") || is_on("KPAR_GUARD"); }

/* Defined in each file that kparcc --kpar-check has translated. */
extern const char kpar_built_to_check __attribute__((weak, visibility("default")));

bool kpar_setting_check(void) {
  return kpar_setting("KPAR_CHECK") ? is_on("KPAR_CHECK") : &kpar_built_to_check != NULL;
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
