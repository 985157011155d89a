/* Runs other programs, without a shell, and stops cleanly on a signal. */
#include "process.h"

#include "files.h"
#include "response.h"
#include "temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool echo;
static volatile sig_atomic_t child, received;

static void on_signal(int number) {
  int saved = errno;
  received = number;
  if (child) kill(child, number);
  errno = saved;
}

void start_processes(bool verbose) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
  echo = verbose;
  atexit(clean_up);
  signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
  for (size_t i = 0; i < COUNT(numbers); i++) {
    struct sigaction old, action = {.sa_handler = on_signal};
    if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
      sigaction(numbers[i], &action, NULL);
  }
}

void stop_if_signalled(void) {
  if (!received) return;
  clean_up();
  signal(received, SIG_DFL);
  raise(received);
  _exit(128 + received);
}

/* A terminal if ours is one, so that the compiler colours its messages as it would have. */
static void open_capture(int ends[2]) {
  struct termios mode;
  struct winsize size;
  if (tcgetattr(STDERR_FILENO, &mode) == 0 && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) {
    cfmakeraw(&mode);
    if (openpty(&ends[0], &ends[1], NULL, &mode, &size) == 0) return;
  }
  if (pipe(ends) != 0) fail("cannot make a pipe: %s", strerror(errno));
}

static pid_t spawn(Words command, Plumbing plumbing, const int capture[2]) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (plumbing.diagnostics) {
    posix_spawn_file_actions_addclose(&actions, capture[0]);
    posix_spawn_file_actions_adddup2(&actions, capture[1], STDERR_FILENO);
    if (capture[1] != STDERR_FILENO) posix_spawn_file_actions_addclose(&actions, capture[1]);
  }
  if (plumbing.input)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, plumbing.input, O_RDONLY, 0);
  if (plumbing.output)
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, plumbing.output,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t pid;
  int error = posix_spawnp(&pid, command.items[0], &actions, NULL, (char **)command.items, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) fail("cannot run %s: %s", command.items[0], strerror(error));
  return pid;
}

int run(Words command, Plumbing plumbing) {
  stop_if_signalled();
  if (echo) fprintf(stderr, "kparcc: %s\n", join_quoted(command.items, command.count).data);
  int capture[2] = {-1, -1};
  if (plumbing.diagnostics) open_capture(capture);
  child = spawn(command, plumbing, capture);
  if (received) kill(child, received);
  if (plumbing.diagnostics) {
    close(capture[1]);
    read_descriptor(capture[0], plumbing.diagnostics);
    close(capture[0]);
  }
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("cannot wait for %s: %s", command.items[0], strerror(errno));
  child = 0;
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) received = SIGPIPE;
  stop_if_signalled();
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  if (plumbing.diagnostics) show_diagnostics(*plumbing.diagnostics);
  fail("%s was ended by a signal: %s", command.items[0], strsignal(WTERMSIG(status)));
}

void show_diagnostics(Text diagnostics) {
  if (diagnostics.length) fwrite(diagnostics.data, 1, diagnostics.length, stderr);
}
