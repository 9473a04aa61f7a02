// What the test programs share: work that takes CPU time and nothing else.
#pragma once

// A function that keeps its own frame, name and calls.
#ifdef __clang__
#define KEEP __attribute__((noinline, disable_tail_calls))
#else
#define KEEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

// Where single-stepping starts.
#ifdef __aarch64__
#include <signal.h>
#define BREAKPOINT() raise(SIGTRAP)
#else
#define BREAKPOINT() __asm__ volatile("int3")
#endif

// A unit is 60 million cycles or more.
#define SPIN(units)                                                                       \
  for (unsigned spin_i = 0, spin_x = 3; spin_i < (unsigned)((units)*20000000U); ++spin_i) \
  __asm__ volatile("imul %0, %0" : "+r"(spin_x))
