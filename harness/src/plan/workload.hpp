#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/config.hpp"
#include "plan/product_source.hpp"

namespace warpcheck {

// What a run is to do, from sources or from a bundle. The matrix has no devices until the caller gives it some.
struct Workload {
  // `bundle` is empty for sources. Throws an InputError if no case is chosen.
  Workload(Config settings, const std::vector<std::string>& wanted, const Selection& selection,
           const fs::path& bundle = {});
  // One of another's cases, with the same products.
  Workload(const Workload& whole, Case instance, Matrix lanes);

  Config config;
  Cache cache;
  Compilers compilers;
  std::shared_ptr<ProductSource> products;

  std::vector<Case> cases;
  fs::path defaults_file;  // the config that they were read under: a bundle has its own
  Matrix matrix;
  std::string revision;           // the git commit of the cases, if they have one
  std::vector<std::string> gaps;  // toolkits and targets that were asked for and are missing
};

}  // namespace warpcheck
