#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cpu/execution/cpu_device.hpp"
#include "cpu/translation/cpu_library.hpp"
#include "device/device.hpp"

namespace warpcheck {

// A source, written at line 1 of case.yaml, that is built for the CPU device and run there.
class CpuProgram {
 public:
  explicit CpuProgram(const std::string& source) {
    instance.file = folder_ / "case.yaml";
    instance.sources.source = Code{source, {"case.yaml", 1, 1}};
  }

  void add_file(const std::string& name, const std::string& text) {
    write_file(folder_ / name, text);
    compilers_.emplace(cache_, timeout);  // each reads a file once
  }

  Product build(const std::string& kernel) {
    instance.launches = {{.kernel = kernel}};
    return build_cpu_library(instance, *compilers_);
  }

  Kernel load(const std::string& kernel) {
    const Product product = build(kernel);
    if (!product.built()) throw std::runtime_error(product.log);
    device->load({{read_blob(product.files.at(std::string(cpu_library_file)))}});
    return device->kernel(kernel);
  }

  // The kernel's one parameter points at `count` zeros.
  template <class T = int>
  std::vector<T> run(const std::string& kernel, const LaunchShape& shape, std::size_t count) {
    std::vector<T> out(count);
    const T* address = out.data();
    device->launch(load(kernel), shape, {std::string(reinterpret_cast<const char*>(&address), sizeof address)});
    return out;
  }

  DeviceFault fault_of(const std::string& kernel, const LaunchShape& shape) {
    try {
      run(kernel, shape, 4096);
    } catch (const DeviceFault& fault) {
      return fault;
    }
    return {Verdict::pass()};
  }

  Case instance;
  std::unique_ptr<Device> device = open_cpu_device();

 private:
  static constexpr Seconds timeout{120};

  TempFolder folder_;
  Cache cache_{folder_ / "cache"};
  std::optional<Compilers> compilers_{std::in_place, cache_, timeout};
};

inline LaunchShape blocks_of(std::uint32_t blocks, std::uint32_t threads, std::uint32_t shared = 0) {
  return {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .shared = shared};
}

}  // namespace warpcheck
