// Keeps 3 MB from one function and 1 MB from another, frees what a third allocates, and computes a little.
#include <stdlib.h>

#include "spin.h"

void* volatile kept;

KEEP void keeps_much(void) {
  for (int i = 0; i < 3; ++i) kept = malloc(1000000);
  SPIN(6);
}

KEEP void keeps_little(void) {
  for (int i = 0; i < 1000; ++i) kept = malloc(1000);
  SPIN(2);
}

KEEP void keeps_nothing(void) {
  free(kept = malloc(500000));
}

KEEP int main(void) {
  keeps_much();
  keeps_little();
  keeps_nothing();
}
