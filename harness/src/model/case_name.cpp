#include "model/case_name.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view test_separator = "::";

}  // namespace

std::string CaseName::text() const { return test.empty() ? std::string(instance) : prefix_of_tests().append(test); }

std::string CaseName::prefix_of_tests() const { return std::string(instance).append(test_separator); }

std::vector<CaseName> CaseName::readings_of(std::string_view text) {
  std::vector<CaseName> readings{{text}};
  for (auto at = text.rfind(test_separator); at != 0 && at != std::string_view::npos;
       at = text.rfind(test_separator, at - 1))
    readings.push_back({text.substr(0, at), text.substr(at + test_separator.size())});
  return readings;
}

std::optional<CaseName> CaseName::within(std::string_view instance, std::string_view text) {
  if (text == instance) return CaseName{text};
  if (!text.starts_with(instance) || !text.substr(instance.size()).starts_with(test_separator)) return std::nullopt;
  return CaseName{text.substr(0, instance.size()), text.substr(instance.size() + test_separator.size())};
}

}  // namespace warpcheck
