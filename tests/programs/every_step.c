// A short run through many kinds of frame, to be single-stepped from the breakpoint on.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "spin.h"

void computed_jump(long count);
void cfa_in_red_zone(long count);
void wrong_cfi(long count);

KEEP long frameless(long number) {
  return number + 1;
}

KEEP long saves_registers(long number) {
  __asm__ volatile("" ::: "rbx", "r12", "r13", "r14", "r15");
  return frameless(number) + 1;
}

// gcc's unwind information is wrong in this one's epilogue.
KEEP long realigns_stack(long number) {
  _Alignas(64) volatile long aligned = number;
  volatile char variable[(number & 7) + 1];
  variable[0] = 0;
  __asm__ volatile("" ::: "r12");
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

KEEP int everything(void) {
  const char* words[] = {"c", "a", "b"};
  qsort(words, 3, sizeof words[0], order);
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  computed_jump(2);
  cfa_in_red_zone(2);
  wrong_cfi(2);
  char text[32];
  return snprintf(text, sizeof text, "%ld %s", has_variable_frame(9), words[0]);
}

KEEP int main(void) {
  __asm__ volatile("int3");
  return everything() == 0;
}
