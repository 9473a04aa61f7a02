// Generates a loop, and announces it in one of the awkward ways that runtimes have. It prints a shell command
// that writes the map.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

// push %rax; 1: imul %eax,%eax; dec %rdi; jnz 1b; pop %rax; ret
static const unsigned char loop[] = {0x50, 0x0f, 0xaf, 0xc0, 0x48, 0xff, 0xcf, 0x75, 0xf8, 0x58, 0xc3};

static void write_file(const char* path, const void* bytes, size_t size) {
  FILE* file = fopen(path, "w");
  fwrite(bytes, 1, size, file);
  fclose(file);
}

KEEP int main(int count, char** arguments) {
  const char* mode = arguments[count - 1];
  void* code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, loop, sizeof loop);
  char map[64];
  char line[64];
  snprintf(map, sizeof map, "/tmp/perf-%d.map", getpid());
  snprintf(line, sizeof line, "%lx %zx generated_loop", (unsigned long)code, sizeof loop);
  printf("echo %s >%s\n", line, map);

  if (strcmp(mode, "jitdump") == 0) {  // which never names the loop
    const uint32_t header[10] = {0x4A695444, 1, sizeof header};
    write_file("jit-1.dump", header, sizeof header);
    if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("jit-1.dump", O_RDONLY), 0) == MAP_FAILED) {
      return 1;
    }
  } else if (strcmp(mode, "rewritten") == 0) {
    const char* longer = "1000 10 an earlier function, whose line is longer than the one that replaces it\n";
    write_file(map, longer, strlen(longer));
    usleep(400000);
  }
  ((void (*)(long))code)(300000000);
  if (strcmp(mode, "later") != 0) write_file(map, line, strlen(line));
  return 0;
}
