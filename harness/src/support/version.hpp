#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// Compares runs of digits as numbers: 12.9 < 12.10, 570.26 < 570.124.06, sm_90 < sm_100. Takes any text.
std::strong_ordering compare_versions(std::string_view a, std::string_view b);

struct VersionLess {
  bool operator()(std::string_view a, std::string_view b) const { return compare_versions(a, b) < 0; }
};

// Returns whether the text is numbers joined by points.
bool is_version(std::string_view text);

// Returns the first `count` parts of a version: ("12.6.85", 2) gives "12.6".
std::string version_prefix(std::string_view version, std::size_t count);

// A set of bounds that must all hold, such as ">=12.6, <13.1". A bound compares only as many parts as it has, so 12.6
// covers every 12.6.x.
class VersionRange {
 public:
  // This range covers only the lack of a version.
  static constexpr std::string_view none = "none";

  // Throws an InputError, without a position, if the text is not a valid range.
  explicit VersionRange(std::string_view text);

  bool covers(std::string_view version) const;
  // Returns whether the range covers any version whose first part lies between these two.
  bool covers_any(unsigned long least, unsigned long most) const;
  const std::string& text() const { return text_; }

 private:
  struct Bound {
    bool below;
    bool equal;
    bool above;
    std::vector<unsigned long> parts;
  };
  std::string text_;
  std::vector<Bound> bounds_;
};

}  // namespace warpcheck
