// Preloaded into the command, it takes the time of day from the file that CLOCK names, in seconds since
// 1970, and makes every pause a short one.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int clock_gettime(clockid_t clock, struct timespec *time) {
  int status = REAL(clock_gettime)(clock, time);
  FILE *file = clock == CLOCK_REALTIME ? fopen(getenv("CLOCK"), "r") : NULL;
  if (file) {
    status = fscanf(file, "%ld", &time->tv_sec) - 1;
    fclose(file);
  }
  return status;
}

int nanosleep(const struct timespec *pause, struct timespec *left) {
  return REAL(clock_nanosleep)(CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = 20000000}, NULL);
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *pause, struct timespec *left) {
  return nanosleep(pause, left);
}
