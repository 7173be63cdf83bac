#pragma once

#include <span>
#include <vector>

#include "plan/matrix.hpp"
#include "toolchain/compilers.hpp"
#include "toolchain/external/external_build.hpp"

namespace warpcheck {

// Supplies a run's products, either from compilers or from a bundle. Many threads may call it at once.
class ProductSource {
 public:
  virtual ~ProductSource() = default;

  virtual Product code(const Build& build) = 0;
  // Returns a project's build for the tests of one lane, with nothing in it that other tests have written.
  virtual ExternalBuild open(const Build& build) { return ExternalBuild::unpacked(code(build)); }
  // Returns a formula library for each case of `batch`, which is one group from formula_batches().
  virtual std::vector<Product> formulas(std::span<const Case* const> batch) = 0;
  virtual Product cpu_library(const Case& instance, const MacroFlags& macros) = 0;
};

class CompiledProducts final : public ProductSource {
 public:
  // `cpu_flags` go to the host compiler when it builds kernels for the CPU.
  explicit CompiledProducts(Compilers& compilers, std::vector<std::string> cpu_flags = {})
      : compilers_(compilers), cpu_flags_(std::move(cpu_flags)) {}

  Product code(const Build& build) override;
  ExternalBuild open(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override;
  Product cpu_library(const Case& instance, const MacroFlags& macros) override;

 private:
  Compilers& compilers_;
  std::vector<std::string> cpu_flags_;
};

// Groups the cases that have formulas into batches, each of which needs only one run of the host compiler.
std::vector<std::vector<const Case*>> formula_batches(const std::vector<const Case*>& cases);

}  // namespace warpcheck
