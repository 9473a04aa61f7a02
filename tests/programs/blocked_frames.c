// Sleeps for 60 ms in each kind of frame that a frame pointer describes. The C library's wrapper does not
// save that register, so it is on no stack.
#include <alloca.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noinline, noclone))
#endif
#define SLEEP() (syscall(SYS_nanosleep, &pause_length, 0), ++count)
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static const struct timespec pause_length = {0, 60000000};
static volatile int count, size = 3000, selector = 3;

// Leaves frame records behind, where later frames have memory that they never write.
SEPARATE void litter(int depth) {
  if (depth > 0) litter(depth - 1);
  ++count;
}

SEPARATE void plain(void) {
  char buffer[2000];
  KEEP(buffer);
  SLEEP();
}

SEPARATE void with_pushed_arguments(void) {
  syscall(SYS_nanosleep, &pause_length, 0, 1, 2, 3, 4, 5, 6);
  ++count;
}

SEPARATE void in_switch(void) {
  char buffer[500];
  KEEP(buffer);
  switch (selector) {
    case 0:
      litter(1);
      break;
    case 1:
      count += 7;
      break;
    case 2:
      count *= 3;
      break;
    case 3:
      SLEEP();
      break;
    case 4:
      count ^= 9;
      break;
    case 5:
      count -= 2;
      break;
  }
  ++count;
}

SEPARATE void realigned(void) {
  _Alignas(64) char buffer[1000];
  KEEP(buffer);
  SLEEP();
}

SEPARATE void with_alloca(void) {
  litter(20);
  KEEP(alloca(size));
  SLEEP();
}

SEPARATE void realigned_with_alloca(void) {
  _Alignas(64) char buffer[100];
  KEEP(buffer);
  KEEP(alloca(size));
  SLEEP();
}

SEPARATE void outer(void) {
  void (*volatile through_pointer)(void) = plain;
  litter(100);
  through_pointer();
  with_pushed_arguments();
  in_switch();
  litter(100);
  realigned();
  with_alloca();
  litter(100);
  realigned_with_alloca();
  ++count;
}

int main(void) {
  outer();
  return 0;
}
