// Lambdas that gcc's debug information describes alike, as it does the template's instances for them.
#include "spin.h"

template <class Work>
__attribute__((always_inline)) inline void run(Work work) {
  work();
}

KEEP int main() {
  run([]() __attribute__((noinline)) { SPIN(2); });
  run([]() __attribute__((always_inline)) { SPIN(3); });
  run([]() __attribute__((always_inline)) { SPIN(4); });
  return 0;
}
