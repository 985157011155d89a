/* Starts the device's process, and queues commands for it. */
#include "standin.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

struct control *control;
int arena_file = -1;

static int channel = -1;
static unsigned long sent;
static cu_result fault;

/* The user's environment may preload libraries, so only what the programs need is passed on. */
pid_t spawn(char *const *words, const int *files, int count) {
  char *environment[] = {"PATH=/usr/local/bin:/usr/bin:/bin", NULL, NULL};
  for (char **entry = environ; entry && *entry; entry++)
    if (strstr(*entry, "KPAR_STANDIN_SEED=") == *entry) environment[1] = *entry;

  /* By way of higher numbers, since a source may be another's destination. */
  int spare = count + 1;
  for (int i = 0; i < count; i++)
    if (files[i] >= spare) spare = files[i] + 1;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < count; i++) posix_spawn_file_actions_adddup2(&actions, files[i], spare + i);
  for (int i = 0; i < count; i++) posix_spawn_file_actions_adddup2(&actions, spare + i, i + 1);
  posix_spawn_file_actions_addclosefrom_np(&actions, count + 1);
  pid_t child;
  int error = posix_spawn(&child, words[0], &actions, NULL, words, environment);
  posix_spawn_file_actions_destroy(&actions);
  return error ? -1 : child;
}

static int sparse_file(size_t bytes) {
  int file = memfd_create("standin", MFD_CLOEXEC);
  return file >= 0 && ftruncate(file, (off_t)bytes) == 0 ? file : -1;
}

cu_result channel_open(void) {
  if (channel >= 0) return CU_OK;
  int control_file = sparse_file(sizeof *control);
  arena_file = sparse_file(ARENA_BYTES);
  control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, control_file, 0);
  /* Far from where either process has its own memory. NOLINTNEXTLINE(performance-no-int-to-ptr) */
  void *far = (void *)((uintptr_t)1 << 45);
  void *arena = mmap(far, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int ends[2];
  if (control == MAP_FAILED || arena == MAP_FAILED ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return call_misused(ERROR_OPERATING_SYSTEM, "%s", strerror(errno));
  control->arena = arena;
  control->heap_limit = DEFAULT_HEAP_BYTES;

  char *words[] = {STANDIN_FOLDER "/standin-device", NULL};
  int files[] = {STDERR_FILENO, STDERR_FILENO, ends[1], arena_file, control_file};
  pid_t device = spawn(words, files, CONTROL_FD);
  close(ends[1]);
  close(control_file);
  if (device < 0) return call_misused(ERROR_OPERATING_SYSTEM, "cannot start %s", words[0]);
  channel = ends[0];
  return CU_OK;
}

/* If the device has died, the next wait finds out. */
unsigned long channel_send(struct command command, const void *data, size_t bytes) {
  struct iovec parts[] = {{&command, sizeof command}, {(void *)data, bytes}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  while (sendmsg(channel, &message, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
  return ++sent;
}

unsigned long channel_last(void) { return sent; }

cu_result channel_fault(void) { return fault; }

cu_result channel_wait(void) {
  channel_send((struct command){.operation = DO_WAIT}, NULL, 0);
  char byte;
  ssize_t got;
  while ((got = read(channel, &byte, 1)) < 0 && errno == EINTR) continue;
  if (got != 1) fault = control->fault ? control->fault : ERROR_UNKNOWN;
  if (control->printed) fwrite(control->text, 1, control->printed, stdout);
  control->printed = 0;
  return fault;
}

/* It naps, since a caller that polls would keep the device off a busy machine's processors. */
cu_result channel_query(unsigned long number) {
  if (control->completed >= number) return CU_OK;
  struct pollfd device = {.fd = channel, .events = POLLRDHUP};
  bool dead = ppoll(&device, 1, &(struct timespec){.tv_nsec = 100000}, NULL) > 0;
  return dead ? channel_wait() : CU_NOT_READY;
}
