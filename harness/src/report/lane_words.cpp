#include "report/lane_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "history/analysis/separation.hpp"
#include "model/driver_word.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  const std::size_t named = std::min(items.size(), most) - 1;
  return fmt::format("{} and {}", fmt::join(std::span(items).first(named), ", "),
                     items.size() > most ? with_commas(items.size() - named) + " more" : items.back());
}

const StoredEnvironment& place_of(const LaneHistory& history, std::string_view device) {
  const auto rank = [&](const auto& entry) { return entry.second.device == device ? entry.first : 0; };
  return std::ranges::max_element(history.environments(), {}, rank)->second;
}

std::string device_words(const LaneHistory& history, std::string_view device) {
  const StoredEnvironment& place = place_of(history, device);
  std::vector<std::string> about{place.device_name, place.host};
  std::erase(about, "");
  return about.empty() ? std::string(device) : fmt::format("{} ({})", device, join(about, " on "));
}

std::string tests_in_lanes(std::size_t tests, std::size_t lanes, std::string_view noun) {
  return counted(tests, noun) + (lanes == tests ? "" : " in " + counted(lanes, "lane"));
}

std::string slots_words(const std::vector<const Slot*>& slots, std::string_view device_noun) {
  std::vector<std::string> parts;
  const auto add = [&](std::string Slot::* field, std::size_t most, std::string_view noun) {
    FactorValues values;
    for (const Slot* slot : slots) values.insert(slot->*field);
    values.erase("");
    if (values.size() > most) {
      parts.push_back(counted(values.size(), values.contains(cpu_device) ? "device" : noun));
      if (field == &Slot::toolkit) parts.back() += fmt::format(" from {} to {}", *values.begin(), *values.rbegin());
    } else if (!values.empty()) {
      parts.push_back(short_device(fmt::to_string(fmt::join(values, ", "))));
    }
  };
  add(&Slot::toolkit, 3, "toolkit");
  add(&Slot::arch, 2, "arch");
  add(&Slot::device, 1, device_noun);
  FactorValues drivers;
  for (const Slot* slot : slots) drivers.insert(slot->driver_name.empty() ? system_driver : slot->driver_name);
  if (drivers != FactorValues{system_driver}) parts.push_back(fmt::format("driver {}", fmt::join(drivers, ", ")));
  return join(parts, " · ");
}

std::string lanes_words(const LaneHistory& history, std::span<const LaneIndex> lanes) {
  std::vector<const Slot*> slots;
  for (const LaneIndex lane : lanes) slots.push_back(history.lanes()[lane].slot);
  return slots_words(slots, "model");
}

JsonRow lane_fields(std::string_view case_name, const Slot& slot) {
  return {{"case_name", case_name},
          {"toolkit", text_or_null(slot.toolkit)},
          {"arch", text_or_null(slot.arch)},
          {"device", text_or_null(slot.device)},
          {"driver_name", text_or_null(slot.driver_name)}};
}

}  // namespace warpcheck
