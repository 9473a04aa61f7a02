// Usage: busy_threads THREADS STEPS. The threads start together, and each computes for that many steps.
#include <pthread.h>
#include <stdlib.h>

enum { most_threads = 1000 };

static pthread_barrier_t start;
static long steps;

static void* compute(void* argument) {
  unsigned long value = 1;
  pthread_barrier_wait(&start);
  for (long i = 0; i < steps; ++i) {
    value = value * 31 + 7;
    __asm__ volatile("" : "+r"(value));
  }
  return argument;
}

int main(int argc, char** argv) {
  static pthread_t threads[most_threads];
  const int count = argc == 3 ? atoi(argv[1]) : 0;
  if (count < 1 || count > most_threads) return 2;
  steps = atol(argv[2]);
  pthread_barrier_init(&start, 0, (unsigned)count);
  for (int i = 0; i < count; ++i) {
    if (pthread_create(&threads[i], 0, compute, 0) != 0) return 1;
  }
  for (int i = 0; i < count; ++i) pthread_join(threads[i], 0);
  return 0;
}
