/*
 * Preloaded into a process, this counts each call that changes or syncs a file below one folder, SQLite's included, and
 * makes the nth go wrong. `faults.ts` builds it and drives it.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum mode { HALT, IO_ERROR, FULL, KILL };

static char root[PATH_MAX];
static char trace[1 << 22];
static int at, mode, count, traced;

/* With an empty folder, nothing is counted. */
void faults_arm(const char *folder, int nth, int how) {
  strcpy(root, folder);
  at = nth, mode = how, count = traced = 0;
}

int faults_count(void) { return count; }

/* A line for each call that was counted. */
const char *faults_trace(void) {
  trace[traced] = 0;
  return trace;
}

__attribute__((constructor)) static void arm_from_environment(void) {
  if (getenv("KILL_AT")) faults_arm(getenv("KILL_BELOW"), atoi(getenv("KILL_AT")), KILL);
}

static int fails(const char *call, const char *path, int takes_room) {
  if (!root[0] || strncmp(path, root, strlen(root)) != 0) return 0;
  int number = __atomic_add_fetch(&count, 1, __ATOMIC_SEQ_CST);
  char line[PATH_MAX + 32];
  int length = snprintf(line, sizeof line, "%s %s\n", call, path + strlen(root));
  if (traced + length < (int)sizeof trace / 2) {
    memcpy(trace + __atomic_fetch_add(&traced, length, __ATOMIC_SEQ_CST), line, length);
  }

  if (at == 0 || number < at) return 0;
  if (mode == KILL) kill(getpid(), SIGKILL);
  errno = mode == FULL ? ENOSPC : EIO;
  return number == at || mode == HALT || (mode == FULL && takes_room);
}

static int fails_on(const char *call, int descriptor, int takes_room) {
  if (!root[0]) return 0;
  char link[32], path[PATH_MAX];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  ssize_t length = readlink(link, path, sizeof path - 1);
  path[length < 0 ? 0 : length] = 0;
  return fails(call, path, takes_room);
}

#define WRAP(type, name, parameters, arguments, is_failing) \
  type name parameters { \
    static type(*real) parameters; \
    if (!real) real = dlsym(RTLD_NEXT, #name); \
    return (is_failing) ? -1 : real arguments; \
  }

WRAP(ssize_t, write, (int d, const void *b, size_t n), (d, b, n), fails_on("write", d, 1))
WRAP(ssize_t, pwrite64, (int d, const void *b, size_t n, off64_t o), (d, b, n, o), fails_on("write", d, 1))
WRAP(int, ftruncate, (int d, off_t n), (d, n), fails_on("truncate", d, 0))
WRAP(int, ftruncate64, (int d, off64_t n), (d, n), fails_on("truncate", d, 0))
WRAP(int, fsync, (int d), (d), fails_on("sync", d, 0))
WRAP(int, fdatasync, (int d), (d), fails_on("sync", d, 0))
WRAP(int, mkdir, (const char *p, mode_t m), (p, m), access(p, F_OK) != 0 && fails("mkdir", p, 1))
WRAP(int, symlink, (const char *t, const char *p), (t, p), fails("symlink", p, 1))
WRAP(int, chmod, (const char *p, mode_t m), (p, m), fails("chmod", p, 0))
WRAP(int, rmdir, (const char *p), (p), fails("remove", p, 0))
WRAP(int, unlink, (const char *p), (p), fails("remove", p, 0))
WRAP(int, unlinkat, (int d, const char *p, int f), (d, p, f), d < 0 ? fails("remove", p, 0) : fails_on("remove", d, 0))
WRAP(int, rename, (const char *a, const char *b), (a, b), fails("rename", a, 0))
WRAP(int, renameat2, (int d, const char *a, int e, const char *b, unsigned f), (d, a, e, b, f), fails("rename", a, 0))

#define WRAP_OPEN(name) \
  int name(const char *path, int flags, ...) { \
    static int (*real)(const char *, int, ...); \
    if (!real) real = dlsym(RTLD_NEXT, #name); \
    va_list rest; \
    va_start(rest, flags); \
    int permissions = va_arg(rest, int); \
    va_end(rest); \
    int changes = root[0] && (flags & O_TRUNC || (flags & O_CREAT && access(path, F_OK) != 0)); \
    return changes && fails("create", path, 1) ? -1 : real(path, flags, permissions); \
  }

WRAP_OPEN(open)
WRAP_OPEN(open64)
