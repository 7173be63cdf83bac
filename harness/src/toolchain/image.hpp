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
  char arch_suffix = '\0';
  std::string ptx_version;
  std::vector<KernelInfo> kernels;
  std::vector<std::string> variables;
  // Maps each caller's symbol to its callees. A call through a pointer has the callee "*", and "*" in turn calls every
  // function that a pointer may reach.
  std::multimap<std::string, std::string> calls;
};

// Returns the objects in a cubin or an uncompressed fat binary. Throws a HostError if the image is damaged or
// truncated.
std::vector<CodeObject> read_image(std::string_view image);
// Like read_image(), for concatenated fat binaries that may have zero padding between them.
std::vector<CodeObject> read_images(std::string_view images);
std::vector<std::string_view> split_images(std::string_view images);

// Returns the archs of a fat binary, compressed or not.
std::vector<Arch> archs_in(std::string_view fat_binary);

CodeObject read_cubin(std::string_view cubin);
CodeObject read_ptx(std::string_view ptx);

}  // namespace warpcheck
