// For musl, whose start-up code, threads and signal trampoline have no unwind information.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "spin.h"

KEEP int compare(const void* a, const void* b) {
  SPIN(1);
  return *(const char*)a - *(const char*)b;
}

KEEP void handler(int number) {
  (void)number;
  SPIN(1);
}

KEEP void* thread(void* result) {
  SPIN(1);
  return result;
}

KEEP int main(void) {
  char letters[] = "ba";
  qsort(letters, 2, 1, compare);
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
  pthread_t id = 0;
  pthread_create(&id, NULL, thread, NULL);
  return pthread_join(id, NULL);
}
