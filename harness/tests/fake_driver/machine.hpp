#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// The machine that the fake libraries pretend to drive, as the environment describes it:
//
//   FAKE_GPUS       One word a GPU: its compute capability, then perhaps a fault and the number of
//                   launches that go well before it. "9.0 8.6:wrong 8.0:dies@20"
//   FAKE_DRIVER     The driver's release (580.178.04), or "broken".
//                   A copy of this library named libcuda.so.RELEASE is that release, on a module of FAKE_DRIVER.
//   FAKE_BAD_FROM   The first release under which every GPU is `wrong`.
//   FAKE_DESKTOP    If set, the GPUs run no libraries newer than the module.
//   FAKE_EXCLUSIVE  If set, a GPU takes one process at a time.
//   FAKE_NODE         A number that makes this host's UUIDs its own.
//   FAKE_STATE      A folder for what must outlive a process, with a log of launches for each GPU.
//                   Each byte of the files in its folder `memory` is a hundredth of the memory that NVML calls used.
namespace warpcheck::fake {

enum class Fault {
  none,
  wrong,  // Miscomputes the tests' kernels, but not the harness's health check.
  sick,   // Miscomputes everything.
  hangs,
  dies,  // Falls off the bus.
  ecc,   // As `wrong`, while its count of uncorrected memory errors rises.
  full,  // Another program holds its memory.
  busy,  // Refuses its first two contexts.
  jams,  // Keeps the driver from starting in any process that can see it.
};

struct Gpu {
  int cc = 0;  // 86 for 8.6.
  std::array<unsigned char, 16> uuid{};
  Fault planted = Fault::none;
  std::uintmax_t good_launches = 0;

  std::string name() const;
  std::string uuid_text() const;
  // The planted fault once its time has come.
  Fault fault() const;
  std::uintmax_t launch_count() const;
  void log_launch(std::string_view kernel, std::string_view image) const;
};

const std::vector<Gpu>& installed_gpus();
// As CUDA_VISIBLE_DEVICES selects and orders them. MIG-1 is GPU 1, as a MIG instance.
std::vector<const Gpu*> visible_gpus();

std::string module_release();
std::string driver_release();

struct DriverLimits {
  int cuda = 0;  // 13000 for 13.0.
  int ptx = 0;   // 90 for PTX ISA 9.0.
};
DriverLimits driver_limits();

std::filesystem::path state_file(std::string_view name);
// True for only the first caller with this name, in any process.
bool first_time(std::string_view event);

}  // namespace warpcheck::fake
