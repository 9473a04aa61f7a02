// Programs whose true profile is known. The argument chooses one. Each measures its functions with the
// kernel's CPU clocks and prints `name nanoseconds` lines, and last the `total` of the process and its
// children.
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int64_t time_of(void (*function)(void)) {
  const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
  function();
  return read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
}

// Runs the two functions in turn until they have used so many seconds of CPU time.
static void alternate(void (*one)(void), void (*other)(void), double seconds) {
  int64_t times[2] = {0, 0};
  while ((double)(times[0] + times[1]) < seconds * 1e9) {
    times[0] += time_of(one);
    times[1] += time_of(other);
  }
  printf("first %lld\nsecond %lld\n", (long long)times[0], (long long)times[1]);
}

static void (*first_action)(void);
static double first_units = 0.02;

// Its length varies, since a round of fixed length could run in step with the samples on some machines.
KEEP void first(void) {
  const double units = first_units * (0.5 + drand48());
  SPIN(units);
  if (first_action != NULL) first_action();
}

KEEP void second(void) {
  SPIN(0.02);
}

KEEP void* short_work(void* nothing) {
  SPIN(0.04);
  return nothing;
}

static void start_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, short_work, NULL);
  pthread_join(thread, NULL);
}

static void start_process(void) {
  if (fork() == 0) _exit(short_work(NULL) != NULL);
  wait(NULL);
}

static void read_random_bytes(void) {
  static char buffer[1 << 18];
  static int device = -1;
  if (device < 0) device = open("/dev/urandom", O_RDONLY);
  if (read(device, buffer, sizeof buffer) != sizeof buffer) _exit(1);
}

// A quarter and three quarters of every millisecond on the wall clock.
KEEP void early(int64_t until) {
  while (read_clock(CLOCK_MONOTONIC) < until) SPIN(0.0001);
}

KEEP void late(int64_t until) {
  while (read_clock(CLOCK_MONOTONIC) < until) SPIN(0.0001);
}

// On a busy machine, preemption takes more from one part than from the other, so both are measured.
static void run_periodically(void) {
  int64_t times[2] = {0, 0};
  while (times[0] + times[1] < 2000000000) {
    const int64_t start = read_clock(CLOCK_MONOTONIC) / 1000000 * 1000000;
    const int64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    early(start + 250000);
    const int64_t between = read_clock(CLOCK_THREAD_CPUTIME_ID);
    late(start + 1000000);
    times[0] += between - before;
    times[1] += read_clock(CLOCK_THREAD_CPUTIME_ID) - between;
  }
  printf("early %lld\nlate %lld\n", (long long)times[0], (long long)times[1]);
}

static void* work_in_thread(void* nothing) {
  alternate(first, second, 0.2);
  return nothing;
}

static void rename_after_start(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work_in_thread, NULL);
  prctl(PR_SET_NAME, "server");
  pthread_join(thread, NULL);
}

KEEP int main(int count, char** arguments) {
  const char* choice = count > 1 ? arguments[1] : "";
  if (strcmp(choice, "threads") == 0) first_action = start_thread;
  if (strcmp(choice, "processes") == 0) first_action = start_process;
  if (strcmp(choice, "reads") == 0) first_action = read_random_bytes;
  if (strcmp(choice, "long") == 0) first_units = 0.06;
  if (strcmp(choice, "periodic") == 0) {
    run_periodically();
  } else if (strcmp(choice, "renamed") == 0) {
    rename_after_start();
  } else {
    alternate(first, second, strcmp(choice, "long") == 0 ? 3 : 0.6);
  }
  struct rusage children;
  getrusage(RUSAGE_CHILDREN, &children);
  printf("total %lld\n", read_clock(CLOCK_PROCESS_CPUTIME_ID) +
                             (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000000000LL +
                             (children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1000LL);
  return 0;
}
