// Spins in a function whose name is given by -DWORK. Builds that differ in it have the same layout.
#include "spin.h"

#ifndef WORK
#define WORK work
#endif

KEEP void WORK(void) {
  SPIN(5);  // line: spin
}

KEEP int main(void) {
  WORK();
  return 0;
}
