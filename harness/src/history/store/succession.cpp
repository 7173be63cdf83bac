#include "history/store/succession.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "history/store/lane_history.hpp"

namespace warpcheck {
namespace {

struct CardYield {
  std::uint64_t results = 0;
  std::uint64_t failures = 0;
};
// What each card of one model gave in each run.
using ModelRuns = std::map<RunIndex, std::map<std::string_view, CardYield>>;

bool is_a_card(const StoredEnvironment& place) {
  return !place.device.empty() && place.device != cpu_device && !place.device_name.empty();
}

bool lacks_a_card_in_last_run(const LaneHistory& history) {
  std::set<std::string_view> present;
  history.for_each_count([&](const SlotCount& count) { present.insert(count.slot->device); },
                         static_cast<RunIndex>(history.runs().size() - 1));
  return std::ranges::any_of(history.environments(), [&](const auto& entry) {
    return is_a_card(entry.second) && !present.contains(entry.second.device);
  });
}

bool has_a_version_under_two_names(const LaneHistory& history) {
  std::map<std::string_view, std::string_view> names;
  return std::ranges::any_of(history.environments(), [&](const auto& entry) {
    const StoredEnvironment& place = entry.second;
    return !place.toolkit_version.empty() &&
           names.emplace(place.toolkit_version, place.toolkit).first->second != place.toolkit;
  });
}

// Looks for a card that did as much with fewer failures, beside this one or between its last two runs. A card that ran
// only once has left, whatever it did.
bool fails_where_others_pass(const ModelRuns& runs, std::string_view card, const std::vector<RunIndex>& own,
                             RunIndex largest) {
  if (own.size() < 2) return false;
  const auto has_better = [](const ModelRuns::value_type& run, const CardYield& yield) {
    return std::ranges::any_of(run.second, [&](const auto& other) {
      return other.second.results >= yield.results && other.second.failures < yield.failures;
    });
  };
  if (has_better(*runs.find(largest), runs.at(largest).at(card))) return true;
  const auto earlier = runs.find(own[own.size() - 2]);
  const auto later = runs.find(own.back());
  return std::any_of(std::next(earlier), later, [&](const auto& run) {
    return has_better(run, earlier->second.at(card)) && has_better(run, later->second.at(card));
  });
}

std::string flags_in(const LaneHistory& history, RunIndex run, const std::string& toolkit) {
  for (const RunPart& part : parts_of(history.database(), history.runs()[run])) {
    const auto used = std::ranges::find(part.toolkits, toolkit, &RunPart::UsedToolkit::name);
    if (used != part.toolkits.end() && !used->flags.empty()) return fmt::format(" {}", fmt::join(used->flags, " "));
  }
  return {};
}

}  // namespace

Succession::Succession(const LaneHistory& history) {
  if (history.runs().empty()) return;
  // A fixed farm's queries are spared the reading of every run's counts.
  if (lacks_a_card_in_last_run(history)) meet_cards(history);
  if (has_a_version_under_two_names(history)) meet_toolkits(history);
  assign_seats(cards_);
  assign_seats(toolkits_);
}

void Succession::meet_cards(const LaneHistory& history) {
  std::map<std::string_view, ModelRuns> models;
  history.for_each_count([&](const SlotCount& count) {
    const StoredEnvironment& place = *count.environment;
    if (!is_a_card(place)) return;
    CardYield& yield = models[place.device_name][count.run][place.device];
    yield.results += count.results;
    if (count.status == Status::fail) yield.failures += count.results;
  });
  for (const auto& [model, runs] : models) {
    std::map<std::string_view, std::set<std::size_t>> days;  // of each card, counting only days on which the model ran
    std::map<std::string_view, std::size_t> day_numbers;
    std::map<std::string_view, std::vector<RunIndex>> own_runs;
    for (const auto& [run, cards] : runs) {
      const std::size_t day =
          day_numbers.emplace(std::string_view(history.runs()[run].started).substr(0, 10), day_numbers.size())
              .first->second;
      for (const auto& [id, yield] : cards) {
        days[id].insert(day);
        own_runs[id].push_back(run);
      }
    }
    for (auto& [id, own] : own_runs) {
      const auto size_of_run = [&, &runs = runs, &id = id](RunIndex run) {
        return std::pair(runs.at(run).at(id).results, run);
      };
      Member card{.first_kind = std::string(model),
                  .last_kind = std::string(model),
                  .largest_run = std::ranges::max(own, {}, size_of_run)};
      card.is_odd = fails_where_others_pass(runs, id, own, card.largest_run);
      const std::set<std::size_t>& seen = days.at(id);
      card.is_fixed = card.is_odd || (seen.size() >= 3 && 4 * seen.size() >= 3 * (*seen.rbegin() - *seen.begin() + 1));
      card.runs = std::move(own);
      // A card that has had two names keeps a seat of its own, since its runs are in two lists.
      const auto [stored, is_new] = cards_.emplace(id, std::move(card));
      if (!is_new) stored->second.first_kind = stored->second.last_kind = id;
    }
  }
}

void Succession::meet_toolkits(const LaneHistory& history) {
  history.for_each_count([&](const SlotCount& count) {
    if (count.slot->toolkit.empty()) return;
    Member& toolkit = toolkits_[count.slot->toolkit];
    if (toolkit.runs.empty()) toolkit.first_kind = count.environment->toolkit_version;
    if (toolkit.runs.empty() || toolkit.runs.back() != count.run) toolkit.runs.push_back(count.run);
    toolkit.last_kind = count.environment->toolkit_version;
  });
  for (auto& [name, toolkit] : toolkits_) {
    if (toolkit.first_kind.empty()) toolkit.first_kind = name;
    toolkit.first_kind += flags_in(history, toolkit.runs.front(), name);
    toolkit.last_kind += flags_in(history, toolkit.runs.back(), name);
  }
}

void Succession::assign_seats(Members& members) {
  struct Seat {
    const Members::value_type* latest = nullptr;
    std::set<RunIndex> runs;
    std::optional<RunIndex> held_until;  // by a fixed member
  };
  std::vector<Members::value_type*> arrivals;
  for (auto& entry : members) arrivals.push_back(&entry);
  std::ranges::stable_sort(arrivals, {}, [](const auto* entry) { return entry->second.runs.front(); });

  std::vector<Seat> seats;
  std::vector<std::size_t> taken;
  for (const auto* entry : arrivals) {
    const Member& member = entry->second;
    const auto is_free = [&](const Seat& seat) {
      return seat.latest->second.last_kind == member.first_kind &&
             (member.is_fixed ? *seat.runs.rbegin() : seat.held_until) < member.runs.front() &&
             std::ranges::none_of(member.runs, [&](RunIndex run) { return seat.runs.contains(run); });
    };
    auto seat = std::ranges::max_element(
        seats, {}, [&](const Seat& other) { return std::pair(is_free(other), *other.runs.rbegin()); });
    if (seat == seats.end() || !is_free(*seat)) seat = seats.insert(seats.end(), {entry});
    seat->runs.insert(member.runs.begin(), member.runs.end());
    if (member.runs.back() == *seat->runs.rbegin()) seat->latest = entry;
    if (member.is_fixed) seat->held_until = member.runs.back();
    taken.push_back(seat - seats.begin());
  }
  for (std::size_t n = 0; n < arrivals.size(); ++n) arrivals[n]->second.line = seats[taken[n]].latest->first;
}

Slot Succession::line_of(Slot slot) const {
  if (const auto card = cards_.find(slot.device); card != cards_.end()) slot.device = card->second.line;
  if (const auto toolkit = toolkits_.find(slot.toolkit); toolkit != toolkits_.end())
    slot.toolkit = toolkit->second.line;
  return slot;
}

bool Succession::is_replaced(const std::string& card, const std::string& other) const {
  if (!cards_.contains(card) || !cards_.contains(other)) return false;
  const Member& old = cards_.at(card);
  const Member& heir = cards_.at(other);
  if (old.last_kind != heir.first_kind || old.is_odd) return false;
  return old.is_fixed ? old.runs.back() < heir.runs.front() : !std::ranges::binary_search(heir.runs, old.largest_run);
}

}  // namespace warpcheck
