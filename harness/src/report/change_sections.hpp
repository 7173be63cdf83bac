#pragma once

#include <array>
#include <string>
#include <vector>

#include "history/analysis/diff.hpp"
#include "report/lane_words.hpp"
#include "report/style.hpp"

namespace warpcheck {

// "pass → fail/mismatch", "2.1× (1 → 2.1 ms)"
std::string change_words(const LaneChange& change);

// Changes of one sort, ready for the terminal, Markdown or HTML.
struct ChangeSection {
  std::string_view heading;  // reads on from "3 tests"
  Status colour = Status::skip;
  Setback setback = Setback::none;
  std::size_t lanes = 0;
  std::size_t cases = 0;
  std::vector<std::array<std::string, 3>> rows;  // the case, the change and the slots, with the largest change first

  std::string extent() const { return tests_in_lanes(cases, lanes); }
};

// Returns the sections with the gravest first. The slots are shown without the `varied` factor.
std::vector<ChangeSection> change_sections(const std::vector<LaneChange>& changes,
                                           std::optional<Factor> varied = std::nullopt);
Slot without_factor(Slot slot, std::optional<Factor> varied);

// Both forms show only the first rows of each section.
std::string sections_text(const std::vector<ChangeSection>& sections, const Style& style);
std::string sections_markdown(const std::vector<ChangeSection>& sections);

}  // namespace warpcheck
