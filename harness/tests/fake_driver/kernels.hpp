#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "errors.hpp"
#include "image.hpp"
#include "machine.hpp"

namespace warpcheck::fake {

struct Launch {
  std::string kernel;  // without its mangling
  Image* module = nullptr;
  std::size_t threads = 0;
  void** arguments = nullptr;
};

// Whether these bytes lie in one allocation or variable. Device addresses are this process's own.
bool is_device_memory(std::uint64_t address, std::size_t bytes);

// Does what the kernel of that name in kit/kernels.cu does; any other does nothing.
Error execute(const Launch& launch, const Gpu& gpu);

}  // namespace warpcheck::fake
