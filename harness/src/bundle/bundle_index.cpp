#include "bundle/bundle_index.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "support/errors.hpp"
#include "support/processor.hpp"
#include "support/text.hpp"

namespace warpcheck {

// The JSON keys below are stored in bundles, so renaming a field changes the format.
constexpr int bundle_format = 2;

static void to_json(nlohmann::json& json, const Digest& digest) { json = digest.hex(); }

static void from_json(const nlohmann::json& json, Digest& digest) {
  const auto& text = json.get_ref<const std::string&>();
  if (text.size() == 32) {
    std::from_chars(text.data(), text.data() + 16, digest.high, 16);
    std::from_chars(text.data() + 16, text.data() + 32, digest.low, 16);
  }
  if (digest.hex() != text) throw InputError("a digest is malformed");
}

static void to_json(nlohmann::json& json, const Cause& cause) { json = name_of(cause); }

static void from_json(const nlohmann::json& json, Cause& cause) {
  const auto named = cause_named(json.get<std::string>());
  if (!named) throw InputError("a cause is unknown");
  cause = *named;
}

static void to_json(nlohmann::json& json, const Target& target) { json = target.text(); }
static void from_json(const nlohmann::json& json, Target& target) { target = parse_target(json.get<std::string>()); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostCompiler, version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Toolkit, name, version, archs, default_arch, libraries, flags, host_compiler)

static void to_json(nlohmann::json& json, const BundleIndex::BundledProduct& product) {
  json = {{"failure", product.failure},
          {"identity", product.identity},
          {"log", product.log},
          {"files", product.files},
          {"compiler_crashed", product.compiler_crashed},
          {"compiler_hung", product.compiler_hung}};
}

// The earliest bundles lack the last two keys.
static void from_json(const nlohmann::json& json, BundleIndex::BundledProduct& product) {
  product = {json.at("failure"),
             json.at("identity"),
             json.at("log"),
             json.at("files"),
             json.value("compiler_crashed", false),
             json.value("compiler_hung", false)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BundleIndex::Instance, hash, products)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BundleIndex::CaseFile, name, path, instances)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BundleIndex, revision, config, toolkits, targets, gaps, files, cases, products)

namespace {

void require_inside(const std::string& path) {
  const std::vector<std::string> parts = split(path, '/');
  const auto is_plain = [](const std::string& part) {
    return !part.empty() && part != ".." && part.find('\0') == std::string::npos;
  };
  if (parts.empty() || !std::ranges::all_of(parts, is_plain))
    throw InputError(fmt::format("the path '{}' leaves its folder", shorten(path, 80)));
}

void validate_index(const BundleIndex& index) {
  for (const auto& file : index.files) require_inside(file.first);
  for (const BundleIndex::BundledProduct& product : index.products) {
    for (const auto& file : product.files) require_inside(file.first);
  }
  if (!index.config.empty() && !index.files.contains(index.config))
    throw InputError("its config is not among its files");
  for (const BundleIndex::CaseFile& file : index.cases) {
    if (!index.files.contains(file.path)) throw InputError("a case is not among its files");
    for (const auto& instance : file.instances) {
      for (const auto& product : instance.second.products) {
        if (product.second >= index.products.size()) throw InputError("a case names a build that it lacks");
      }
    }
  }
}

}  // namespace

std::string index_json(const BundleIndex& index) {
  nlohmann::json json = index;
  json.update({{"warpcheck_bundle", bundle_format},
               {"processor", host_processor.name},
               {"commit_time", index.commit.time},
               {"branches", index.commit.branches}});
  return json.dump();
}

BundleIndex parse_bundle_index(std::string_view text) {
  try {
    const auto json = nlohmann::json::parse(text);
    const int format = json.at("warpcheck_bundle");
    if (format > bundle_format)
      throw InputError(fmt::format("it has format {}, which needs a later warpcheck", format));
    // The releases that did not name the processor ran only on x86-64.
    if (const std::string processor = json.value("processor", "x86_64"); processor != host_processor.name)
      throw InputError(
          fmt::format("it is for {} hosts; for this one, build it on {}", shorten(processor, 20), host_processor.name));
    auto index = json.get<BundleIndex>();
    index.commit = {json.value("commit_time", 0.0), json.value("branches", std::set<std::string>())};
    validate_index(index);
    return index;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("its index is malformed: {}", shorten(error.what(), 200)));
  }
}

}  // namespace warpcheck
