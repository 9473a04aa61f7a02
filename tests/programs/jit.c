// A tiny JIT compiler. It puts functions at one address in turn, the last in a forked child, and announces
// them in a perf map or, given an argument, in a jitdump file that it writes only at its end.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spin.h"

// Like the JVM's code, it keeps no frame pointer.
// push %rax; 1: imul %eax,%eax; dec %rdi; jnz 1b; pop %rax; ret
static const unsigned char loop[] = {0x50, 0x0f, 0xaf, 0xc0, 0x48, 0xff, 0xcf, 0x75, 0xf8, 0x58, 0xc3};

struct Header {
  uint32_t magic, version, size, machine, padding, pid;
  uint64_t time, flags;
};

struct Load {
  uint32_t type, size;
  uint64_t time;
  uint32_t pid, tid;
  uint64_t mapping, address, code_size, index;
  char name[16];
};

static void announce(FILE* file, int is_dump, void* code, const char* name) {
  if (!is_dump) {
    fprintf(file, "%lx %zx %s\n", (unsigned long)code, sizeof loop, name);
    fflush(file);
    return;
  }
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  struct Load load = {.size = sizeof load + sizeof loop,
                      .time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
                      .address = (uintptr_t)code,
                      .code_size = sizeof loop};
  snprintf(load.name, sizeof load.name, "%s", name);
  fwrite(&load, sizeof load, 1, file);
  fwrite(loop, sizeof loop, 1, file);
}

#define RUNNER(name)                   \
  KEEP void name(void* code) {         \
    ((void (*)(long))code)(300000000); \
  }
RUNNER(runs_first)
RUNNER(runs_second)
RUNNER(child_runs_inherited)
RUNNER(child_runs_own)

// Prints the file's name.
static FILE* open_announcements(int is_dump) {
  char path[64];
  snprintf(path, sizeof path, is_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
  puts(path);
  FILE* file = fopen(path, "w+");
  if (is_dump && mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) != MAP_FAILED) {
    const struct Header header = {.magic = 0x4A695444, .version = 1, .size = sizeof header};
    fwrite(&header, sizeof header, 1, file);
  }
  return file;
}

KEEP int main(int count, char** arguments) {
  (void)arguments;
  const int is_dump = count > 1;
  FILE* file = open_announcements(is_dump);
  void* code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, loop, sizeof loop);
  announce(file, is_dump, code, "first script");
  runs_first(code);
  announce(file, is_dump, code, "second script");
  runs_second(code);
  fclose(file);
  fflush(stdout);
  if (fork() != 0) return wait(NULL) < 0;

  child_runs_inherited(code);
  file = open_announcements(is_dump);
  announce(file, is_dump, code, "child's script");
  child_runs_own(code);
  return fclose(file);
}
