// Frames that are hard to unwind. The argument chooses the kind.
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

#include "spin.h"

static volatile long sink;

KEEP void leaf(unsigned units) {
  SPIN(units);
}

KEEP void through_vdso(void) {
  struct timespec time;
  for (long i = 0; i < 5000000; ++i) clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  for (long i = 0; i < 2000000; ++i) clock_gettime(CLOCK_MONOTONIC, &time);
}

static volatile sig_atomic_t handled;

KEEP void handler(int number) {
  leaf(4);
  handled = number;
}

KEEP void interrupted(void) {
  while (!handled) {
  }
}

KEEP void signals(void) {
  signal(SIGVTALRM, handler);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
  interrupted();
}

KEEP void unused_buffer(void) {
  volatile char buffer[50000];
  buffer[0] = 0;
  leaf(40);
  sink = (unsigned char)buffer[0];
}

KEEP void* large_frame(void* nothing) {
  volatile char buffer[100000];
  for (size_t i = 0; i < sizeof buffer; ++i) buffer[i] = 0;
  leaf(10);
  return nothing;
}

KEEP void large_frames(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, large_frame, NULL);
  large_frame(NULL);
  pthread_join(thread, NULL);
}

KEEP void descend(int depth) {
  volatile char padding[2000];
  for (size_t i = 0; i < sizeof padding; ++i) padding[i] = 0;
  if (depth == 0) {
    leaf(4);
  } else {
    descend(depth - 1);
  }
}

KEEP void deep(void) {
  descend(50);
}

KEEP void coroutine_body(void) {
  leaf(4);
}

KEEP void coroutine(void) {
  static char stack[32768];
  static ucontext_t caller;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  context.uc_link = &caller;
  makecontext(&context, coroutine_body, 0);
  swapcontext(&caller, &context);
}

// In assembly.S.
void without_cfi(void (*callback)(unsigned));
void computed_jump(long count);
void cfa_in_red_zone(long count);
void wrong_cfi(long count);

KEEP void assembly(void) {
  without_cfi(leaf);
  computed_jump(50000000);
  cfa_in_red_zone(50000000);
  wrong_cfi(50000000);
}

KEEP int main(int count, char** arguments) {
#define RUN(kind) \
  if (count == 2 && strcmp(arguments[1], #kind) == 0) kind()
  RUN(through_vdso);
  RUN(signals);
  RUN(unused_buffer);
  RUN(large_frames);
  RUN(deep);
  RUN(coroutine);
  RUN(assembly);
  return 0;
}
