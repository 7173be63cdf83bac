#pragma once

#include "plan/product_source.hpp"

namespace warpcheck {

// Builds with one toolkit's front end and the build's own ptxas. It serves one target of machine code, and no program.
class CrossedProducts final : public ProductSource {
 public:
  CrossedProducts(Compilers& compilers, const Toolkit& front_end) : compilers_(compilers), front_end_(front_end) {}

  Product code(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override { return plain_.formulas(batch); }
  Product cpu_library(const Case& instance) override { return plain_.cpu_library(instance); }

 private:
  Compilers& compilers_;
  const Toolkit& front_end_;
  CompiledProducts plain_{compilers_};
};

}  // namespace warpcheck
