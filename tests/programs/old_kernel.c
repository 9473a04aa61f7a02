// A library to preload, which makes perf_event_open answer as another kernel would: as one before 6.12, which
// refuses to read counts in the samples of inherited events, or with -DNO_DEVICE as gVisor does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  const struct perf_event_attr* first = va_arg(list, void*);
  long rest[5];
  for (int i = 0; i < 5; ++i) rest[i] = va_arg(list, long);
  va_end(list);
  if (number == SYS_perf_event_open) {
#ifdef NO_DEVICE
    errno = ENODEV;
    return -1;
#endif
    if (first->inherit && (first->sample_type & PERF_SAMPLE_READ) != 0) {
      errno = EINVAL;
      return -1;
    }
  }
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  return real(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
