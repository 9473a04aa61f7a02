// Works in a thread, a forked child and the main thread. Given a file name, it creates that file once the
// thread runs, and has that thread wait until the file `go` exists.
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

KEEP void in_thread(void) {
  SPIN(3);
}

KEEP void in_child(void) {
  SPIN(3);
}

KEEP void in_main(void) {
  SPIN(3);
}

KEEP void* thread_main(void* ready) {
  if (ready != NULL) {
    close(creat(ready, 0666));
    while (access("go", F_OK) != 0) usleep(1000);
  }
  in_thread();
  return NULL;
}

KEEP int main(int count, char** arguments) {
  pthread_t thread;
  pthread_create(&thread, NULL, thread_main, count > 1 ? arguments[1] : NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  in_main();
  return wait(NULL) < 0;
}
