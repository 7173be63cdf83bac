#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/kernel.hpp"
#include "runtime/cpu/abi.hpp"
#include "support/files.hpp"

namespace warpcheck {

// A library built from kernel source, loaded afresh so that its variables have their initial values.
class KernelLibrary {
 public:
  explicit KernelLibrary(std::string_view bytes);

  // Returns the kernel or variable with this name, spelt as in the case, or null if there is none.
  const CpuEntry* find(std::string_view name) const;

 private:
  FileDescriptor file_;
  std::unique_ptr<void, int (*)(void*)> handle_;
  const CpuModule* module_ = nullptr;
};

std::vector<Parameter> parameters_of(const CpuEntry& kernel);

}  // namespace warpcheck
