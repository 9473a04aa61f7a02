// Computes, reads /dev/urandom and sleeps, for 0.2, 0.3 and 0.5 seconds. The first two count CPU time, so
// that a busy machine does not change them. Given a file name, it first creates that file and reads a line.
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

static double cpu_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

KEEP void computes(void) {
  for (const double end = cpu_seconds() + 0.2; cpu_seconds() < end;) SPIN(0.05);
}

KEEP void reads(void) {
  static char buffer[1 << 18];
  const int device = open("/dev/urandom", O_RDONLY);
  for (const double end = cpu_seconds() + 0.3;
       cpu_seconds() < end && read(device, buffer, sizeof buffer) > 0;) {
  }
}

KEEP void sleeps(void) {
  usleep(500000);
}

KEEP int awaits_input(const char* ready) {
  char byte;
  close(creat(ready, 0666));
  return read(STDIN_FILENO, &byte, 1) == 1;
}

KEEP int main(int count, char** arguments) {
  if (count > 1 && !awaits_input(arguments[1])) return 1;
  computes();
  reads();
  sleeps();
  return 0;
}
