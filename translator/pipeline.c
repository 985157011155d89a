/* The passes of the translator, in order. */
#include "pipeline.h"

#include "check/check.h"
#include "optimise/optimise.h"
#include "passes/passes.h"
#include "clang/parse.h"

#include <string.h>

static const struct pass {
  const char *name;
  void (*run)(struct unit *);
} passes[] = {{"parse", parse},
              {"check", check_directives},
              {"kernels", describe_kernels},
              {"host", plan_host_code},
              {"outline", outline_kernels},
              {"tests", plan_launch_tests},
              {"groups", split_groups},
              {"storage", place_variables},
              {"trips", estimate_team_trips},
              {"barriers", place_barriers},
              {"arguments", describe_arguments},
              {"ranges", find_ranges},
              {"statics", pad_statics},
              {"device", check_device_code},
              {"schedules", schedule_kernels},
              {NULL, NULL}};

const char *other_pass_names(const char *name) {
  struct text names = {0};
  for (const struct pass *pass = passes; pass->name; pass++) {
    if (strcmp(pass->name, name) == 0) return NULL;
    text_add(&names, "%s%s", names.length ? ", " : "", pass->name);
  }
  return names.data;
}

/* A nest with an error takes no part in later passes, so they go on, and may find more. */
bool translate(struct unit *unit) {
  for (const struct pass *pass = passes; pass->name; pass++) {
    pass->run(unit);
    if (!unit->is_parsed) break;
    if (unit->options.dump && strcmp(unit->options.dump, pass->name) == 0)
      fputs(dump_unit(unit), stderr);
    struct note fault = unit->options.verify ? verify_unit(unit) : (struct note){0};
    if (!fault.text) continue;
    error_at(unit, fault.offset, "a fault in kpar itself: after the pass '%s', %s", pass->name,
             fault.text);
    break;
  }
  return !unit->report.errors;
}
