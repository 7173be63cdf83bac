#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/kernel.hpp"
#include "model/target.hpp"
#include "toolchain/image.hpp"
#include "toolchain/product.hpp"

namespace warpcheck {

// The kernels and variables of a product for one arch, indexed by the names that a case uses.
struct CompiledCode {
  Arch arch;
  std::string ptx_version;
  std::vector<KernelInfo> kernels;
  std::multimap<std::string, std::size_t> kernels_by_name;
  std::multimap<std::string, std::string> symbols_by_name;  // the symbol of each variable
};

// Groups the objects by arch. `written_names` maps demangled kernel names to the names that the case writes. `log` is
// the output of `ptxas -v`.
std::vector<CompiledCode> code_by_arch(const std::vector<CodeObject>& objects, const std::vector<Arch>& archs,
                                       const std::multimap<std::string, std::string>& written_names,
                                       const std::string& log);

struct KernelBuild {
  std::map<std::string, std::string> files;  // as build_kernels names them
  std::vector<CompiledCode> code;            // one for each arch of the target
};

// Reads a product of build_kernels(). `instantiations` must be those of the case that the product was built from.
KernelBuild read_kernel_build(const Product& product, const std::vector<Arch>& archs,
                              const std::vector<std::string>& instantiations);

}  // namespace warpcheck
