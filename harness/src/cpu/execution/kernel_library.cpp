#include "cpu/execution/kernel_library.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdlib>
#include <span>

#include "support/errors.hpp"

namespace warpcheck {

KernelLibrary::KernelLibrary(std::string_view bytes)
    : file_(memfd_create("kernels", MFD_CLOEXEC)), handle_(nullptr, dlclose) {
  if (!file_) {
    throw_errno("cannot hold the CPU build of a kernel");
  }
  write_all(file_.get(), bytes, "the CPU build of a kernel");
  const auto path = [this] { return fmt::format("/proc/self/fd/{}", file_.get()); };
  // dlopen identifies a library by its path, and would return an earlier library that could not be unloaded. So the
  // file moves to a descriptor whose path is not in use.
  while (dlopen(path().c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) {
    file_ = FileDescriptor(fcntl(file_.get(), F_DUPFD_CLOEXEC, file_.get() + 1));
  }
  handle_.reset(dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!handle_) {
    throw HostError(fmt::format("cannot load the CPU build of a kernel: {}", dlerror()));
  }
  module_ = static_cast<const CpuModule*>(dlsym(handle_.get(), cpu_module_symbol));
  if (module_ == nullptr || module_->abi_version > cpu_abi_version) {
    throw HostError("the CPU build of this kernel is from a later version of warpcheck; build the bundle again");
  }
}

const CpuEntry* KernelLibrary::find(std::string_view name) const {
  const CpuEntry* entry = module_->entries;
  while (entry != nullptr && entry->name != name) {
    entry = entry->next;
  }
  return entry;
}

std::vector<Parameter> parameters_of(const CpuEntry& kernel) {
  std::vector<Parameter> parameters;
  for (const auto& [size, mangled] : std::span(kernel.parameters, kernel.parameter_count)) {
    const std::unique_ptr<char, void (*)(void*)> type(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                      std::free);
    parameters.push_back({static_cast<std::uint32_t>(size), type ? type.get() : ""});
  }
  return parameters;
}

}  // namespace warpcheck
