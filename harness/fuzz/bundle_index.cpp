#include "bundle/bundle_index.hpp"

#include "fuzz/fuzz.hpp"

namespace warpcheck {
namespace {

void require_below_its_folder(const fs::path& path) {
  require(path.is_relative() && !path.empty() && *path.lexically_normal().begin() != "..");
}

void fuzz_bundle_index(std::string_view input) {
  const BundleIndex index = parse_bundle_index(input);
  for (const auto& [path, digest] : index.files) require_below_its_folder(path);
  for (const auto& product : index.products) {
    for (const auto& [path, digest] : product.files) require_below_its_folder(path);
  }
  for (const auto& file : index.cases) {
    require_below_its_folder(file.path);
    for (const auto& [name, instance] : file.instances) {
      for (const auto& [role, product] : instance.products) require(product < index.products.size());
    }
  }
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_bundle_index, InputError)
