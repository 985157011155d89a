/* Finds and loads a Kokkos Tools library. */
#ifndef KPAR_TOOLS_LIBRARY_H
#define KPAR_TOOLS_LIBRARY_H

#include "support/list.h"
#include "tools/clients.h"

/* From the command line and the environment. It lives as long as the process. */
struct kpar_tool_options {
  const char *libraries; /* separated by semicolons; null for none */
  char *executable;
  KPAR_LIST(char *) arguments; /* for parse_args, with a null after the last */
  bool help;
};

/* Takes its arguments out of argv. Both may be null. */
struct kpar_tool_options kpar_tool_options_take(int *argc, char **argv);

/* Opens the first library, as Kokkos does: a tool that chains to the next opens that itself. */
void kpar_library_connect(struct kpar_client *client, const char *libraries);

#endif
