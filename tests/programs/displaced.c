// Runs code from memory that is no ELF file: a copy of its own code, or a library inside an archive.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

extern char etext[];

// `gcc -DLIBRARY` builds only this.
KEEP void hot(void) {
  SPIN(3);
}

#ifndef LIBRARY
// As programs do to get huge pages. With `changes`, the copy is no longer the same code.
static void move_own_code(int changes) {
  char* start = (char*)hot - (uintptr_t)hot % 4096;
  const size_t size = (size_t)(etext - start + 4095) / 4096 * 4096;
  char* copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(copy, start, size);
  if (changes) copy[0] ^= 1;
  mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
  mprotect(start, size, PROT_READ | PROT_EXEC);
}

// The arguments are `same` or `changed`, or else a file and the offset of a function in it.
KEEP int main(int count, char** arguments) {
  if (count == 2) {
    move_own_code(strcmp(arguments[1], "same"));
    hot();
  } else {
    const long offset = strtol(arguments[2], NULL, 0);
    char* page = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(arguments[1], O_RDONLY),
                      offset / 4096 * 4096);
    ((void (*)(void))(page + offset % 4096))();
  }
  _exit(0);
}
#endif
