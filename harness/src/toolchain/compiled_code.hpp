#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/kernel.hpp"
#include "model/target.hpp"
#include "toolchain/image.hpp"
#include "toolchain/product.hpp"

namespace warpcheck {

// One arch of a built product, under the names that a case uses.
struct CompiledCode {
  Arch arch;
  std::string ptx_version;
  std::vector<KernelInfo> kernels;
  std::multimap<std::string, std::size_t> kernels_by_name;
  std::multimap<std::string, std::string> symbols_by_name;  // of its variables
};

// `written_names` gives the case's own names for demangled ones. `log` holds what `ptxas -v` printed.
std::vector<CompiledCode> code_by_arch(const std::vector<CodeObject>& objects, const std::vector<Arch>& archs,
                                       const std::multimap<std::string, std::string>& written_names,
                                       const std::string& log);

struct KernelBuild {
  std::map<std::string, std::string> files;  // as build_kernels names them
  std::vector<CompiledCode> code;            // one for each arch of the target
};

// `instantiations` are those of the case that it was built from.
KernelBuild read_kernel_build(const Product& product, const std::vector<Arch>& archs,
                              const std::vector<std::string>& instantiations);

}  // namespace warpcheck
