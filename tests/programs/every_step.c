// A short run through many kinds of frame, to be single-stepped from the breakpoint on.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

void computed_jump(long count);
void wrong_cfi(long count);

#ifdef __aarch64__
#define ONE_SAVED "x19"
#define CALLEE_SAVED ONE_SAVED, "x20", "x21", "x22", "x23"
void signal_entry(void);
void signal_return(void);
void without_cfi(long (*callback)(long));
#else
#define ONE_SAVED "r12"
#define CALLEE_SAVED ONE_SAVED, "rbx", "r13", "r14", "r15"
void cfa_in_red_zone(long count);
#endif

KEEP long frameless(long number) {
  return number + 1;
}

KEEP long saves_registers(long number) {
  __asm__ volatile("" ::: CALLEE_SAVED);
  return frameless(number) + 1;
}

// gcc's unwind information is wrong in this one's epilogue.
KEEP long realigns_stack(long number) {
  _Alignas(64) volatile long aligned = number;
  volatile char variable[(number & 7) + 1];
  variable[0] = 0;
  __asm__ volatile("" ::: ONE_SAVED);
  return saves_registers(aligned) + variable[0];
}

KEEP int order(const void* a, const void* b) {
  realigns_stack(0);
  return strcmp(*(const char* const*)a, *(const char* const*)b);
}

KEEP long has_variable_frame(long number) {
  volatile char variable[number];
  variable[0] = 0;
  return realigns_stack(number) + variable[0];
}

KEEP long has_large_frame(long number) {
  volatile char buffer[5000];
  buffer[0] = 0;
  return frameless(number) + buffer[0];
}

KEEP void handler(int number) {
  has_large_frame(number);
}

KEEP int everything(void) {
  const char* words[] = {"c", "a", "b"};
  qsort(words, 3, sizeof words[0], order);
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  computed_jump(2);
#ifdef __aarch64__
  without_cfi(has_large_frame);
  // The emulator has no vdso to return to.
  const long has_restorer = 0x04000000;
  syscall(SYS_rt_sigaction, SIGUSR1, (long[]){(long)signal_entry, has_restorer, (long)signal_return, 0}, NULL,
          8);
  raise(SIGUSR1);
#else
  cfa_in_red_zone(2);
#endif
  wrong_cfi(2);
  char text[32];
  return snprintf(text, sizeof text, "%ld %s", has_variable_frame(9), words[0]);
}

KEEP int main(void) {
  BREAKPOINT();
  return everything() == 0;
}
