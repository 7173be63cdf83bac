#include "worker/inquiry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/text.hpp"

namespace warpcheck {
namespace {

// Outputs that vary by chance follow the poison through n passes once in 2^n times at most. A verdict must be surer
// than the explanation of a failure.
constexpr unsigned passes_for_a_verdict = 32;
constexpr unsigned passes_for_an_explanation = 8;

std::vector<Zone> poisoned_zones(const std::vector<Datum>& data) {
  std::vector<Zone> zones{{Zone::Part::scratch}};
  for (std::size_t n = 0; n < data.size(); ++n) {
    if (data[n].is_output() || !data[n].fields.empty()) zones.push_back({Zone::Part::body, n});
    if (data[n].has_fences()) zones.insert(zones.end(), {{Zone::Part::before, n}, {Zone::Part::after, n}});
  }
  return zones;
}

class Inquiry {
 public:
  Inquiry(const std::vector<Datum>& data, std::size_t poisons, const PassRunner& run) : data_(data), run_(run) {
    for (std::size_t n = 0; n < poisons; ++n) passes_.push_back(run(setup_with(n), Scrutiny::poison));
  }

  VerdictList conclude(const PassInspection& suspect) const {
    const Unwritten unwritten = PassInspection::unwritten_in(passes_);
    std::optional<Verdict> overrun = suspect.overrun();
    std::optional<Verdict> mismatch = suspect.mismatch_beside(unwritten);
    for (const PassInspection& pass : passes_) {
      if (!overrun) overrun = pass.overrun();
      if (!mismatch) mismatch = pass.mismatch_beside(unwritten);
    }
    // Any other finding already explains why the outputs follow the poison.
    if (!overrun && unwritten.empty()) explain_dependence(overrun, mismatch);

    VerdictList verdicts;
    for (const auto& verdict : {overrun, unwritten_verdict(unwritten, data_), mismatch}) {
      if (verdict) verdicts.push_back(*verdict);
    }
    return verdicts;
  }

 private:
  static PassSetup setup_with(std::size_t poison) {
    return {.poison = static_cast<Poison>(poison), .poisons_margins = true};
  }

  // Returns the data that steadily get other bits from this poison than from the first.
  std::set<std::size_t> data_that_follow(std::size_t poison, unsigned passes) const {
    std::set<std::size_t> following = passes_[poison].changed_since(passes_[0]);
    for (unsigned n = 1; n <= passes && !following.empty(); ++n) {
      // The order has no period that a kernel's own rhythm could match.
      const std::size_t next = std::popcount(n) % 2 == 0 ? 0 : poison;
      for (const std::size_t datum : run_(setup_with(next), Scrutiny::verdict).changed_since(passes_[next]))
        following.erase(datum);
    }
    return following;
  }

  // Returns the zones where the odd poison alone changes some of these data.
  std::vector<Zone> zones_read(const std::set<std::size_t>& following, std::size_t usual, std::size_t odd) const {
    std::vector<Zone> zones = poisoned_zones(data_);
    std::erase_if(zones, [&](const Zone& zone) {
      PassSetup setup = setup_with(usual);
      setup.odd_zone = zone;
      setup.odd_poison = static_cast<Poison>(odd);
      return std::ranges::none_of(run_(setup, Scrutiny::verdict).changed_since(passes_[usual]),
                                  [&](std::size_t datum) { return following.contains(datum); });
    });
    return zones;
  }

  void explain_dependence(std::optional<Verdict>& overrun, std::optional<Verdict>& mismatch) const {
    std::set<std::size_t> following;
    std::size_t poison = 0;
    const unsigned passes = mismatch ? passes_for_an_explanation : passes_for_a_verdict;
    while (following.empty() && ++poison < passes_.size()) following = data_that_follow(poison, passes);
    if (following.empty()) return;

    // Where several zones are read, the stronger poison in one of them masks a change in the others.
    std::vector<Zone> zones = zones_read(following, poison, 0);
    if (zones.empty()) zones = zones_read(following, 0, poison);
    const auto add = [&](std::optional<Verdict>& verdict, Cause cause, const std::string& what) {
      const std::string line = fmt::format("{}: the result depends on {}", names_of(following, data_), what);
      verdict = Verdict::failed(cause, verdict ? line + "\n" + verdict->detail : line,
                                verdict ? verdict->symptoms : Symptoms());
    };
    for (const Zone& zone : zones) {
      if (zone.part == Zone::Part::scratch) {
        add(mismatch, Cause::mismatch,
            "shared, local or heap memory that nothing set, or on padding in the parameters");
      } else if (zone.part == Zone::Part::body) {
        add(mismatch, Cause::mismatch,
            fmt::format(fmt::runtime(data_[zone.datum].fields.empty() ? "what {} held before, which nothing set"
                                                                      : "the padding in {}"),
                        data_[zone.datum].name));
      } else {
        add(overrun, Cause::overrun, "what the kernel reads " + side_text(data_[zone.datum], zone.part));
      }
    }
    if (zones.empty()) add(mismatch, Cause::mismatch, "memory that nothing set");
  }

  const std::vector<Datum>& data_;
  const PassRunner& run_;
  std::vector<PassInspection> passes_;  // one for each poison
};

}  // namespace

VerdictList inquire(const std::vector<Datum>& data, const PassInspection& suspect, std::size_t poisons,
                    const PassRunner& run) {
  return Inquiry(data, poisons, run).conclude(suspect);
}

}  // namespace warpcheck
