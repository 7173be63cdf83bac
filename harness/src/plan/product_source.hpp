#pragma once

#include <span>
#include <vector>

#include "plan/matrix.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// Where a run's compiled things come from: compilers or a bundle. Many threads may ask at once.
class ProductSource {
 public:
  virtual ~ProductSource() = default;

  virtual Product code(const Build& build) = 0;
  // For one of formula_batches().
  virtual std::vector<Product> formulas(std::span<const Case* const> batch) = 0;
  virtual Product cpu_library(const Case& instance) = 0;
};

class CompiledProducts final : public ProductSource {
 public:
  explicit CompiledProducts(Compilers& compilers) : compilers_(compilers) {}

  Product code(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override;
  Product cpu_library(const Case& instance) override;

 private:
  Compilers& compilers_;
};

// The cases that have formulas, in groups that one run of the host compiler can serve.
std::vector<std::vector<const Case*>> formula_batches(const std::vector<const Case*>& cases);

}  // namespace warpcheck
