#include "triage/halving.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace warpcheck {
namespace {

class Halving {
 public:
  Halving(const Names& all, const std::function<bool(const Names&)>& fails_with) : all_(all), fails_with_(fails_with) {}

  // The test fails with `kept` and `suspects` together, but not with `kept` alone.
  Names needed(const Names& suspects, const Names& kept) {
    if (suspects.size() == 1 || tries_left_ <= 0) return suspects;
    const Names first(suspects.begin(), suspects.begin() + std::ssize(suspects) / 2);
    const Names second(suspects.begin() + std::ssize(first), suspects.end());
    for (const Names& half : {second, first}) {
      --tries_left_;
      if (fails_with_(together(half, kept))) return needed(half, kept);
    }
    const Names of_first = needed(first, together(second, kept));
    return together(of_first, needed(second, together(of_first, kept)));
  }

 private:
  Names together(const Names& some, const Names& others) const {
    std::set<std::string_view> wanted(some.begin(), some.end());
    wanted.insert(others.begin(), others.end());
    Names names;
    std::ranges::copy_if(all_, std::back_inserter(names), [&](const auto& name) { return wanted.contains(name); });
    return names;
  }

  const Names& all_;
  const std::function<bool(const Names&)>& fails_with_;
  int tries_left_ = 80;  // enough for any two among a million
};

}  // namespace

Names needed_among(const Names& all, const std::function<bool(const Names&)>& fails_with) {
  return Halving(all, fails_with).needed(all, {});
}

std::string words_for(const Names& names, std::string_view noun) {
  if (names.size() <= 3) return join(names, " and ");
  return fmt::format("{} from {} to {}", counted(names.size(), noun), names.front(), names.back());
}

}  // namespace warpcheck
