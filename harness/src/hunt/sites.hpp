#pragma once

#include "hunt/hunt.hpp"
#include "hunt/tensor/kernel.hpp"

namespace warpcheck {

// One combination of toolkit, target, GPU and driver.
struct Site {
  Result lane;
  KernelRunner scalar;
  KernelRunner tensor;
  tensor::Features features;
  bool is_reached = false;
};

// Returns the combinations that can run, whose runners take the rest from `common`. Says in `dropped` what cannot.
std::vector<Site> choose_sites(const Matrix& matrix, Generators generators, const KernelRunner& common,
                               std::vector<std::string>& dropped);

// Names each toolkit, target and GPU with which no kernel has been tried. A toolkit that was only found on the machine
// need not suit it.
std::vector<std::string> unreached_in(const Matrix& matrix, bool names_toolkits, const std::vector<Site>& sites);

}  // namespace warpcheck
