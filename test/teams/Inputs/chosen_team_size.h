// The team size that the environment asks for.
#include <stdlib.h>

static int chosen_team_size;

__attribute__((constructor)) static void choose_team_size(void) {
  const char *text = getenv("TEAM_SIZE");
  if (!text) abort();
  chosen_team_size = atoi(text);
}
