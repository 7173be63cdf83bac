#pragma once

#include <mutex>

#include "bundle/bundle_index.hpp"
#include "plan/workload.hpp"

namespace warpcheck {

// Passes on the workload's products, and keeps each in a bundle. The folder is a bundle only once finish() returns.
class BundleWriter final : public ProductSource {
 public:
  // Throws an InputError for a `native` target, and for a folder that holds anything but an earlier bundle.
  BundleWriter(const fs::path& folder, const Workload& workload);

  Product code(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override;
  Product cpu_library(const Case& instance) override;

  enum class CpuLibraries { for_references, for_every_case };
  // Builds whatever nobody has asked for yet, and writes the index.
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
