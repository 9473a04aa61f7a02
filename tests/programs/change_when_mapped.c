// A library for LD_PRELOAD that changes the file $VICTIM at the worst moment: just after it has been mapped.
// $CHANGE is "truncate", "overwrite" or "delete".
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void change(const char* path, const char* how) {
  if (strcmp(how, "delete") == 0) {
    if (unlink(path) != 0) abort();
  } else if (strcmp(how, "truncate") == 0) {
    if (truncate(path, 0) != 0) abort();
  } else {
    // Renames the function `work`, which leaves a valid file of the same size.
    static char bytes[1 << 20];
    const int file = open(path, O_RDWR);
    const ssize_t size = read(file, bytes, sizeof bytes);
    if (size <= 0) abort();
    for (char* name; (name = memmem(bytes, (size_t)size, "work", 5)) != NULL;) name[0] = 'f';
    if (pwrite(file, bytes, (size_t)size, 0) != size) abort();
    close(file);
  }
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the system call returns the address as a number.
  void* mapping = (void*)syscall(SYS_mmap, address, size, protection, flags, file, offset);
  if (file < 0) return mapping;
  const char* path = getenv("VICTIM");
  const char* how = getenv("CHANGE");
  struct stat mapped, victim;
  if (path != NULL && how != NULL && fstat(file, &mapped) == 0 && stat(path, &victim) == 0 &&
      mapped.st_dev == victim.st_dev && mapped.st_ino == victim.st_ino) {
    change(path, how);
  }
  return mapping;
}

void* mmap64(void* address, size_t size, int protection, int flags, int file, off64_t offset) {
  return mmap(address, size, protection, flags, file, offset);
}
