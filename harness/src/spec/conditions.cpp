#include "spec/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spec/fields.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::vector<VersionRange> read_ranges(const Yaml& node) {
  std::vector<VersionRange> ranges;
  for (const Yaml& item : as_filled_list(node)) {
    ranges.push_back(located(item, [&] { return VersionRange(as_filled_text(item)); }));
  }
  return ranges;
}

// Refuses a compute capability without its point: ">=80" is a valid range, but no GPU would match it.
std::vector<VersionRange> read_capabilities(const Yaml& node) {
  for (const Yaml& item : as_list(node)) {
    for (const std::string& bound : split(as_text(item), ',')) {
      const std::string number = bound.substr(std::min(bound.find_first_of("0123456789"), bound.size()));
      if (!number.empty() && !contains(number, ".") && compare_versions(number, "30") >= 0) {
        refuse(item, "write a compute capability with its point: 9.0 for sm_90");
      }
    }
  }
  return read_ranges(node);
}

std::vector<std::string> read_alternatives(const Yaml& node) {
  std::vector<std::string> texts;
  for (const Yaml& item : as_filled_list(node)) texts.push_back(as_filled_text(item));
  return texts;
}

}  // namespace

Condition WrittenCondition::settled(const Binding& binding) const {
  Condition result = condition;
  result.params_hold = std::ranges::all_of(params, [&](const auto& wanted) {
    const auto bound = binding.values.find(wanted.first);
    return bound != binding.values.end() && std::ranges::count(wanted.second, parameter_text(*bound->second)) > 0;
  });
  return result;
}

WrittenCondition read_condition(const Yaml& node, const std::vector<std::string>& allowed_keys) {
  check_keys(node, allowed_keys);
  WrittenCondition written;
  Condition& condition = written.condition;
  if (const Yaml* value = node.find("toolkit")) condition.toolkit = read_ranges(*value);
  if (const Yaml* value = node.find("driver")) condition.driver = read_ranges(*value);
  if (const Yaml* value = node.find("cc")) condition.cc = read_capabilities(*value);
  if (const Yaml* value = node.find("arch")) condition.arch = read_alternatives(*value);
  if (const Yaml* value = node.find("device")) condition.device = read_alternatives(*value);
  if (const Yaml* value = node.find("library")) condition.library = read_alternatives(*value);
  if (const Yaml* params = node.find("params")) {
    for (const YamlEntry& entry : as_map(*params)) {
      auto& [name, values] = written.params.emplace_back(entry.key, std::vector<std::string>());
      for (const Yaml& item : as_filled_list(entry.value)) values.push_back(parameter_text(item));
    }
  }
  return written;
}

WrittenKnownFailure read_known_failure(const Yaml& node, const std::vector<std::string>& allowed_keys) {
  WrittenKnownFailure known{.when = read_condition(node, allowed_keys)};
  known.why = trim(as_filled_text(required(node, "why")));
  if (const Yaml* cases = node.find("case")) known.cases = read_alternatives(*cases);
  if (const Yaml* tests = node.find("test")) known.tests = read_alternatives(*tests);
  if (const Yaml* causes = node.find("cause")) {
    const std::vector<std::string> names = failure_cause_names();
    known.causes.clear();
    for (const Yaml& cause : as_filled_list(*causes))
      known.causes.push_back(*cause_named(names[as_choice(cause, names)]));
  }
  return known;
}

void check_condition_params(const Yaml& condition, const Params& params) {
  const Yaml* wanted = condition.find("params");
  if (wanted == nullptr) return;
  for (const YamlEntry& entry : as_map(*wanted)) {
    const std::vector<std::string> values = params.values_of(entry.key);
    if (values.empty()) {
      throw Mistake{entry.place, fmt::format("the case has no parameter '{}'{}", shorten(entry.key, 60),
                                             did_you_mean(entry.key, params.names()))};
    }
    for (const Yaml& item : as_list(entry.value)) {
      const std::string text = parameter_text(item);
      if (contains(text, "$") || std::ranges::find(values, text) != values.end()) continue;
      refuse(item, fmt::format("'{}' is never '{}'{}", entry.key, shorten(text, 60), did_you_mean(text, values)));
    }
  }
}

}  // namespace warpcheck
