// The driver loads this library into a test's process, because $CUDA_INJECTION64_PATH names it. It adds to the driver's
// log what only that process can know; suites/driver_log.cpp reads the lines. It must need nothing but the C library.
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

// A kernel may be meant to outlive its test, so the wait for it ends, and is then not tried again.
constexpr int longest_wait_seconds = 10;

void* driver = nullptr;
pid_t owner = 0;  // a forked child must not touch its parent's contexts
std::atomic<int> last_error = 0;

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

// Drivers before 570 log nothing themselves, so the error is noted here too.
void wait_for(void* context) {
  const int error = call("cuCtxSetCurrent", context) == 0 ? call("cuCtxSynchronize") : 0;
  if (error <= 0) return;
  last_error = error;
  std::array<char, 16> digits{};
  std::snprintf(digits.data(), digits.size(), "%d", error);
  note("error", digits.data());
}

void* wait_for_kernels(void* current) {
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
  if (current != nullptr) wait_for(current);
  return nullptr;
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
  pthread_t waiter{};
  last_error = 0;
  if (getpid() != owner || call("cuCtxGetCurrent", &current) != 0 ||
      pthread_create(&waiter, nullptr, wait_for_kernels, current) != 0)
    return 0;
  const timespec deadline{std::time(nullptr) + longest_wait_seconds, 0};
  if (pthread_timedjoin_np(waiter, nullptr, &deadline) != 0) owner = 0;
  return last_error;
}

// The driver calls this from within cuInit, when it can answer few other calls.
extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming)
  Dl_info caller{};
  driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (driver == nullptr || dladdr(dlsym(driver, "cuInit"), &caller) == 0) return 1;
  owner = getpid();
  note("driver", caller.dli_fname);
  void* listener = nullptr;
  call("cuLogsRegisterCallback", note_probes, nullptr, &listener);
  std::atexit([] { warpcheck_settle(); });
  return 1;
}
