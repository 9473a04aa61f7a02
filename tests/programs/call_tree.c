// A known call tree: `heavy` costs three times as much as `light`.
#include <stdlib.h>

#include "spin.h"

KEEP void leaf(unsigned units) {
  SPIN(units);  // line: spin
}

KEEP void heavy(void) {
  leaf(9);  // line: heavy calls leaf
}

KEEP void middle(void) {
  leaf(3);
}

KEEP void light(void) {
  middle();
}

KEEP void odd(int depth);

KEEP void even(int depth) {
  if (depth == 0) {
    leaf(2);
  } else {
    odd(depth - 1);
  }
}

KEEP void odd(int depth) {
  even(depth - 1);  // line: odd calls even
}

KEEP __attribute__((noreturn)) void never_returns(void) {
  leaf(2);
  _Exit(0);
}

// The call is its last instruction, so the return address lies in whatever follows.
KEEP void last_call(void) {
  never_returns();  // line: last call
}

KEEP void never_called(void) {
  leaf(1);
}

KEEP int main(void) {
  heavy();  // line: main calls heavy
  light();
  even(4);
  last_call();
}
