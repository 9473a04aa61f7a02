// Loads each library in turn, prints where it landed, and runs its `main`. A path that starts with `-` is
// deleted as soon as it is loaded.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "spin.h"

KEEP int main(int count, char** paths) {
  for (int i = 1; i < count; ++i) {
    const int deletes = paths[i][0] == '-';
    void* library = dlopen(paths[i] + deletes, RTLD_NOW);
    if (library == NULL) return 1;
    if (deletes) unlink(paths[i] + 1);
    int (*entry)(void) = (int (*)(void))dlsym(library, "main");
    printf("%p\n", (void*)entry);
    entry();
    dlclose(library);
  }
  return 0;
}
