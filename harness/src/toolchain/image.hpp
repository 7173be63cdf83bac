#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/kernel.hpp"
#include "model/target.hpp"

namespace warpcheck {

// One cubin or one PTX text. Its kernels and variables have their symbols, but no C++ names or types yet.
struct CodeObject {
  Arch::Form form = Arch::Form::machine_code;
  int arch = 0;  // 0 for a cubin outside a fat binary
  std::string ptx_version;
  std::vector<KernelInfo> kernels;
  std::vector<std::string> variables;
  // Caller to callee, by symbol. "*" stands between calls through a pointer and all that a pointer may reach.
  std::multimap<std::string, std::string> calls;
};

// The objects of a cubin or an uncompressed fat binary. Throws a HostError if it is damaged or cut off.
std::vector<CodeObject> read_image(std::string_view image);
// The same of fat binaries that stand end to end, with zeros to align them.
std::vector<CodeObject> read_images(std::string_view images);

CodeObject read_cubin(std::string_view cubin);
CodeObject read_ptx(std::string_view ptx);

}  // namespace warpcheck
