// gcc splits `work` after its early return, and then inlines the second part into the first again.
#include <stdio.h>

volatile int flag;

void work(int count) {
  if (flag == 0) return;
  printf("%d %d\n", count, flag);
  printf("%d %d %d\n", flag, flag, count);
  printf("%d %d %d\n", count, flag, flag);
  puts("done");
}

void (*volatile caller)(int) = work;

int main(void) {}
