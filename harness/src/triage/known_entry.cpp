#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "model/case_name.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "triage/diagnosis.hpp"

namespace warpcheck {
namespace {

// Quotes the text for YAML. A JSON string is also a valid YAML string.
std::string yaml_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Returns `{n: "1", fn: "sinf"}` for "math/unary[n=1,fn=sinf]". A value may hold commas.
std::string params_of(const std::string& case_name) {
  static const RE2 suffix(R"([^[]*\[(\w+=.*)\])", RE2::Latin1);
  static const RE2 boundary(R"(,(\w+=))", RE2::Latin1);
  std::string bindings;
  // The last match wins, and it is the shortest reading of the name that has parameters.
  for (const CaseName& reading : CaseName::readings_of(case_name))
    RE2::FullMatch(std::string(reading.instance), suffix, &bindings);
  if (bindings.empty()) return {};
  RE2::GlobalReplace(&bindings, boundary, "\n\\1");
  std::vector<std::string> pairs = split(bindings, '\n');
  for (std::string& pair : pairs) {
    const std::size_t sign = pair.find('=');
    pair = fmt::format("{}: {}", pair.substr(0, sign), yaml_text(pair.substr(sign + 1)));
  }
  return fmt::format("{{{}}}", join(pairs, ", "));
}

// Returns a version range of only the releases that were seen to fail, so that a later release is not excused.
std::string bad_toolkits(const ToolkitSpan& span) {
  const auto bound = [](const std::string& bad, const std::string& good) {
    return version_prefix(bad, 2) == version_prefix(good, 2) ? bad : version_prefix(bad, 2);
  };
  const std::string first = bound(span.first_bad, span.last_good);
  const std::string last = bound(span.last_bad, span.next_good);
  return first == last ? first : fmt::format(">={}, <={}", first, last);
}

}  // namespace

std::string known_entry_for(const Result& failure, const Diagnosis& diagnosis) {
  std::vector<std::string> keys;
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) keys.push_back(fmt::format("{}: {}", key, yaml_text(value)));
  };
  switch (diagnosis.culprit) {
    case Culprit::none: return {};
    case Culprit::card: add("device", failure.device); break;
    case Culprit::gpu_model:
    case Culprit::the_case:
    case Culprit::unsteady:
    case Culprit::unknown:
      add("device", failure.device_name);
      if (failure.device.empty()) add("arch", failure.arch);
      break;
    case Culprit::driver:
    case Culprit::jit: add("driver", version_prefix(failure.driver, 1)); [[fallthrough]];
    case Culprit::ptxas_optimiser:
    case Culprit::ptxas:
    case Culprit::front_end:
    case Culprit::toolkit:
      add("toolkit", bad_toolkits(diagnosis.toolkits));
      add("arch", failure.arch);
      break;
  }
  if (const std::string params = params_of(failure.case_name); !params.empty()) keys.push_back("params: " + params);
  keys.push_back(fmt::format("cause: {}", name_of(failure.cause)));
  add("why", diagnosis.summary);
  return fmt::format("known:\n  - {}\n", join(keys, "\n    "));
}

}  // namespace warpcheck
