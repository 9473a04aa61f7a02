// Leaves frames by an exception and by longjmp, to be single-stepped from the breakpoint on.
#include <unistd.h>

#include <csetjmp>

#include "spin.h"

static std::jmp_buf target;

KEEP void leave(bool throws) {
  if (throws) throw 1;
  std::longjmp(target, 1);
}

KEEP void middle(bool throws) {
  leave(throws);
}

KEEP void catcher(bool throws) {
  try {
    if (setjmp(target) == 0) middle(throws);
  } catch (int) {
    return;
  }
}

int main() {
  catcher(true);  // binds the symbols, which would take many steps
  BREAKPOINT();
  catcher(true);
  catcher(false);
  _exit(0);
}
