#include "spec/case_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "spec/flags.hpp"
#include "spec/instance.hpp"
#include "spec/keys.hpp"
#include "spec/limits.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The YAML document is hashed instead of the model, so that no key can be forgotten. Layout, comments, quotes, anchors
// and the order of keys do not affect the hash.
void hash_node(const Yaml& node, Hasher& hasher) {
  hasher.add(node.text).add(node.items.size()).add(node.entries.size());
  for (const Yaml& item : node.items) hash_node(item, hasher);
  std::map<std::string_view, const Yaml*> sorted;
  for (const YamlEntry& entry : node.entries) sorted.emplace(entry.key, &entry.value);
  for (const auto& [key, value] : sorted) {
    hash_node(value->items.size() == 1 && value->items[0].items.empty() ? value->items[0] : *value, hasher.add(key));
  }
}

std::string case_hash(Yaml definition, const Case& instance, const std::vector<std::string>& config_flags,
                      FileIndex& index) {
  std::erase_if(definition.entries, [](const YamlEntry& entry) {
    return entry.key == "description" || entry.key == "tags" || entry.key == "known";
  });
  Hasher hasher;
  hash_node(definition, hasher);
  hasher.add(config_flags);
  for (const fs::path& file : instance.own_files) hasher.add(index.digest(file));
  return hasher.digest().short_hex();
}

void share_instantiations(std::vector<Case>& instances) {
  std::map<Digest, std::shared_ptr<std::vector<std::string>>> by_sources;
  for (Case& instance : instances) {
    const Sources& sources = instance.sources;
    Hasher key;
    key.add(sources.source ? std::string_view(sources.source->text) : "").add(sources.files).add(sources.flags);
    auto& kernels = by_sources.try_emplace(key.digest(), std::make_shared<std::vector<std::string>>()).first->second;
    for (const Launch& launch : instance.launches) {
      if (contains(launch.kernel, "<")) kernels->push_back(launch.kernel);
    }
    instance.instantiations = kernels;
  }
  for (const auto& [key, kernels] : by_sources) {
    std::ranges::sort(*kernels);
    kernels->erase(std::unique(kernels->begin(), kernels->end()), kernels->end());
  }
}

Params read_params(const Yaml& document, Mistakes& mistakes) {
  const Yaml* node = document.find("params");
  Params params = node != nullptr ? Params(*node) : Params();
  if (node != nullptr && (weight(document) - weight(*node)) * params.combinations() > max_case_weight) {
    refuse(*node, fmt::format("with its parameters written out, the case exceeds {} MiB", max_case_weight >> 20));
  }
  mistakes.attempt(document, "requires", [&](const Yaml& condition) { check_condition_params(condition, params); });
  mistakes.attempt(document, "known", [&](const Yaml& known) {
    for (const Yaml& condition : as_list(known)) check_condition_params(condition, params);
  });
  return params;
}

std::vector<Case> read_instances(const CaseDefaults& defaults, const CaseFile& file, FileIndex& index,
                                 Mistakes& mistakes) {
  const Yaml document = read_yaml_file(file.path);
  if (document.is_null()) throw Mistake{{}, "the file holds no case"};
  check_top_keys(document, keys::case_file, mistakes);
  const Params params = read_params(document, mistakes);
  CaseDefaults rebased = defaults;
  rebased.flags = rebase_flags(defaults.flags, defaults.folder, file.path.parent_path());

  std::vector<Case> instances;
  std::size_t allowance = max_case_weight;
  for (std::size_t n = 0; n < params.combinations() && !mistakes.full(); ++n) {
    const Binding binding = params.binding(n);
    Yaml definition = substitute(document, binding, allowance);
    // A mistake in the first instance is seldom caused by its parameters, so only later instances are named.
    if (n > 0) mistakes.set_instance(binding.suffix);
    Case instance = read_instance(definition, file.path, file.name + binding.suffix, binding, rebased, mistakes);
    if (mistakes.count() > 0) continue;
    instance.own_files = index.own_files(instance);
    if (needs_cpu_run(instance)) instance.compiler_macros = index.compiler_macros(instance.sources, instance.folder());
    instance.hash = case_hash(std::move(definition), instance, defaults.flags, index);
    instances.push_back(std::move(instance));
  }
  return instances;
}

}  // namespace

std::vector<Case> read_case_file(const Config& config, const CaseFile& file, FileIndex& index) {
  static const CaseDefaults no_defaults;
  Mistakes mistakes(file.path);
  std::vector<Case> instances;
  mistakes.attempt([&] {
    instances = read_instances(config.case_defaults ? *config.case_defaults : no_defaults, file, index, mistakes);
  });
  mistakes.raise();
  share_instantiations(instances);
  for (Case& instance : instances) instance.file_name = file.name;
  return instances;
}

}  // namespace warpcheck
