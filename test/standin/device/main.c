/* The stand-in device: carries out the driver's commands in order, until the driver is gone. */
#include "device.h"

#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Ends even a kernel that never would. */
static void *watch_driver(void *unused) {
  struct pollfd driver = {.fd = SOCKET_FD, .events = POLLRDHUP};
  while (poll(&driver, 1, -1) <= 0) continue;
  _exit(0);
  return unused;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void map(const struct command *command) {
  if (mprotect(command->to, command->bytes, PROT_READ | PROT_WRITE) != 0) required(NULL);
  if (command->value) memset(command->to, GARBAGE, command->bytes);
}

static void unmap(const struct command *command) {
  madvise(command->to, command->bytes, MADV_REMOVE);
  mprotect(command->to, command->bytes, PROT_NONE);
}

static void obey(const struct command *command, char *data) {
  switch (command->operation) {
  case DO_WAIT: break;
  case DO_MAP: map(command); break;
  case DO_UNMAP: unmap(command); break;
  case DO_COPY: memmove(command->to, command->from, command->bytes); break;
  case DO_FILL: memset(command->to, (int)command->value, command->bytes); break;
  case DO_RECORD: control->event_times[command->value] = milliseconds(); break;
  case DO_LOAD: module_load(command->from, command->bytes); break;
  case DO_UNLOAD: module_unload(command->handle); break;
  case DO_FUNCTION: module_function(command->handle, data); break;
  case DO_MEASURE: module_measure(command->handle, data); break;
  case DO_MIRROR: module_mirror(command->handle, data, command->to); break;
  case DO_LAUNCH: module_launch(command, data); break;
  }
}

int main(void) {
  control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, CONTROL_FD, 0);
  if (control == MAP_FAILED) return 1;
  required(
      mmap(control->arena, ARENA_BYTES, PROT_NONE, MAP_SHARED | MAP_FIXED_NOREPLACE, ARENA_FD, 0));
  catch_signals();
  pthread_t watcher;
  pthread_create(&watcher, NULL, watch_driver, NULL);

  static struct command command;
  static _Alignas(4096) char data[STANDIN_PARAMETER_BYTES];
  struct iovec parts[] = {{&command, sizeof command}, {data, sizeof data}};
  while (recvmsg(SOCKET_FD, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, 0) > 0) {
    obey(&command, data);
    control->completed++;
    if (command.operation == DO_WAIT) send(SOCKET_FD, "", 1, MSG_NOSIGNAL);
  }
  return 0;
}
