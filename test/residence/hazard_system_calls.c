// RUN: %same %s
// Arrays that a kernel has just written are handed to the operating system in many ways: directly,
// through lists of pointers, through unbuffered streams, and as a file's name.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { N = 1 << 18, PART = 40000 };
static char *a, *b;

static void stir(void) {
#pragma kpar parallel_for
  for (int i = 0; i < N - 1; i++) {
    a[i] = 'a' + (a[i] * 3 + b[i] + i) % 26;
    b[i] = 'a' + (b[i] * 5 + i / 7) % 26;
  }
}

/* The digest is taken by a kernel, so that the host touches no page. */
static void show(const char *what, long result) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) sum += (long)(i % 1000 + 1) * (a[i] + 3 * b[i]);
  printf("%s: %ld, sum %ld\n", what, result, sum);
  stir();
}

int main(void) {
  a = calloc(N, 1), b = calloc(N, 1);
  FILE *file = tmpfile();
  int pair[2];
  if (!file || socketpair(AF_UNIX, SOCK_STREAM, 0, pair)) return 1;
  setvbuf(file, NULL, _IONBF, 0);
  int fd = fileno(file);
  stir();
  show("write", write(fd, a, N - 1));
  show("pread", pread(fd, b + 5, N - 100, 0));
  struct iovec parts[] = {{a + 3, PART}, {b + 100000, PART}};
  show("pwritev", pwritev(fd, parts, 2, 0));
  show("preadv", preadv(fd, parts, 2, 17));
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  show("sendmsg", sendmsg(pair[0], &message, MSG_DONTWAIT));
  show("recvmsg", recvmsg(pair[1], &message, MSG_DONTWAIT));
  show("syscall", syscall(SYS_pwrite64, fd, b, (long)PART, 0L));
  rewind(file);
  show("fread_unlocked", fread_unlocked(a, 1, 2 * PART, file));
  show("fprintf", fprintf(file, "%s", b));
  rewind(file);
  show("fread", fread(a, 1, N - 1, file));
  char *name = a;
#pragma kpar parallel_for
  for (int i = 0; i < 10; i++) name[70000 + i] = "/dev/null"[i];
  show("open", open(name + 70000, O_RDONLY) >= 0);
}
