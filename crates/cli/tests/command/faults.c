// Preloaded into the command, it lets FAULT_AFTER changes to the disk succeed. Then, with
// FAULT=kill, the process is killed; with FAULT=full, every write fails as on a full disk.
// With FAULT=small, the folder out/ is on a disk of FAULT_AFTER bytes.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int is_due(const char *fault) {
  static atomic_long changes;
  return strcmp(getenv("FAULT"), fault) == 0 && changes++ >= atol(getenv("FAULT_AFTER"));
}

static void may_be_killed(void) {
  if (is_due("kill")) kill(getpid(), SIGKILL);
}

static long used;

static int count_file(const char *path, const struct stat *file, int kind) {
  if (kind == FTW_F) used += file->st_size;
  return 0;
}

static int is_too_much(size_t count) {
  if (strcmp(getenv("FAULT"), "small") != 0) return 0;
  used = count;
  ftw("out", count_file, 8);
  return used > atol(getenv("FAULT_AFTER"));
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  struct stat file;
  if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    may_be_killed();
    if (is_due("full") || is_too_much(count)) {
      errno = ENOSPC;
      return -1;
    }
  }
  return REAL(write)(descriptor, bytes, count);
}

int rename(const char *from, const char *to) {
  may_be_killed();
  return REAL(rename)(from, to);
}

int unlink(const char *path) {
  may_be_killed();
  return REAL(unlink)(path);
}

int unlinkat(int folder, const char *path, int flags) {
  may_be_killed();
  return REAL(unlinkat)(folder, path, flags);
}
