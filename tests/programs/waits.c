// Waits in known ways, and prints how long each kind of wait lasted by its own clock.
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t unused = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static int requests[2];
static int answers[2];

static long long wall_clock(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

KEEP void* idles(void* nothing) {
  pthread_mutex_lock(&unused);
  pthread_cond_wait(&never, &unused);
  return nothing;
}

KEEP void* wants_lock(void* nothing) {
  pthread_mutex_lock(&contended);
  return nothing;
}

KEEP void* serves(void* nothing) {
  for (char request = 0; read(requests[0], &request, 1) == 1;) {
    if (write(answers[1], &request, 1) != 1) break;
  }
  return nothing;
}

KEEP void asks(void) {
  char byte = 0;
  SPIN(0.002);
  if (write(requests[1], &byte, 1) != 1 || read(answers[0], &byte, 1) != 1) _exit(1);
}

KEEP long long pauses_rarely(void) {
  const long long start = wall_clock();
  usleep(100000);
  return wall_clock() - start;
}

int main(void) {
  if (pipe(requests) != 0 || pipe(answers) != 0) return 1;
  pthread_mutex_lock(&contended);
  pthread_t thread;
  pthread_create(&thread, NULL, idles, NULL);
  pthread_create(&thread, NULL, wants_lock, NULL);
  pthread_create(&thread, NULL, serves, NULL);
  long long paused = 0;
  long long count = 0;
  for (int round = 0; round < 4; ++round) {
    for (const long long start = wall_clock(); wall_clock() - start < 150000000; ++count) asks();
    paused += pauses_rarely();
  }
  printf("paused %lld\nrequests %lld\n", paused, count);
  return 0;
}
