// Functions that end in jumps, when built with -O2. Each case has its own caller.
#include <stdlib.h>
#include <string.h>

#include "spin.h"

#ifdef __clang__
#define JUMPS __attribute__((noinline))
#else
#define JUMPS __attribute__((noipa))
#endif

static volatile long sink;

JUMPS long work(long count) {
#ifndef STEPPING
  SPIN(1);
#endif
  return sink = count;
}

JUMPS long forward(long count) {
  return work(count + 1);  // line: forward's jump
}

JUMPS long dispatch(long count) {
  sink = count;
  return forward(count + 1);  // line: dispatch's jump
}

JUMPS long left(long count) {
  return work(count + 2);
}

JUMPS long right(long count) {
  return work(count + 3);
}

// Two chains lead to `work`.
JUMPS long either(long count) {
  if (sink & 1) return left(count);
  return right(count + 1);
}

JUMPS long elsewhere(long count) {
  return sink = count + 4;
}

// One of its two jumps cannot lead to `work`.
JUMPS long one_fits(long count) {
  if (count < 0) return elsewhere(count);
  return left(count + 1);
}

// The indirect jump is the one that is taken, although a chain of direct ones fits too.
JUMPS long maybe_indirect(long count, long (*volatile* function)(long)) {
  if (count < 0) return forward(count);
  return (*function)(count);
}

JUMPS long odd(long count);

JUMPS long even(long count) {
  return count == 0 ? work(count) : odd(count - 1);
}

JUMPS long odd(long count) {
  return even(count - (sink != -1));
}

KEEP int order(const void* a, const void* b) {
  work(0);
  return strcmp(a, b);
}

#define CASE(name, call) \
  KEEP void name(void) { \
    sink = (call);       \
  }

static long (*volatile pointer)(long) = work;
static long (*volatile pointer_to_forward)(long) = forward;
static char words[2][2] = {"b", "a"};

CASE(chain, dispatch(1))
CASE(two_chains, either(1))
CASE(one_chain_fits, one_fits(1))
CASE(indirect_jump, maybe_indirect(1, &pointer))
CASE(indirect_call, pointer_to_forward(1))
CASE(cycle, even(4))
// The C library's qsort jumps to qsort_r.
CASE(through_library, (qsort(words, 2, sizeof words[0], order), 0))

KEEP int main(void) {
#ifdef STEPPING
  BREAKPOINT();
#endif
  chain();
  two_chains();
  one_chain_fits();
  indirect_jump();
  indirect_call();
  cycle();
  through_library();
  return 0;
}
