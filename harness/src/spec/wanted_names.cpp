#include "spec/wanted_names.hpp"

#include <algorithm>

#include "model/test_id.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string_view without_final_slashes(std::string_view name) { return name.substr(0, name.find_last_not_of('/') + 1); }

}  // namespace

bool is_within(std::string_view inner, std::string_view outer) {
  return TestId::within(outer, inner) || (inner.starts_with(outer) && inner[outer.size()] == '[');
}

bool name_chooses(const std::string& wanted, const std::string& instance) {
  if (wanted.empty()) return false;
  const std::string_view folder = without_final_slashes(wanted);
  if (is_within(instance, folder) || (instance.starts_with(folder) && instance[folder.size()] == '/') ||
      TestId::within(instance, wanted))
    return true;
  return is_glob(wanted) && (glob_match(wanted, instance) || glob_match(wanted, TestId{instance}.without_parameters()));
}

WantedNames::WantedNames(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (is_glob(name)) {
      globs_.push_back(name);
      continue;
    }
    for (const TestId& reading : TestId::readings_of(name))
      by_beginning_.emplace(without_final_slashes(reading.instance), name);
  }
}

std::vector<std::string> WantedNames::near(const std::string& instance) const {
  std::vector<std::string> names = globs_;
  for (std::size_t end = 0; end <= instance.size(); ++end) {
    if (end < instance.size() && instance[end] != '/' && instance[end] != '[' && instance[end] != ':') continue;
    for (auto [at, last] = by_beginning_.equal_range(std::string_view(instance).substr(0, end)); at != last; ++at)
      names.push_back(at->second);
  }
  return names;
}

std::vector<std::string> WantedNames::choosing(const std::string& instance) const {
  std::vector<std::string> names = near(instance);
  std::erase_if(names, [&](const std::string& name) { return !name_chooses(name, instance); });
  return names;
}

}  // namespace warpcheck
