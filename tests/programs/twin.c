// Compiled twice, from two directories, with different -DENTRY and -DUNITS. Both have a `helper`.
#include "spin.h"

#ifndef ENTRY
#define ENTRY entry
#define UNITS 1
#endif

static KEEP void helper(void) {
  SPIN(UNITS);
}

KEEP void ENTRY(void) {
  helper();
}
