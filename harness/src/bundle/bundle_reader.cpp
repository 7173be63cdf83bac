#include "bundle/bundle_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "spec/project.hpp"
#include "spec/test_names.hpp"
#include "spec/wanted_names.hpp"
#include "support/compression.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t largest_index = 256 << 20;
constexpr std::uint64_t largest_object = std::uint64_t{4} << 30;

}  // namespace

BundleReader::BundleReader(const fs::path& folder, const Cache& cache)
    : folder_(fs::absolute(folder).lexically_normal()), cache_(cache) {
  const auto frame = try_read_file(folder_ / bundle_index_name);
  if (!frame)
    throw InputError(fmt::format("{} is not a bundle, or its build did not finish: it has no {}", folder.string(),
                                 bundle_index_name));
  const auto json = decompressed(*frame, largest_index);
  if (!json) throw InputError(damage(bundle_index_name));
  try {
    index_ = parse_bundle_index(*json);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the bundle {} is refused: {}", folder.string(), error.what()));
  }
  for (const BundleIndex::CaseFile& file : index_.cases) {
    for (const auto& [name, instance] : file.instances) instances_[name] = &instance;
  }
}

std::string BundleReader::damage(std::string_view what) const {
  return fmt::format("the bundle {} is damaged: {} is missing or has changed", folder_.string(), what);
}

fs::path BundleReader::checked_file(const std::string& path) const {
  fs::path file = folder_ / "files" / path;
  if (!fs::is_regular_file(file) || digest_of_file(file) != index_.files.at(path))
    throw InputError(damage("files/" + path));
  return file;
}

std::vector<Case> BundleReader::cases(const std::vector<std::string>& wanted, const Selection& selection) const {
  const WantedNames wanted_names(wanted);
  const auto is_chosen = [&](const std::string& name) {
    return wanted.empty() || !wanted_names.choosing(name).empty();
  };
  std::set<std::string> matched;
  for (const auto& instance : instances_) {
    for (std::string& word : wanted_names.choosing(std::string(instance.first))) matched.insert(std::move(word));
  }
  for (const std::string& word : wanted) {
    if (matched.contains(word)) continue;
    std::vector<std::string> names;
    for (const BundleIndex::CaseFile& file : index_.cases) names.push_back(file.name);
    throw InputError(fmt::format("the bundle has no case '{}'{}", word, did_you_mean(word, names)));
  }

  const Config config = index_.config.empty() ? Config() : load_config(checked_file(index_.config));
  const auto check_if_bundled = [&](const fs::path& file) {
    const std::string path = file.lexically_normal().lexically_relative(folder_ / "files");
    if (index_.files.contains(path)) checked_file(path);
  };
  std::ranges::for_each(config.known_files, check_if_bundled);
  std::vector<std::vector<Case>> by_file(index_.cases.size());
  parallel_for(by_file.size(), [&](std::size_t n, unsigned) {
    const BundleIndex::CaseFile& file = index_.cases[n];
    if (std::ranges::none_of(file.instances, [&](const auto& instance) { return is_chosen(instance.first); })) return;
    std::set<fs::path> own_files;
    for (Case& instance : load_case_file(config, checked_file(file.path), file.name)) {
      const auto bundled = file.instances.find(instance.name);
      if (bundled == file.instances.end() || !is_chosen(instance.name)) continue;
      instance.hash = bundled->second.hash;                    // the hash also covers headers outside the bundle
      if (instance.program) instance.program->folder.clear();  // the project's folder has not travelled
      choose_tests(wanted_names.near(instance.name), instance);
      own_files.insert(instance.own_files.begin(), instance.own_files.end());
      by_file[n].push_back(std::move(instance));
    }
    for (const fs::path& own : own_files) check_if_bundled(own);
  });
  std::vector<Case> cases;
  for (std::vector<Case>& instances : by_file) std::ranges::move(instances, std::back_inserter(cases));
  // The cases with an excluded tag may have been left out when the bundle was built.
  std::set<std::string> tags;
  for (const Case& instance : cases) tags.insert(instance.tags.begin(), instance.tags.end());
  for (const std::string& tag : wanted.empty() ? selection.tags : std::vector<std::string>()) require_tag(tag, tags);
  std::erase_if(cases, [&](const Case& instance) { return !tags_choose(selection, instance); });
  return cases;
}

std::string BundleReader::object(const Digest& digest) const {
  auto contents = decompressed(try_read_file(object_path(folder_, digest)).value_or(""), largest_object);
  if (!contents || digest_of_contents(*contents) != digest) throw HostError(damage("objects/" + digest.hex()));
  return std::move(*contents);
}

std::optional<Product> BundleReader::product(const Case& instance, const std::string& role) {
  const auto& roles = instances_.at(instance.name)->products;
  if (!roles.contains(role)) return std::nullopt;
  const BundleIndex::BundledProduct& bundled = index_.products[roles.at(role)];
  Product product{bundled.failure,  object(bundled.log),      {},
                  bundled.identity, bundled.compiler_crashed, bundled.compiler_hung};
  for (const auto& file : bundled.files) {
    product.files[file.first] = blobs_.get(file.second, [&] {
      // A library may be hundreds of megabytes, which only the first run should unpack.
      return has_blob(cache_, file.second) ? Blob{file.second, cache_.path_of(file.second)}
                                           : keep_blob(cache_, object(file.second));
    });
  }
  return product;
}

Product BundleReader::code(const Build& build) {
  // A case that `requires` ruled out was not built, though one that shares its code may have been.
  for (const Case* instance : build.cases) {
    if (auto found = product(*instance, code_role(*build.toolkit, build.target))) return std::move(*found);
  }
  throw HostError(
      fmt::format("the bundle has no build for {} with toolkit {}", build.target.text(), build.toolkit->name));
}

std::vector<Product> BundleReader::formulas(std::span<const Case* const> batch) {
  std::vector<Product> products;
  for (const Case* instance : batch) {
    auto found = product(*instance, "formulas");
    if (!found) throw HostError("the bundle has no reference for " + instance->name);
    products.push_back(std::move(*found));
  }
  return products;
}

Product BundleReader::cpu_library(const Case& instance, const MacroFlags& macros) {
  // A bundle of release 1.1 has one library for all targets.
  for (const std::string& role : {cpu_role(macros), cpu_role({})}) {
    if (auto found = product(instance, role)) return std::move(*found);
  }
  throw HostError("the bundle was built without --device cpu");
}

}  // namespace warpcheck
