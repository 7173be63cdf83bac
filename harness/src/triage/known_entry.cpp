#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/test_id.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "triage/diagnosis.hpp"

namespace warpcheck {
namespace {

// Quotes the text for YAML. A JSON string is also a valid YAML string.
std::string yaml_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Returns a version range of only the releases that were seen to fail, so that a later release is not excused.
std::string bad_releases(const ReleaseSpan& span, std::size_t parts) {
  const auto bound = [&](const std::string& bad, const std::string& good) {
    return version_prefix(bad, parts) == version_prefix(good, parts) ? bad : version_prefix(bad, parts);
  };

  const std::string first = bound(span.first_bad, span.last_good);
  const std::string last = bound(span.last_bad, span.next_good);
  return first == last ? first : fmt::format(">={}, <={}", first, last);
}

}  // namespace

std::string known_entry_for(const Result& failure, const std::vector<Trial>& trials, const Diagnosis& diagnosis) {
  const Culprit culprit = diagnosis.culprit;
  const auto was_right = [&](Experiment experiment) {
    return find_trial(experiment, Answer::right, trials) != nullptr;
  };
  // An entry would hide a regression that nothing has explained yet.
  const bool is_unexplained_regression =
      culprit == Culprit::unknown && (was_right(Experiment::same_code) || was_right(Experiment::other_revision));
  if (culprit == Culprit::none || culprit == Culprit::the_case || culprit == Culprit::earlier_test ||
      culprit == Culprit::unsteady || is_unexplained_regression)
    return {};
  std::vector<std::string> keys;
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) keys.push_back(fmt::format("{}: {}", key, yaml_text(value)));
  };
  if (was_right(Experiment::same_model)) {
    add("device", failure.device);
  } else if (was_right(Experiment::other_model) || culprit == Culprit::unknown) {
    add("device", failure.device_name);
  }
  // Each trial varied one thing, so the entry spans several drivers only if it names one toolkit.
  const bool names_driver = culprit == Culprit::driver || culprit == Culprit::jit || was_right(Experiment::driver);
  ReleaseSpan drivers = diagnosis.drivers;
  if (diagnosis.toolkits.first_bad != diagnosis.toolkits.last_bad)
    drivers.first_bad = drivers.last_bad = failure.driver;
  if (names_driver) add("driver", bad_releases(drivers, 1));
  const bool has_own_compilers =
      failure.toolkit_version.empty() && std::ranges::count(trials, Experiment::runtime_level, &Trial::experiment) > 0;
  add("toolkit", has_own_compilers ? std::string(VersionRange::none) : bad_releases(diagnosis.toolkits, 2));
  add("arch", failure.arch);

  const TestId name = failure.id();
  std::vector<std::string> params;
  for (const auto& [parameter, value] : name.parameters())
    params.push_back(fmt::format("{}: {}", parameter, yaml_text(value)));
  if (!params.empty()) keys.push_back(fmt::format("params: {{{}}}", join(params, ", ")));
  add("test", std::string(name.test));
  keys.push_back(fmt::format("cause: {}", name_of(failure.cause)));
  add("why", diagnosis.summary);
  return fmt::format("known:\n  - {}\n", join(keys, "\n    "));
}

}  // namespace warpcheck
