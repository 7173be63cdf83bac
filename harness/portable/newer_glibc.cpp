// Defines what the build machine's static libraries expect of glibc and version 2.28 lacks. The file includes few
// headers, because those of a newer glibc would rename the old functions to the very ones that it defines.
#include <sys/random.h>

#include <cstdarg>
#include <cstdint>
#include <ctime>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

long strtol(const char* text, char** end, int base);
unsigned long strtoul(const char* text, char** end, int base);
int __isoc99_vsscanf(const char* text, const char* format, va_list values);
int pthread_cond_timedwait(void* condition, void* mutex, const timespec* deadline);

char __libc_single_threaded = 0;

std::uint32_t arc4random() {
  std::uint32_t value = 0;
  while (getrandom(&value, sizeof value, 0) != sizeof value) continue;
  return value;
}

int pthread_cond_clockwait(void* condition, void* mutex, clockid_t clock, const timespec* deadline) {
  constexpr std::int64_t second = 1'000'000'000;
  timespec now{};
  timespec wall{};
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &wall);
  const std::int64_t nanoseconds = second + wall.tv_nsec + deadline->tv_nsec - now.tv_nsec;
  wall = {wall.tv_sec + deadline->tv_sec - now.tv_sec - 1 + nanoseconds / second, nanoseconds % second};
  return pthread_cond_timedwait(condition, mutex, &wall);
}

// From glibc 2.38 on, these have new names, under which they also read the prefix 0b.
long __isoc23_strtol(const char* text, char** end, int base) { return strtol(text, end, base); }
long long __isoc23_strtoll(const char* text, char** end, int base) { return strtol(text, end, base); }
unsigned long __isoc23_strtoul(const char* text, char** end, int base) { return strtoul(text, end, base); }
unsigned long long __isoc23_strtoull(const char* text, char** end, int base) { return strtoul(text, end, base); }

int __isoc23_sscanf(const char* text, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int count = __isoc99_vsscanf(text, format, values);
  va_end(values);
  return count;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
