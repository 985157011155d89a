/* The C library's functions that only need their arguments lent. buffers.c explains the letters. */
#include "wrappers/wrappers.h"

#define WRAP(name, uses) KPAR_LENDING_WRAPPER(KPAR_OF_LIBC, name, uses)

/* clang-format off */

/* Reading and writing. */
WRAP(read, ".w") WRAP(pread, ".w") WRAP(pread64, ".w") WRAP(__read_chk, ".w")
WRAP(__pread_chk, ".w") WRAP(__pread64_chk, ".w") WRAP(recv, ".w") WRAP(__recv_chk, ".w")
WRAP(getdents64, ".w") WRAP(write, ".r") WRAP(pwrite, ".r") WRAP(pwrite64, ".r") WRAP(send, ".r")
WRAP(readv, ".V") WRAP(preadv, ".V") WRAP(preadv64, ".V") WRAP(preadv2, ".V") WRAP(preadv64v2, ".V")
WRAP(writev, ".v") WRAP(pwritev, ".v") WRAP(pwritev64, ".v") WRAP(pwritev2, ".v")
WRAP(pwritev64v2, ".v") WRAP(recvfrom, ".w..pp") WRAP(__recvfrom_chk, ".w...p")
WRAP(sendto, ".r..p") WRAP(sendmsg, ".m") WRAP(recvmsg, ".m") WRAP(sendmmsg, ".M")
WRAP(recvmmsg, ".M..p") WRAP(getrandom, "w") WRAP(getentropy, "w") WRAP(arc4random_buf, "w")
WRAP(getcwd, "w") WRAP(mq_timedsend, ".r..p") WRAP(mq_send, ".r") WRAP(mq_timedreceive, ".w.pp")
WRAP(mq_receive, ".w.p") WRAP(msgsnd, ".b") WRAP(msgrcv, ".b") WRAP(semop, ".b")
WRAP(getgroups, ".b") WRAP(setgroups, ".b") WRAP(epoll_wait, ".b") WRAP(semtimedop, ".b.p")
WRAP(poll, "b") WRAP(__poll_chk, "b")
WRAP(select, ".pppp")
WRAP(mincore, "..b") WRAP(sched_getaffinity, "..b") WRAP(sched_setaffinity, "..b")
WRAP(pthread_getaffinity_np, "..b") WRAP(pthread_setaffinity_np, "..b")
WRAP(pthread_getname_np, ".w") WRAP(pthread_setname_np, ".p")

/* Streams: a large transfer passes the stream's buffer by. */
WRAP(fread, "W") WRAP(fread_unlocked, "W") WRAP(fwrite, "R") WRAP(fwrite_unlocked, "R")
WRAP(__fread_chk, "b") WRAP(__fread_unlocked_chk, "b") WRAP(setvbuf, ".k") WRAP(setbuf, ".k")
WRAP(setbuffer, ".k")

