#pragma once

#include <mutex>

#include "bundle/bundle_index.hpp"
#include "plan/workload.hpp"

namespace warpcheck {

// Forwards requests to the workload's ProductSource, and saves each product in a bundle. The bundle is usable only
// after finish() returns.
class BundleWriter final : public ProductSource {
 public:
  // Deletes any earlier bundle in the folder, and copies the cases' files there. Throws an InputError for a `native`
  // target, or if the folder is neither empty nor a bundle.
  BundleWriter(const fs::path& folder, const Workload& workload);

  Product code(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override;
  Product cpu_library(const Case& instance, const MacroFlags& macros) override;

  enum class CpuLibraries { for_references, for_every_case };
  // Builds the products that have not been requested yet, and writes the index.
  void finish(unsigned jobs, CpuLibraries cpu_libraries = CpuLibraries::for_references);

 private:
  void keep(const Product& product, std::span<const Case* const> cases, const std::string& role);
  bool holds(const Case& instance, const std::string& role);
  void copy_own_files();

  fs::path folder_;
  const Workload& workload_;
  Memo<Digest, bool> objects_;
  std::mutex mutex_;
  BundleIndex index_;
  std::map<const Case*, BundleIndex::Instance> instances_;
};

}  // namespace warpcheck
