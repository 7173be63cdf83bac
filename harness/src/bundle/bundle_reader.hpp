#pragma once

#include "bundle/bundle_index.hpp"
#include "model/config.hpp"
#include "plan/product_source.hpp"

namespace warpcheck {

// Supplies a bundle's products by unpacking them into the cache. Every file that is read is checked against its digest.
class BundleReader final : public ProductSource {
 public:
  // Throws an InputError if the folder is not a complete bundle.
  BundleReader(const fs::path& folder, const Cache& cache);

  const BundleIndex& index() const { return index_; }
  // Works like load_cases(), with the defaults of the config that the bundle was built with. `wanted` holds names and
  // globs.
  std::vector<Case> cases(const std::vector<std::string>& wanted, const Selection& selection) const;

  Product code(const Build& build) override;
  std::vector<Product> formulas(std::span<const Case* const> batch) override;
  Product cpu_library(const Case& instance, const MacroFlags& macros) override;

 private:
  fs::path checked_file(const std::string& path) const;
  std::string object(const Digest& digest) const;
  std::optional<Product> product(const Case& instance, const std::string& role);
  std::string damage(std::string_view what) const;

  fs::path folder_;
  const Cache& cache_;
  BundleIndex index_;
  std::map<std::string_view, const BundleIndex::Instance*> instances_;
  Memo<Digest, Blob> blobs_;
};

}  // namespace warpcheck
