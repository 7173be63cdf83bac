#include "spec/known_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

#include "model/test_id.hpp"
#include "spec/fields.hpp"
#include "spec/keys.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view accepted_mark = "`warpcheck accept` rewrites this file.";
constexpr std::array accepted_keys{"case", "toolkit", "arch", "driver", "device"};

using ValueSet = std::set<std::string>;
using ResultsByCase = std::map<std::string_view, std::vector<const Result*>>;

// An entry covers every combination of the values on its axes.
struct AcceptedEntry {
  std::string why;
  Cause cause;
  std::array<ValueSet, accepted_keys.size()> axes;

  auto operator<=>(const AcceptedEntry&) const = default;
};

std::set<AcceptedEntry> merged_along(std::size_t axis, const std::set<AcceptedEntry>& entries) {
  std::map<AcceptedEntry, ValueSet> values;
  for (AcceptedEntry entry : entries) {
    // A key that is left out covers any value, so such an entry is merged with no other.
    const ValueSet own = entry.axes[axis];
    if (!own.contains("")) entry.axes[axis].clear();
    values[entry].insert(own.begin(), own.end());
  }
  std::set<AcceptedEntry> merged;
  for (const auto& [rest, own] : values) {
    AcceptedEntry entry = rest;
    entry.axes[axis] = own;
    merged.insert(std::move(entry));
  }
  return merged;
}

std::vector<std::string> texts_of(const std::vector<VersionRange>& ranges) {
  std::vector<std::string> texts(ranges.size());
  std::ranges::transform(ranges, texts.begin(), &VersionRange::text);
  return texts;
}

ResultsByCase by_case_name(const std::vector<Result>& results) {
  ResultsByCase by_case;
  for (const Result& result : results) by_case[result.case_name].push_back(&result);
  return by_case;
}

bool has_passed(const Result* result) { return is_right(result->status); }

bool has_accepted_mark(std::string_view text) { return contains(first_line(text), accepted_mark); }

}  // namespace

std::vector<WrittenKnownFailure> read_known_file(const fs::path& file) {
  std::vector<WrittenKnownFailure> known;
  if (!fs::exists(file)) return known;
  Mistakes mistakes(file);
  mistakes.attempt([&] {
    const Yaml document = read_yaml_file(file);
    const bool is_from_accept = has_accepted_mark(read_file(file));
    for (const Yaml& entry : as_list(document)) {
      WrittenKnownFailure& written = known.emplace_back(read_known_failure(entry, keys::config_known));
      written.file = file;
      written.is_exact = is_from_accept && !written.cases.empty() && written.tests.empty();
    }
  });
  mistakes.raise();
  return known;
}

AcceptedFailures::AcceptedFailures(const Config& config) {
  const auto own = std::ranges::find_if(config.known_files, [](const fs::path& file) {
    const std::string text = try_read_file(file).value_or("");
    return trim(text).empty() || has_accepted_mark(text);
  });
  if (own == config.known_files.end()) {
    throw InputError(config.known_files.empty()
                         ? "accept needs a file of its own; add `known: known.yaml` to the config"
                         : fmt::format("{} is written by hand; list a new file beside it under the config's `known`",
                                       shown_path(config.known_files[0])));
  }
  file_ = *own;
  for (const WrittenKnownFailure& entry : read_known_file(file_)) {
    const Condition& when = entry.when.condition;
    if (entry.cases.empty() || !entry.tests.empty() || !entry.when.params.empty() || !when.cc.empty() ||
        !when.library.empty())
      throw InputError(
          fmt::format("{} has an entry that was written by hand; move it to the config", shown_path(file_)));
    std::vector<Lane> lanes;
    for (const std::string& name : entry.cases) {
      for (const Cause cause : entry.causes) lanes.push_back({name, entry.why, cause});
    }
    const std::array axes{texts_of(when.toolkit), when.arch, texts_of(when.driver), when.device};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis].empty()) continue;
      for (const Lane& lane : std::exchange(lanes, {})) {
        for (const std::string& value : axes[axis]) lanes.emplace_back(lane).where[axis] = value;
      }
    }
    lanes_.insert(lanes.begin(), lanes.end());
  }
}

