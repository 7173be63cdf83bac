#include "history/analysis/run_sides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/driver_word.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string_view side_of(Factor factor, const StoredEnvironment& place) {
  if (place.device == cpu_device) return {};
  return factor == Factor::toolkit ? place.toolkit_value : factor == Factor::driver ? place.driver : place.device_name;
}

}  // namespace

RunSides::RunSides(const LaneHistory& history, RunIndex run)
    : history_(history), run_(run), samples_(history.samples_in(run, history.chosen_lanes(), SampleColumns::all)) {}

FactorValues RunSides::values(Factor factor) const {
  std::set<const StoredEnvironment*> places;
  for (const LaneSample& sample : samples_) places.insert(sample.environment);
  FactorValues found;
  for (const StoredEnvironment* place : places) found.insert(side_of(factor, *place));
  found.erase("");
  return found;
}

Diff RunSides::compare(Factor factor, std::string_view before, std::string_view after) const {
  const auto side = [&](std::string_view value) {
    std::vector<LaneSample> own;
    std::ranges::copy_if(samples_, std::back_inserter(own),
                         [&](const LaneSample& sample) { return side_of(factor, *sample.environment) == value; });
    return own;
  };
  const auto title = [&](std::string_view value) {
    return factor == Factor::device_name ? std::string(value) : fmt::format("{} {}", name_of(factor), value);
  };
  return compare_samples(history_, side(before), side(after), {title(before), title(after), factor});
}

Diff RunSides::compare(const std::string& before, const std::string& after) const {
  for (const Factor factor : side_factors) {
    const std::string key = fmt::format("{}=", name_of(factor));
    if (!before.starts_with(key) || !after.starts_with(key)) continue;
    const std::string_view from = value_meant(factor, before.substr(key.size()));
    const std::string_view to = value_meant(factor, after.substr(key.size()));
    if (from == to) throw InputError(fmt::format("both sides are {}", from));
    return compare(factor, from, to);
  }
  throw InputError(
      "name two runs, or two sides of one kind: toolkit=12.9 toolkit=13.5, driver=580 driver=595, or device_name=H100 "
      "device_name=B200");
}

std::string_view RunSides::value_meant(Factor factor, const std::string& word) const {
  FactorValues named;
  FactorValues fitting;
  for (const LaneSample& sample : samples_) {
    const StoredEnvironment& place = *sample.environment;
    const std::string_view value = side_of(factor, place);
    if (value.empty()) continue;
    const std::string name = factor == Factor::toolkit  ? place.toolkit
                             : factor == Factor::driver ? word_for_driver(place.driver_name)
                                                        : place.device_name;
    if (word == name || word == value) named.insert(value);
    if (factor == Factor::device_name ? glob_match("*" + word + "*", value) : value.starts_with(word + '.'))
      fitting.insert(value);
  }
  const FactorValues& meant = named.empty() ? fitting : named;
  if (meant.size() == 1) return *meant.begin();
  const FactorValues offered = meant.empty() ? values(factor) : meant;
  throw InputError(fmt::format("run {} has {} {} '{}'; it has {}", history_.runs()[run_].name,
                               meant.empty() ? "no" : "more than one", name_of(factor), word,
                               offered.empty() ? "none" : join({offered.begin(), offered.end()}, ", ")));
}

}  // namespace warpcheck
