#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/lane_key.hpp"

namespace warpcheck {

class LaneHistory;

// Works out which cards and toolkit names of a history continue one another.
//
// Clouds and schedulers hand out another card each night. Cards of one model that never ran together therefore share a
// seat, and the results in a seat form one lane. A fixed card, which runs nearly every day or fails where others pass,
// shares its seat only with cards that had left before it came, or came after it had left.
class Succession {
 public:
  Succession() = default;
  // Reads only the history's runs, environments and counts.
  explicit Succession(const LaneHistory& history);

  // Returns the slot under the latest name of its toolkit, and on the latest card in its seat.
  Slot line_of(Slot slot) const;
  // Returns whether a later verdict on the card `other` makes one on `card` obsolete.
  bool is_replaced(const std::string& card, const std::string& other) const;

 private:
  // A card, or a toolkit's name.
  struct Member {
    std::vector<std::uint32_t> runs;  // ascending
    // A member can follow another only if it starts as what the other ended as: the model, or the version and flags.
    std::string first_kind;
    std::string last_kind;
    bool is_fixed = true;
    bool is_odd = false;  // it fails where other cards of its model pass
    std::uint32_t largest_run = 0;
    std::string line;
  };
  using Members = std::map<std::string, Member>;

  void meet_cards(const LaneHistory& history);
  void meet_toolkits(const LaneHistory& history);
  static void assign_seats(Members& members);

  Members cards_;
  Members toolkits_;
};

}  // namespace warpcheck
