#include "model/test_id.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view test_separator = "::";

}  // namespace

std::string TestId::text() const {
  return std::string(instance).append(test.empty() ? "" : test_separator).append(test);
}

std::vector<std::pair<std::string, std::string>> TestId::parameters() const {
  static const RE2 suffix(R"([^[]*\[(\w+=.*)\])", RE2::Latin1);
  static const RE2 boundary(R"(,(\w+=))", RE2::Latin1);
  std::string bindings;
  RE2::FullMatch(std::string(instance), suffix, &bindings);
  RE2::GlobalReplace(&bindings, boundary, "\n\\1");
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& pair : split(bindings, '\n'))
    pairs.emplace_back(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  return pairs;
}

TestId TestId::ending_in(std::string_view text, std::string_view test) {
  return {text.substr(0, text.size() - (test.empty() ? 0 : test.size() + test_separator.size())), test};
}

TestId TestId::of(std::string_view text) {
  const std::vector<TestId> readings = readings_of(text);
  const auto is_whole = [](const TestId& reading) {
    return !contains(reading.instance, "[") || reading.instance.ends_with(']');
  };
  const auto shortest = std::ranges::find_if(readings.rbegin(), readings.rend(), is_whole);
  return shortest == readings.rend() ? TestId{text} : *shortest;
}

std::vector<TestId> TestId::readings_of(std::string_view text) {
  std::vector<TestId> readings{{text}};
  for (auto at = text.rfind(test_separator); at != 0 && at != std::string_view::npos;
       at = text.rfind(test_separator, at - 1))
    readings.push_back({text.substr(0, at), text.substr(at + test_separator.size())});
  return readings;
}

std::optional<TestId> TestId::within(std::string_view instance, std::string_view text) {
  if (text == instance) return TestId{text};
  if (!text.starts_with(instance) || !text.substr(instance.size()).starts_with(test_separator)) return std::nullopt;
  return TestId{text.substr(0, instance.size()), text.substr(instance.size() + test_separator.size())};
}

}  // namespace warpcheck