bool AcceptedFailures::Lane::covers(const Result& result) const {
  const auto& [toolkit, arch, driver, device] = where;
  Condition when;
  if (!toolkit.empty()) when.toolkit.emplace_back(toolkit);
  if (!arch.empty()) when.arch = {arch};
  if (!driver.empty()) when.driver.emplace_back(driver);
  if (!device.empty()) when.device = {device};
  return holds(when, {result, {}});
}

std::size_t AcceptedFailures::accept(const std::vector<Result>& results, const std::string& why) {
  const ResultsByCase by_case = by_case_name(results);
  std::size_t added = 0;
  for (const Result& result : results) {
    if (!is_failure(result.status)) continue;
    // An entry should outlive a rented card and a driver's patch, unless the run shows that these matter.
    Lane lane{result.case_name, why, result.cause,
              std::array<std::string, 4>{result.toolkit_version, result.arch, version_prefix(result.driver, 1),
                                         result.device == cpu_device ? result.device : result.device_name}};
    for (const Result* other : by_case.at(result.case_name)) {
      if (!has_passed(other) || !lane.covers(*other)) continue;
      if (other->driver != result.driver) {
        lane.where[2] = result.driver;
      } else if (other->device != result.device) {
        lane.where[3] = result.device;
      }
    }
    const auto excuses_it = [&](const Lane& old) {
      return old.case_name == result.case_name && old.cause == result.cause && old.covers(result);
    };
    if (std::none_of(lanes_.lower_bound({result.case_name}), lanes_.lower_bound({result.case_name + '\0'}), excuses_it))
      added += lanes_.insert(std::move(lane)).second ? 1 : 0;
  }
  return added;
}

std::size_t AcceptedFailures::drop_passing(const std::vector<Result>& results) {
  ResultsByCase by_case = by_case_name(results);
  // A program that failed as a whole now has a result for each test.
  for (const Result& result : results) {
    if (!result.test.empty()) by_case[result.id().instance].push_back(&result);
  }
  return std::erase_if(lanes_, [&](const Lane& lane) {
    if (!by_case.contains(lane.case_name)) return false;
    std::vector<const Result*> covered;
    std::ranges::copy_if(by_case.at(lane.case_name), std::back_inserter(covered),
                         [&](const Result* result) { return result->status != Status::skip && lane.covers(*result); });
    return !covered.empty() && std::ranges::all_of(covered, has_passed);
  });
}

std::size_t AcceptedFailures::drop_all_but(const std::set<std::string>& instances) {
  return std::erase_if(lanes_, [&](const Lane& lane) {
    return std::ranges::none_of(TestId::readings_of(lane.case_name),
                                [&](const TestId& name) { return instances.contains(std::string(name.instance)); });
  });
}

std::vector<const Result*> AcceptedFailures::covered_passes(const std::vector<Result>& results) const {
  const ResultsByCase by_case = by_case_name(results);
  std::vector<const Result*> covered;
  for (const Lane& lane : lanes_) {
    if (!by_case.contains(lane.case_name)) continue;
    std::ranges::copy_if(by_case.at(lane.case_name), std::back_inserter(covered),
                         [&](const Result* result) { return result->status == Status::pass && lane.covers(*result); });
  }
  return covered;
}

void AcceptedFailures::save() const {
  std::set<AcceptedEntry> entries;
  for (const auto& [name, why, cause, where] : lanes_)
    entries.insert({why, cause, {ValueSet{name}, {where[0]}, {where[1]}, {where[2]}, {where[3]}}});
  for (std::size_t axis = accepted_keys.size(); axis-- > 0;) entries = merged_along(axis, entries);

  std::string text = fmt::format("# {} Put entries of your own in the config or the case.\n", accepted_mark);
  for (const auto& [why, cause, axes] : entries) {
    YAML::Emitter yaml;
    yaml << YAML::BeginSeq << YAML::BeginMap;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis].contains("")) continue;
      yaml << accepted_keys[axis] << (axis == 0 && axes[axis].size() > 1 ? YAML::Block : YAML::Flow) << YAML::BeginSeq;
      for (const std::string& value : axes[axis]) yaml << YAML::DoubleQuoted << value;
      yaml << YAML::EndSeq;
    }
    yaml << "cause" << std::string(name_of(cause)) << "why" << YAML::DoubleQuoted << why << YAML::EndMap
         << YAML::EndSeq;
    text += fmt::format("{}\n", yaml.c_str());
  }
  publish_file(file_, entries.empty() ? text + "[]\n" : text);
}

}  // namespace warpcheck