/* Names of files, and small results. */
WRAP(open, "p") WRAP(open64, "p") WRAP(__open_2, "p") WRAP(__open64_2, "p") WRAP(creat, "p")
WRAP(creat64, "p") WRAP(fopen, "p") WRAP(fopen64, "p") WRAP(freopen, "p") WRAP(freopen64, "p")
WRAP(opendir, "p") WRAP(access, "p") WRAP(euidaccess, "p") WRAP(eaccess, "p") WRAP(chdir, "p")
WRAP(chroot, "p") WRAP(mkdir, "p") WRAP(rmdir, "p") WRAP(unlink, "p") WRAP(remove, "p")
WRAP(chmod, "p") WRAP(lchmod, "p") WRAP(chown, "p") WRAP(lchown, "p") WRAP(truncate, "p")
WRAP(truncate64, "p") WRAP(mkfifo, "p") WRAP(mknod, "p") WRAP(pathconf, "p") WRAP(mkstemp, "p")
WRAP(mkstemp64, "p") WRAP(mkostemp, "p") WRAP(mkostemp64, "p") WRAP(mkstemps, "p")
WRAP(mkstemps64, "p") WRAP(mkdtemp, "p") WRAP(memfd_create, "p") WRAP(mq_unlink, "p")
WRAP(system, "p") WRAP(popen, "p") WRAP(pipe, "p") WRAP(pipe2, "p") WRAP(wait, "p") WRAP(times, "p")
WRAP(uname, "p") WRAP(sysinfo, "p") WRAP(sigpending, "p") WRAP(stat, "pp") WRAP(stat64, "pp")
WRAP(lstat, "pp") WRAP(lstat64, "pp") WRAP(statfs, "pp") WRAP(statfs64, "pp") WRAP(statvfs, "pp")
WRAP(statvfs64, "pp") WRAP(rename, "pp") WRAP(link, "pp") WRAP(symlink, "pp") WRAP(utime, "pp")
WRAP(utimes, "pp") WRAP(lutimes, "pp") WRAP(nanosleep, "pp") WRAP(readlink, "pw")
WRAP(__readlink_chk, "pw") WRAP(listxattr, "pw") WRAP(llistxattr, "pw") WRAP(getxattr, "ppw")
WRAP(lgetxattr, "ppw") WRAP(setxattr, "ppw") WRAP(lsetxattr, "ppw") WRAP(readlinkat, ".pw")
WRAP(__readlinkat_chk, ".pw") WRAP(fgetxattr, ".pw") WRAP(fsetxattr, ".pw") WRAP(openat, ".p")
WRAP(openat64, ".p") WRAP(__openat_2, ".p") WRAP(__openat64_2, ".p") WRAP(faccessat, ".p")
WRAP(mkdirat, ".p") WRAP(mkfifoat, ".p") WRAP(mknodat, ".p") WRAP(unlinkat, ".p")
WRAP(fchmodat, ".p") WRAP(fchownat, ".p") WRAP(fstat, ".p") WRAP(fstat64, ".p") WRAP(fstatfs, ".p")
WRAP(fstatfs64, ".p") WRAP(futimens, ".p") WRAP(waitpid, ".p") WRAP(getrusage, ".p")
WRAP(getrlimit, ".p") WRAP(getrlimit64, ".p") WRAP(setrlimit, ".p") WRAP(setrlimit64, ".p")
WRAP(getitimer, ".p") WRAP(bind, ".p") WRAP(connect, ".p") WRAP(inotify_add_watch, ".p")
WRAP(clock_getres, ".p") WRAP(timerfd_gettime, ".p") WRAP(sched_getparam, ".p") WRAP(signalfd, ".p")
WRAP(fstatat, ".pp") WRAP(fstatat64, ".pp") WRAP(utimensat, ".pp") WRAP(accept, ".pp")
WRAP(accept4, ".pp") WRAP(getsockname, ".pp") WRAP(getpeername, ".pp") WRAP(setitimer, ".pp")
WRAP(__xstat, ".pp") WRAP(__xstat64, ".pp") WRAP(__lxstat, ".pp") WRAP(__lxstat64, ".pp")
WRAP(fcntl, "..p") WRAP(fcntl64, "..p") WRAP(waitid, "..p") WRAP(sendfile, "..p")
WRAP(sendfile64, "..p") WRAP(__fxstat, "..p") WRAP(__fxstat64, "..p") WRAP(shmctl, "..p")
WRAP(msgctl, "..p") WRAP(renameat, ".p.p") WRAP(renameat2, ".p.p") WRAP(linkat, ".p.p")
WRAP(wait4, ".p.p") WRAP(splice, ".p.p") WRAP(copy_file_range, ".p.p") WRAP(symlinkat, "p.p")
WRAP(wait3, "p.p") WRAP(statx, ".p..p") WRAP(clock_nanosleep, "..pp") WRAP(prlimit, "..pp")
WRAP(prlimit64, "..pp") WRAP(timerfd_settime, "..pp") WRAP(__fxstatat, "..pp")
WRAP(__fxstatat64, "..pp") WRAP(socketpair, "...p") WRAP(epoll_ctl, "...p") WRAP(setsockopt, "...p")
WRAP(getsockopt, "...pp") WRAP(execv, "pa") WRAP(execvp, "pa") WRAP(execve, "paa")
WRAP(execvpe, "paa") WRAP(fexecve, ".aa") WRAP(posix_spawn, ".p..aa") WRAP(posix_spawnp, ".p..aa")
WRAP(sigwait, "ll") WRAP(sigwaitinfo, "pp") WRAP(sigtimedwait, "ppp")

/* Waiting: the system reads the lock's word. */
WRAP(pthread_barrier_wait, "l") WRAP(pthread_rwlock_rdlock, "l") WRAP(pthread_rwlock_wrlock, "l")
WRAP(sem_wait, "l") WRAP(mtx_lock, "l") WRAP(pthread_cond_wait, "ll") WRAP(cnd_wait, "ll")
WRAP(pthread_mutex_timedlock, "ll") WRAP(pthread_rwlock_timedrdlock, "ll")
WRAP(pthread_rwlock_timedwrlock, "ll") WRAP(sem_timedwait, "ll") WRAP(mtx_timedlock, "ll")
WRAP(pthread_cond_timedwait, "lll") WRAP(cnd_timedwait, "lll") WRAP(pthread_cond_clockwait, "ll.l")
WRAP(pthread_mutex_clocklock, "l.l") WRAP(pthread_rwlock_clockrdlock, "l.l")
WRAP(pthread_rwlock_clockwrlock, "l.l") WRAP(sem_clockwait, "l.l")

/* Pages. */
WRAP(madvise, "w") WRAP(posix_madvise, "w") WRAP(mlock, "w") WRAP(mlock2, "w")
WRAP(pthread_attr_setstack, ".k")

    /* clang-format on */
