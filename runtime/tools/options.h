/* What the command line and the environment say of tool libraries. */
#ifndef KPAR_TOOLS_OPTIONS_H
#define KPAR_TOOLS_OPTIONS_H

#include "support/list.h"

#include <stdbool.h>

/* It lives as long as the process. */
struct kpar_tool_options {
  const char *libraries; /* separated by semicolons; null for none */
  char *executable;
  KPAR_LIST(char *) arguments; /* for parse_args, with a null after the last */
  bool help;
};

/* Takes its arguments out of argv. Both may be null. */
struct kpar_tool_options kpar_tool_options_take(int *argc, char **argv);

#endif
