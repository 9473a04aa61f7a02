// Functions that gcc splits or clones, and a function with several names.
#include <stdio.h>

#include "spin.h"

static volatile int sink;

KEEP __attribute__((cold)) void rare(void) {
  sink = 1;
}

KEEP void has_cold_piece(int is_rare) {
  if (is_rare) {
    rare();
    SPIN(3);
  }
}

struct Order {
  unsigned units;
  int unused;
};

static __attribute__((noinline)) void gets_cloned(const struct Order* order) {
  SPIN(order->units);
}

#define FIVE_TIMES(statement) statement, statement, statement, statement, statement

// Its test is inlined into callers; the rest is called as `gets_split.part`.
void gets_split(int has_work) {
  if (__builtin_expect(!has_work, 1)) return;
  FIVE_TIMES(FIVE_TIMES(fflush(stdout)));
  SPIN(3);
}

KEEP void _internal_name(void) {  // NOLINT(bugprone-reserved-identifier): such names are what is tested
  SPIN(3);
}
void public_name(void) __attribute__((weak, alias("_internal_name")));

KEEP void calls_split_inline(int has_work) {
  gets_split(has_work);
  gets_split(has_work - 1);
}

KEEP int main(int count, char** arguments) {
  (void)arguments;
  has_cold_piece(count);
  gets_cloned(&(struct Order){.units = 2 + (unsigned)count});
  void (*volatile pointer)(int) = gets_split;
  pointer(count);
  calls_split_inline(count);
  public_name();
  return 0;
}
