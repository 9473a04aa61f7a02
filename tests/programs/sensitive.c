// Programs that would notice a careless sampler. The argument chooses one. Each prints how often it was
// disturbed.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

static char buffer[1 << 22];

static int has_used(double seconds) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9 > seconds;
}

// A pending signal cuts each of these calls short.
static int short_transfers(void) {
  int disturbed = 0;
  int ends[2];
  const int zeros = open("/dev/zero", O_RDONLY);
  if (pipe(ends) != 0) return -1;
  if (fork() == 0) {
    close(ends[1]);
    while (read(ends[0], buffer, sizeof buffer) > 0) {
    }
    _exit(0);
  }
  while (!has_used(0.3)) {
    disturbed += read(zeros, buffer, sizeof buffer) != sizeof buffer;
    disturbed += write(ends[1], buffer, sizeof buffer) != sizeof buffer;
  }
  return disturbed;
}

// SIGCHLD is ignored, but wakes a traced thread.
static int interrupted_waits(void) {
  int disturbed = 0;
  struct epoll_event event;
  for (int i = 0; i < 5; ++i) {
    if (fork() == 0) _exit(usleep(5000));
    disturbed += epoll_wait(epoll_create1(0), &event, 1, 30) != 0;
  }
  return disturbed;
}

static volatile int next_value;
static volatile int out_of_order;

static void count_signal(int number, siginfo_t* info, void* context) {
  (void)number;
  (void)context;
  out_of_order += info->si_value.sival_int != next_value++;
}

KEEP void* blocks_signals(void* nothing) {
  SPIN(0.3);
  return nothing;
}

// Queued signals must all arrive, once and in order, while threads that block them start and end.
static int misdelivered_signals(void) {
  enum { count = 500 };
  const struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGRTMIN, &action, NULL);
  const pid_t parent = getpid();
  const pid_t sender = fork();
  if (sender == 0) {
    for (int i = 0; i < count; ++i) {
      sigqueue(parent, SIGRTMIN, (union sigval){.sival_int = i});
      usleep(200);
    }
    _exit(0);
  }
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  do {
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, blocks_signals, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_join(thread, NULL);
  } while (waitpid(sender, NULL, WNOHANG) == 0 || !has_used(0.2));
  return out_of_order + (next_value != count);
}

static void* give_back(void* value) {
  return value;
}

// Starts threads and processes until the file `stop` exists, so that the sampler is nearly always busy with
// one.
static int wrong_results(void) {
  int disturbed = 0;
  close(creat("ready", 0666));
  while (access("stop", F_OK) != 0) {
    pthread_t thread;
    void* result = NULL;
    pthread_create(&thread, NULL, give_back, buffer);
    pthread_join(thread, &result);
    int status = 0;
    if (fork() == 0) _exit(7);
    wait(&status);
    disturbed += result != buffer || status != 7 << 8;
  }
  return disturbed;
}

KEEP int descend(int depth) {
  volatile char frame[200];
  frame[0] = 0;
  if (depth == 0) {
    while (!has_used(0.5)) SPIN(0.1);
  }
  return (depth == 0 ? 0 : descend(depth - 1)) + frame[0];
}

KEEP int works_at_depth(int depth, double units) {
  volatile char frame[4000];
  frame[0] = 0;
  if (depth == 0) SPIN(units);
  return (depth == 0 ? 0 : works_at_depth(depth - 1, units)) + frame[0];
}

KEEP void deep_quarter(void) {
  works_at_depth(250, 0.3);
}

static int alternate_depths(void) {
  while (!has_used(2)) {
    deep_quarter();
    works_at_depth(0, 0.9);
  }
  return 0;
}

// Unlike libc's function, the system call also blocks the sampler's signal.
static int work_with_all_signals_blocked(void) {
  unsigned long long signals = ~0ULL;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &signals, NULL, sizeof signals);
  while (!has_used(0.3)) SPIN(0.1);
  signals = 0;
  return (int)syscall(SYS_rt_sigprocmask, SIG_SETMASK, &signals, NULL, sizeof signals);
}

KEEP int main(int count, char** arguments) {
  const char* choice = count > 1 ? arguments[1] : "";
  printf("%d\n", strcmp(choice, "transfers") == 0 ? short_transfers()
                 : strcmp(choice, "waits") == 0   ? interrupted_waits()
                 : strcmp(choice, "signals") == 0 ? misdelivered_signals()
                 : strcmp(choice, "depths") == 0  ? alternate_depths()
                 : strcmp(choice, "blocked") == 0 ? work_with_all_signals_blocked()
                 : strcmp(choice, "churn") == 0   ? wrong_results()
                                                  : descend(atoi(choice)));
  return 0;
}
