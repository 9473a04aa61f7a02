// Spins, and then touches as many mebibytes of fresh memory as the argument says: 256 page faults for each.
#include <stdlib.h>
#include <sys/mman.h>

#include "spin.h"

KEEP void spins(void) {
  SPIN(5);
}

KEEP void faults(int mebibytes) {
  for (int i = 0; i < mebibytes; ++i) {
    char* block = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int at = 0; at < 1 << 20; at += 4096) block[at] = 1;
    munmap(block, 1 << 20);
  }
}

int main(int count, char** arguments) {
  spins();
  faults(count > 1 ? atoi(arguments[1]) : 1);
  return 0;
}
