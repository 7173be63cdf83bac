#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/kernel.hpp"
#include "runtime/cpu/abi.hpp"
#include "support/files.hpp"

namespace warpcheck {

// A loaded copy of a library built from kernel source, with its variables as the source initialises them.
class KernelLibrary {
 public:
  explicit KernelLibrary(std::string_view bytes);

  // Null if there is none. Names are as the case writes them.
  const CpuEntry* find(std::string_view name) const;

 private:
  FileDescriptor file_;
  std::unique_ptr<void, int (*)(void*)> handle_;
  const CpuModule* module_ = nullptr;
};

std::vector<Parameter> parameters_of(const CpuEntry& kernel);

}  // namespace warpcheck
