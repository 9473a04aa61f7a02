// Runs as many threads as the argument says. Half of them are there from the start, and it then creates the
// file `ready`; the others start one by one. All of them work once the file `go` exists.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

static pthread_barrier_t start;

KEEP void* worker(void* nothing) {
  pthread_barrier_wait(&start);
  SPIN(0.25);
  return nothing;
}

KEEP int main(int count, char** arguments) {
  const unsigned size = count > 1 ? (unsigned)atoi(arguments[1]) : 2;
  pthread_barrier_init(&start, NULL, size + 1);
  for (unsigned i = 0; i < size; ++i) {
    if (i == size / 2) close(creat("ready", 0666));
    if (i >= size / 2) usleep(300);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
  }
  while (access("go", F_OK) != 0) usleep(1000);
  pthread_barrier_wait(&start);
  pthread_exit(NULL);
}
