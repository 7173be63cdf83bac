// The driver loads this library into a test's process, because $CUDA_INJECTION64_PATH names it. It adds to the driver's
// log what only that process can know; suites/driver_log.cpp reads the lines. It must need nothing but the C library.
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <utility>

#include "detour.hpp"

namespace {

// A kernel may be meant to outlive its test, so the wait for it ends, and is then not tried again.
constexpr int longest_wait_seconds = 10;

void* driver = nullptr;
pid_t owner = 0;  // a forked child must not touch its parent's contexts
std::atomic<int> last_error = 0;
thread_local bool is_waiter = false;

template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  return function != nullptr ? function(arguments...) : -1;
}

void note(const char* fact, const char* value) {
  const char* log = std::getenv("CUDA_LOG_FILE");
  const int file = log != nullptr ? open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (file < 0) return;
  dprintf(file, "[warpcheck][CUDA][I] %s %s\n", fact, value);
  close(file);
}

void note_gpu(int device) {
  std::array<unsigned char, 16> uuid{};
  if (call("cuDeviceGetUuid_v2", uuid.data(), device) != 0) return;
  std::array<char, 2 * uuid.size() + 1> digits{};
  for (std::size_t n = 0; n < uuid.size(); ++n) std::snprintf(&digits[2 * n], 3, "%02x", uuid[n]);
  note("gpu", digits.data());
}

int note_library(dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
  const char* path = library->dlpi_name;
  const char* name = std::strrchr(path, '/');
  if (name == nullptr || fnmatch("/lib[cn][ucpv]*", name, 0) != 0) return 0;
  // The name of a link may be all that tells which library it is.
  std::array<char, PATH_MAX> whole{};
  if (path[0] == '/' || (path = realpath(path, whole.data())) != nullptr) note("library", path);
  return 0;
}

// Notes the libraries that may be CUDA's, unless none has been loaded since the last call. To ask them for their
// versions here could harm the test, since they may be half started or half ended.
void note_libraries() {
  static std::atomic<unsigned long long> noted_loads = 0;
  const auto has_news = [](dl_phdr_info* first, std::size_t /*size*/, void* /*unused*/) {
    return noted_loads.exchange(first->dlpi_adds) != first->dlpi_adds ? 1 : -1;
  };
  if (dl_iterate_phdr(has_news, nullptr) > 0) dl_iterate_phdr(note_library, nullptr);
}

// Drivers before 570 log nothing themselves, so the error is noted here too.
void* wait_for(void* context) {
  const int error = call("cuCtxSetCurrent", context) == 0 ? call("cuCtxSynchronize") : 0;
  if (error <= 0) return nullptr;
  last_error = error;
  std::array<char, 16> digits{};
  std::snprintf(digits.data(), digits.size(), "%d", error);
  note("error", digits.data());
  return nullptr;
}

void* wait_for_kernels(void* current) {
  is_waiter = true;
  int count = 0;
  call("cuDeviceGetCount", &count);
  for (int device = 0; device < count; ++device) {
    unsigned flags = 0;
    int is_active = 0;
    call("cuDevicePrimaryCtxGetState", device, &flags, &is_active);
    // A program that has reset its device has no context left, and most likely used the first.
    if (device == 0 || is_active != 0) note_gpu(device);
    void* primary = nullptr;
    if (is_active == 0 || call("cuDevicePrimaryCtxRetain", &primary, device) != 0) continue;
    wait_for(primary);
    call("cuDevicePrimaryCtxRelease_v2", device);
    if (primary == current) current = nullptr;
  }
  return current != nullptr ? wait_for(current) : nullptr;
}

// A thread of its own leaves the caller's current context alone, and can be given up on.
void wait_patiently(void* (*wait)(void*), void* context) {
  pthread_t waiter{};
  if (getpid() != owner || is_waiter || pthread_create(&waiter, nullptr, wait, context) != 0) return;
  const timespec deadline{std::time(nullptr) + longest_wait_seconds, 0};
  if (pthread_timedjoin_np(waiter, nullptr, &deadline) != 0) owner = 0;
}

// These calls end a context, and succeed though they discard a fault that nobody has seen.
constexpr std::array context_enders{"cuCtxDestroy",
                                    "cuCtxDestroy_v2",
                                    "cuDevicePrimaryCtxReset",
                                    "cuDevicePrimaryCtxReset_v2",
                                    "cuDevicePrimaryCtxRelease",
                                    "cuDevicePrimaryCtxRelease_v2"};
std::array<Detour, context_enders.size()> context_detours;
pthread_mutex_t ending = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

template <std::size_t N>
int end_context(void* context_or_device) {
  if (std::strstr(context_enders[N], "Primary") != nullptr) {
    wait_patiently(wait_for_kernels, nullptr);
  } else if (context_or_device != nullptr) {
    wait_patiently(wait_for, context_or_device);
  }
  pthread_mutex_lock(&ending);
  const int result = context_detours[N].call_original(context_or_device);
  pthread_mutex_unlock(&ending);
  return result;
}

template <std::size_t... N>
void watch_context_enders(std::index_sequence<N...> /*unused*/) {
  (context_detours[N].install(dlsym(driver, context_enders[N]), reinterpret_cast<void*>(end_context<N>)), ...);
}

// NCCL looks up each of its kernels as it starts, and passes over those that are for other GPUs. In the log that looks
// like a launch that was lost, so only the caller tells them apart.
void note_probes(void* /*unused*/, int /*level*/, char* message, std::size_t length) {
  if (memmem(message, length, "Returning 209 ", std::strlen("Returning 209 ")) == nullptr) return;
  std::array<void*, 32> frames{};
  backtrace(frames.data(), frames.size());
  for (void* frame : frames) {
    Dl_info caller{};
    if (dladdr(frame, &caller) != 0 && std::strstr(caller.dli_fname, "libnccl") != nullptr)
      return note("probe", "nccl");
  }
}

}  // namespace

// Waits for the process's kernels, so that a fault shows now. Returns the error that the wait gave, or 0.
extern "C" int warpcheck_settle() {
  void* current = nullptr;
  last_error = 0;
  if (getpid() == owner) note_libraries();
  if (getpid() == owner && call("cuCtxGetCurrent", &current) == 0) wait_patiently(wait_for_kernels, current);
  return last_error;
}

// The driver calls this from within cuInit, when it can answer few other calls.
extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming)
  Dl_info caller{};
  driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (driver == nullptr || dladdr(dlsym(driver, "cuInit"), &caller) == 0) return 1;
  owner = getpid();
  note("driver", caller.dli_fname);
  note_libraries();
  void* listener = nullptr;
  call("cuLogsRegisterCallback", note_probes, nullptr, &listener);
  watch_context_enders(std::make_index_sequence<context_enders.size()>());
  std::atexit([] {
    warpcheck_settle();
    owner = 0;
  });
  // A child of Python's multiprocessing ends so. Any other status than 0 may come from a handler of a crash.
  void (*const exit_at_once)(int) = [](int status) {
    if (status == 0) warpcheck_settle();
    syscall(SYS_exit_group, status);
  };
  Detour().install(reinterpret_cast<void*>(_exit), reinterpret_cast<void*>(exit_at_once));
  return 1;
}
