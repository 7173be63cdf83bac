#include "spec/known_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

#include "spec/fields.hpp"
#include "spec/keys.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view accepted_mark = "`warpcheck accept` rewrites this file.";
constexpr std::array where_keys{"toolkit", "arch", "driver", "device"};
const std::vector<std::string> kind_names{"failure", "coverage", "slower"};

// It covers every combination of the values on its axes, which are the places and then the cases with their messages.
struct MergedEntry {
  using Values = std::set<std::pair<std::string, std::string>>;
  Acceptance rest;
  std::array<Values, where_keys.size() + 1> axes;

  auto operator<=>(const MergedEntry&) const = default;
};

std::set<MergedEntry> merged_along(std::size_t axis, const std::set<MergedEntry>& entries) {
  std::map<MergedEntry, MergedEntry::Values> values;
  for (MergedEntry entry : entries) {
    // A key that is left out means something else than any value, so such an entry is merged with no other.
    MergedEntry::Values own = entry.axes[axis];
    if (!own.contains({})) entry.axes[axis].clear();
    values[std::move(entry)].merge(own);
  }
  std::set<MergedEntry> merged;
  for (auto& [rest, own] : values) {
    MergedEntry entry = rest;
    entry.axes[axis] = std::move(own);
    merged.insert(std::move(entry));
  }
  return merged;
}

void write_entry(const MergedEntry& entry, YAML::Emitter& yaml) {
  const auto quoted = [&](const std::string& text) { yaml << YAML::DoubleQuoted << text; };
  yaml << YAML::BeginMap << "case" << YAML::BeginSeq;
  for (const auto& [name, message] : entry.axes.back()) {
    if (!message.empty()) yaml << YAML::Flow << YAML::BeginSeq;
    quoted(name);
    if (!message.empty()) yaml << YAML::DoubleQuoted << message << YAML::EndSeq;
  }
  yaml << YAML::EndSeq;
  for (std::size_t axis = 0; axis < where_keys.size(); ++axis) {
    if (entry.axes[axis].contains({})) continue;
    yaml << where_keys[axis] << YAML::Flow << YAML::BeginSeq;
    for (const auto& value : entry.axes[axis]) quoted(value.first);
    yaml << YAML::EndSeq;
  }
  const Acceptance& rest = entry.rest;
  if (rest.kind == Acceptance::Kind::failure) {
    yaml << "cause" << std::string(name_of(rest.cause));
  } else {
    yaml << "accepts" << kind_names[static_cast<std::size_t>(rest.kind)];
  }
  if (!rest.run.empty()) yaml << "run" << YAML::DoubleQuoted << rest.run;
  yaml << "why" << YAML::DoubleQuoted << rest.why << YAML::EndMap;
}

bool is_from_accept(const Yaml& entry) {
  static const std::set<std::string_view> keys{"case",  "toolkit", "arch", "driver", "device",
                                               "cause", "accepts", "run",  "why"};
  return entry.find("case") != nullptr &&
         std::ranges::all_of(entry.entries, [](const YamlEntry& key) { return keys.contains(key.key); });
}

// The values came from results, so they are not checked for the slips that people make.
void read_entry(const Yaml& entry, Acceptances& accepted) {
  Acceptance shared{.why = as_filled_text(required(entry, "why"))};
  if (const Yaml* run = entry.find("run")) shared.run = as_filled_text(*run);
  if (const Yaml* kind = entry.find("accepts"))
    shared.kind = static_cast<Acceptance::Kind>(as_choice(*kind, kind_names));
  std::vector<Acceptance> places;
  for (const Cause cause : shared.kind == Acceptance::Kind::failure ? read_causes(entry) : std::vector{Cause::none})
    places.emplace_back(shared).cause = cause;
  for (std::size_t axis = 0; axis < where_keys.size(); ++axis) {
    const Yaml* values = entry.find(where_keys[axis]);
    for (const Acceptance& place : values != nullptr ? std::exchange(places, {}) : std::vector<Acceptance>()) {
      for (const Yaml& value : as_filled_list(*values)) {
        places.emplace_back(place).where[axis] = as_filled_text(value);
        if (place.kind == Acceptance::Kind::failure) located(value, [&] { return places.back().condition(); });
      }
    }
  }
  for (const Yaml& item : as_filled_list(required(entry, "case"))) {
    const std::span<const Yaml> texts = as_filled_list(item);
    for (Acceptance place : places) {
      place.case_name = as_filled_text(texts[0]);
      if (texts.size() > 1) place.message = as_text(texts[1]);
      accepted.insert(std::move(place));
    }
  }
}

}  // namespace

std::vector<WrittenKnownFailure> read_known_file(const fs::path& file, Acceptances& accepted) {
  std::vector<WrittenKnownFailure> known;
  if (!fs::exists(file)) return known;
  Mistakes mistakes(file);
  mistakes.attempt([&] {
    const std::string text = try_read_file(file).value_or("");
    const bool has_mark = contains(text, accepted_mark);
    const Yaml document = has_mark ? parse_yaml(text, YamlSize::any) : read_yaml_file(file);
    for (const Yaml& entry : as_list(document)) {
      if (has_mark && is_from_accept(entry)) {
        read_entry(entry, accepted);
      } else {
        known.emplace_back(read_known_failure(entry, keys::config_known)).file = file;
      }
    }
  });
  mistakes.raise();
  return known;
}

AcceptedFile::AcceptedFile(const Config& config) {
  const auto own = std::ranges::find_if(config.known_files, [](const fs::path& file) {
    const std::string text = try_read_file(file).value_or("");
    return trim(text).empty() || contains(text, accepted_mark);
  });
  if (own == config.known_files.end()) {
    throw InputError(config.known_files.empty()
                         ? "accept needs a file of its own; add `known: known.yaml` to the config"
                         : fmt::format("{} is written by hand; list a new file beside it under the config's `known`",
                                       shown_path(config.known_files[0])));
  }
  path = *own;
  if (!read_known_file(path, entries).empty())
    throw InputError(fmt::format("{} has an entry that was written by hand; move it to the config", shown_path(path)));
}

void AcceptedFile::save() const {
  std::set<MergedEntry> merged;
  for (const auto& [name, kind, cause, where, message, run, why] : entries) {
    MergedEntry entry{{.kind = kind, .cause = cause, .run = run, .why = why}};
    for (std::size_t axis = 0; axis < where.size(); ++axis) entry.axes[axis].emplace(where[axis], "");
    entry.axes.back().emplace(name, message);
    merged.insert(std::move(entry));
  }
  for (const std::size_t axis : {3, 2, 1, 0, 4}) merged = merged_along(axis, merged);

  YAML::Emitter yaml;
  yaml << YAML::BeginSeq;
  for (const MergedEntry& entry : merged) write_entry(entry, yaml);
  yaml << YAML::EndSeq;
  // What stands above the mark, such as a licence, would only be put back.
  const std::string old = try_read_file(path).value_or("");
  const std::size_t mark = old.find(accepted_mark);
  const std::string header = mark == std::string::npos ? "" : old.substr(0, old.rfind('\n', mark) + 1);
  publish_file(path, fmt::format("{}# {} Put entries of your own in the config or the case.\n{}\n", header,
                                 accepted_mark, yaml.c_str()));
}

}  // namespace warpcheck
