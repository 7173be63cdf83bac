#pragma once

#include "plan/product_source.hpp"

namespace warpcheck {

// Compiles to PTX with the toolkit `front_end`, and assembles that PTX with the ptxas of the build's own toolkit. The
// build must have a single machine-code target, and must not be a program.
class CrossedProducts final : public ProductSource {
 public:
  CrossedProducts(Compilers& compilers, const Toolkit& front_end) : compilers_(compilers), front_end_(front_end) {}

  Product code(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override { return plain_.formulas(batch); }
  Product cpu_library(const Case& instance, const MacroFlags& macros) override {
    return plain_.cpu_library(instance, macros);
  }

 private:
  Compilers& compilers_;
  const Toolkit& front_end_;
  CompiledProducts plain_{compilers_};
};

}  // namespace warpcheck
