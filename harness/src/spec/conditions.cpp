#include "spec/conditions.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/program.hpp"
#include "model/target.hpp"
#include "spec/fields.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The first parts that real versions of one kind have, now and for years to come.
struct VersionKind {
  const char* noun;
  const char* example;
  unsigned long least;
  unsigned long most;
};

std::vector<VersionRange> read_ranges(const Yaml& node, const VersionKind& kind) {
  std::vector<VersionRange> ranges;
  for (const Yaml& item : as_filled_list(node)) {
    ranges.push_back(located(item, [&] { return VersionRange(as_filled_text(item)); }));
    const bool is_no_toolkit = item.text == VersionRange::none && kind.noun == std::string_view("toolkit");
    if (!is_no_toolkit && !ranges.back().covers_any(kind.least, kind.most))
      refuse(item, fmt::format("no {} can be '{}'; they look like {}, and all bounds must hold at once", kind.noun,
                               shorten(item.text, 60), kind.example));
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
  return read_ranges(node, {"compute capability", "9.0", 1, 99});
}

std::vector<std::string> read_alternatives(const Yaml& node) {
  std::vector<std::string> texts;
  for (const Yaml& item : as_filled_list(node)) texts.push_back(as_filled_text(item));
  return texts;
}

void check_arch_glob(const Yaml& item) {
  if (item.text == "native")
    refuse(item, "a result names the target that `native` stood for; write that, such as sm_90, or use 'cc'");
  if (item.text.find_first_of("*?") == std::string::npos) {
    if (item.text.starts_with("sm") && !contains(item.text, "_"))
      refuse(item, fmt::format("no target is '{}'{}", item.text, did_you_mean(item.text, real_arch_names())));
    located(item, [&] { return parse_real_target(item.text); });
    return;
  }
  for (const std::string& glob : split(item.text, '+')) {
    const auto matches = [&](const std::string& name) { return glob_match(glob, name); };
    if (std::ranges::none_of(real_arch_names(), matches) && !matches("default") && !contains(glob, "_1"))
      refuse(item, fmt::format("no target matches '{}'{}", shorten(glob, 60), did_you_mean(glob, real_arch_names())));
  }
}

void check_device_glob(const Yaml& item) {
  if (item.text == "gpu" || item.text == "auto" || item.text.find_first_not_of("0123456789") == std::string::npos)
    refuse(item, "'device' matches a GPU's name or UUID, or cpu; for any GPU write \"NVIDIA*\"");
  static const RE2 bare_model(R"([A-Z]{1,2}\d{1,3}[A-Z]?|RTX ?\w+)");
  if (RE2::FullMatch(item.text, bare_model))
    refuse(item, fmt::format("'device' matches a GPU's whole name; did you mean \"*{}*\"?", item.text));
}

// A toolkit may have libraries that are not listed here, so only a near miss of a listed one is refused.
void check_library(const Yaml& item) {
  static const std::vector<std::string> usual{
      "cublas",   "cublasLt",   "cublasmp",   "cudadevrt", "cudart",     "cudla",    "cudnn", "cudss",
      "cufft",    "cufftw",     "cufftMp",    "cufile",    "cufilt",     "culibos",  "cupti", "curand",
      "cusolver", "cusolverMg", "cusolverMp", "cusparse",  "cusparseLt", "cutensor", "nccl",  "nvblas",
      "nvfatbin", "nvJitLink",  "nvjpeg",     "nvrtc",     "nvvm"};
  if (std::ranges::count(usual, item.text) > 0 || item.text.starts_with("npp")) return;
  const std::string advice = did_you_mean(item.text.substr(item.text.starts_with("lib") ? 3 : 0), usual);
  if (!advice.empty() && !contains(item.text, "_"))
    refuse(item, fmt::format("no toolkit has the library '{}'{}", item.text, advice));
}

std::vector<std::string> read_checked(const Yaml& node, void (*check)(const Yaml&)) {
  for (const Yaml& item : as_filled_list(node)) {
    if (contains(as_filled_text(item), ",")) refuse(item, "write several values as a list, in [ ]");
    check(item);
  }
  return read_alternatives(node);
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
  if (const Yaml* value = node.find("toolkit")) condition.toolkit = read_ranges(*value, {"toolkit", "12.6", 1, 99});
  if (const Yaml* value = node.find("driver")) condition.driver = read_ranges(*value, {"driver", "580.65", 100, 9999});
  if (const Yaml* value = node.find("cc")) condition.cc = read_capabilities(*value);
  if (const Yaml* value = node.find("arch")) condition.arch = read_checked(*value, check_arch_glob);
  if (const Yaml* value = node.find("device")) condition.device = read_checked(*value, check_device_glob);
  if (const Yaml* value = node.find("library")) condition.library = read_checked(*value, check_library);
  if (const Yaml* value = node.find("gpus")) {
    const auto count = count_or("", replace_all(as_filled_text(*value), ">=", ""));
    if (count.value_or(0) == 0) refuse(*value, "write the fewest GPUs that the host must have, such as 2");
    condition.gpus = *count;
  }
  if (const Yaml* params = node.find("params")) {
    for (const YamlEntry& entry : as_map(*params)) {
      auto& [name, values] = written.params.emplace_back(entry.key, std::vector<std::string>());
      for (const Yaml& item : as_filled_list(entry.value)) values.push_back(parameter_text(item));
    }
  }
  return written;
}

std::vector<Cause> read_causes(const Yaml& entry) {
  const Yaml* written = entry.find("cause");
  if (written == nullptr) return {Cause::mismatch};
  const std::vector<std::string> names = failure_cause_names();
  std::vector<Cause> causes;
  for (const Yaml& cause : as_filled_list(*written)) causes.push_back(*cause_named(names[as_choice(cause, names)]));
  return causes;
}

WrittenKnownFailure read_known_failure(const Yaml& node, const std::vector<std::string>& allowed_keys) {
  WrittenKnownFailure known{.when = read_condition(node, allowed_keys)};
  known.why = trim(as_filled_text(required(node, "why")));
  if (const Yaml* cases = node.find("case")) {
    known.cases = read_alternatives(*cases);
    known.place_of_cases = cases->place;
  }
  if (const Yaml* tests = node.find("test")) known.tests = read_alternatives(*tests);
  known.causes = read_causes(node);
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
