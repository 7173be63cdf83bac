#include <fmt/format.h>

#include <algorithm>

#include "model/driver_word.hpp"
#include "spec/defaults.hpp"
#include "spec/fields.hpp"
#include "spec/flags.hpp"
#include "spec/keys.hpp"
#include "spec/known_file.hpp"
#include "spec/project.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

// Refuses a text with a comma, since YAML reads `12.4, 12.9` without brackets as a single value.
const std::string& as_single(const Yaml& node) {
  if (contains(as_filled_text(node), ","))
    refuse(node, "write several values as a list, in [ ], and a version with a point");
  return node.text;
}

ToolkitRequest read_toolkit(const Yaml& node, const fs::path& folder) {
  if (!node.is_map()) {
    if (as_single(node) == "auto") refuse(node, "'auto' finds every toolkit, so it stands alone");
    return is_version(node.text) ? ToolkitRequest{.version = node.text} : ToolkitRequest{.path = as_path(node, folder)};
  }
  check_keys(node, keys::toolkit);
  ToolkitRequest request;
  const YamlEntry* which = one_of(node, {"path", "version"});
  if (which == nullptr) refuse(node, "a toolkit needs 'path' or 'version'");
  if (which->key == "path") {
    request.path = as_path(which->value, folder);
  } else {
    request.version = as_filled_text(which->value);
    if (!is_version(request.version)) refuse(which->value, "expected a version, such as 12.6");
  }
  if (const Yaml* name = node.find("name")) request.name = as_filled_text(*name);
  if (const Yaml* compiler = node.find("host_compiler")) {
    request.host_compiler =
        contains(as_filled_text(*compiler), "/") ? as_path(*compiler, folder).native() : compiler->text;
  }
  if (const Yaml* flags = node.find("flags")) request.flags = rebase_flags(read_flags(*flags), folder, {});
  return request;
}

std::vector<ToolkitRequest> read_toolkits(const Yaml& node, const fs::path& folder) {
  const std::span<const Yaml> items = as_filled_list(node);
  if (items.size() == 1 && items[0].text == "auto") return {};
  std::vector<ToolkitRequest> requests;
  for (const Yaml& item : items) {
    ToolkitRequest request = read_toolkit(item, folder);
    const auto same = [&](const ToolkitRequest& other) {
      return request.name == other.name &&
             (!request.name.empty() || (request.version == other.version && request.path == other.path));
    };
    if (std::ranges::any_of(requests, same)) refuse(item, "this toolkit is listed twice; give each its own 'name'");
    requests.push_back(std::move(request));
  }
  return requests;
}

std::vector<std::string> read_drivers(const Yaml& node, const fs::path& folder) {
  std::vector<std::string> drivers;
  for (const Yaml& item : as_filled_list(node)) {
    std::string word = located(item, [&] { return driver_word(as_single(item), as_path(item, folder)); });
    if (std::ranges::count(drivers, word) > 0) refuse(item, "this driver is listed twice");
    drivers.push_back(std::move(word));
  }
  return drivers;
}

std::map<std::string, int> read_pool(const Yaml& node) {
  constexpr int most_gpus_a_host = 1024;
  std::map<std::string, int> pool;
  for (const YamlEntry& host : as_map(node))
    pool[host.key] = static_cast<int>(as_integer(host.value, 1, most_gpus_a_host));
  return pool;
}

SlurmConfig read_slurm(const Yaml& node, const fs::path& folder) {
  check_keys(node, keys::slurm);
  SlurmConfig slurm;
  if (const Yaml* partition = node.find("partition")) slurm.partition = as_filled_text(*partition);
  if (const Yaml* nodes = node.find("nodes")) slurm.nodes = as_texts(*nodes);
  if (const Yaml* shared = node.find("folder")) slurm.folder = as_path(*shared, folder);
  if (const Yaml* options = node.find("options")) slurm.options = as_texts(*options);
  if (const Yaml* seconds = node.find("pending_timeout")) slurm.pending_timeout = as_seconds(*seconds);
  return slurm;
}

// Turns a reader of one item into a reader of a non-empty list.
template <class Read>
auto each_item(Read read) {
  return [read](const Yaml& node) {
    std::vector<std::remove_cvref_t<decltype(read(node))>> values;
    for (const Yaml& item : as_filled_list(node)) values.push_back(read(item));
    return values;
  };
}

void read_config(const Yaml& document, Config& config, Mistakes& mistakes) {
  check_top_keys(document, keys::config, mistakes);
  const fs::path folder = config.file.parent_path();
  const auto path = [&](const Yaml& node) { return as_path(node, folder); };
  const auto read = [&](std::string_view key, auto& field, auto reader) {
    mistakes.attempt(document, key, [&](const Yaml& node) { field = reader(node); });
  };
  read("cases", config.cases, each_item(path));
  read("toolkits", config.toolkits, [&](const Yaml& node) { return read_toolkits(node, folder); });
  read("archs", config.archs, read_targets);
  read("devices", config.devices, each_item(as_single));
  read("drivers", config.drivers, [&](const Yaml& node) { return read_drivers(node, folder); });
  read("database", config.database, path);
  read("keep_days", config.keep_days, [](const Yaml& node) { return as_integer(node, 1, 100'000); });
  read("pool", config.pool, read_pool);
  read("build_timeout", config.build_timeout, as_seconds);
  read("slurm", config.slurm, [&](const Yaml& node) { return read_slurm(node, folder); });

  CaseDefaults defaults{.folder = folder};
  read("flags", defaults.flags, read_flags);
  read("incompatible", defaults.incompatible, read_incompatible);
  read("timeout", defaults.timeout, as_seconds);
  mistakes.attempt(document, "known", [&](const Yaml& node) {
    for (const Yaml& entry : as_list(node)) {
      if (entry.is_scalar()) {
        config.known_files.push_back(path(entry));
      } else {
        defaults.known.emplace_back(read_known_failure(entry, keys::config_known)).file = config.file;
      }
    }
  });
  for (const fs::path& file : config.known_files)
    std::ranges::move(read_known_file(file, *defaults.accepted), std::back_inserter(defaults.known));
  config.accepted = defaults.accepted;
  config.case_defaults = std::make_shared<const CaseDefaults>(std::move(defaults));
}

// The search ends at the top of a git checkout, because a config above that belongs to another project.
fs::path nearest_config() {
  for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
    const bool yaml = fs::exists(folder / "warpcheck.yaml");
    const bool yml = fs::exists(folder / "warpcheck.yml");
    if (yaml && yml)
      throw InputError("warpcheck.yaml and warpcheck.yml both exist; remove one, or choose with --config");
    if (yaml || yml) return folder / (yaml ? "warpcheck.yaml" : "warpcheck.yml");
    if (folder == folder.root_path() || fs::exists(folder / ".git")) return {};
  }
}

}  // namespace

Config load_config(const fs::path& file) {
  const fs::path chosen = file.empty() ? nearest_config() : file;
  Config config;
  if (!chosen.empty()) config.file = fs::absolute(chosen).lexically_normal();
  const fs::path folder = chosen.empty() ? fs::current_path() : config.file.parent_path();
  config.cases = {folder / "cases"};
  config.database = folder / "warpcheck.db";
  if (chosen.empty()) return config;

  Mistakes mistakes(config.file);
  mistakes.attempt([&] { read_config(read_yaml_file(config.file), config, mistakes); });
  mistakes.raise();
  return config;
}

}  // namespace warpcheck
