// posix_spawn reads its actions and stores the child's number while all signals are blocked.
//
// RUN: %same %s
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

enum { N = 1000 };
extern char **environ;

static struct {
  pid_t viewer;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  long u[N];
} run;

int main(void) {
  posix_spawn_file_actions_init(&run.actions);
  posix_spawn_file_actions_addclose(&run.actions, 0);
  posix_spawnattr_init(&run.attributes);
  long *u = run.u;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) u[i] = i;
  int error = posix_spawnp(&run.viewer, "true", &run.actions, &run.attributes,
                           (char *[]){"true", NULL}, environ);
  int status;
  waitpid(run.viewer, &status, 0);
  printf("%d %d %ld\n", error, status, u[N - 1]);
}
