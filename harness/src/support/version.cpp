#include "support/version.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Removes the leading digits from `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

std::optional<std::vector<unsigned long>> version_parts(std::string_view version) {
  std::vector<unsigned long> parts;
  for (const std::string& part : split(version, '.')) {
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), parts.emplace_back());
    if (error != std::errc() || end != part.data() + part.size()) return std::nullopt;
  }
  if (parts.empty()) return std::nullopt;
  return parts;
}

}  // namespace

std::strong_ordering compare_versions(std::string_view a, std::string_view b) {
  const std::strong_ordering as_text = a <=> b;
  const auto starts_with_digit = [](std::string_view text) { return text[0] >= '0' && text[0] <= '9'; };
  while (!a.empty() && !b.empty()) {
    if (starts_with_digit(a) && starts_with_digit(b)) {
      const std::string_view x = take_number(a);
      const std::string_view y = take_number(b);
      if (x != y) return x.size() != y.size() ? x.size() <=> y.size() : x <=> y;
    } else {
      if (a[0] != b[0]) return a[0] <=> b[0];
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.size() != b.size() ? a.size() <=> b.size() : as_text;
}

bool is_version(std::string_view text) {
  return std::ranges::all_of(split(text, '.'), [](const std::string& part) {
    return !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
  });
}

std::string version_prefix(std::string_view version, std::size_t count) {
  std::vector<std::string> parts = split(version, '.');
  parts.resize(std::min(parts.size(), count));
  return join(parts, ".");
}

VersionRange::VersionRange(std::string_view text) : text_(text) {
  if (text == none) return;
  const auto refuse = [&] {
    return InputError(fmt::format("'{}' is not a version range; write it like \">=12.6, <13.1\"", shorten(text, 80)));
  };
  const std::vector<std::string> relations{"", "=", "==", "!=", "<", "<=", ">", ">="};
  for (const std::string& piece : split(text, ',')) {
    const std::string_view bound = trim(piece);
    const std::string_view relation = bound.substr(0, bound.find_first_not_of("<>=!"));
    const auto parts = version_parts(trim(bound.substr(relation.size())));
    if (!parts || std::ranges::find(relations, relation) == relations.end()) throw refuse();
    const bool other = relation == "!=";
    bounds_.push_back({.below = other || relation.starts_with('<'),
                       .equal = !other && (relation.empty() || relation.ends_with('=')),
                       .above = other || relation.starts_with('>'),
                       .parts = *parts});
  }
  if (bounds_.empty()) throw refuse();
  if (std::ranges::count_if(bounds_, [](const Bound& bound) { return !bound.below && !bound.above; }) > 1) {
    throw InputError(fmt::format("no version is all of '{}'; for any of them, write a list", shorten(text, 80)));
  }
}

bool VersionRange::covers(std::string_view version) const {
  if (text_ == none) return version.empty();
  const auto parts = version_parts(version);
  return parts && std::ranges::all_of(bounds_, [&](const Bound& bound) {
           auto cut = *parts;
           cut.resize(bound.parts.size());
           if (cut == bound.parts) return bound.equal;
           return cut < bound.parts ? bound.below : bound.above;
         });
}

bool VersionRange::covers_any(unsigned long least, unsigned long most) const {
  // If any version is covered, so is one that lies on a bound, or just after one.
  std::vector<std::vector<unsigned long>> candidates{{least}, {most}};
  for (const Bound& bound : bounds_) {
    candidates.insert(candidates.end(), 2, bound.parts);
    ++candidates.back().back();
  }
  return std::ranges::any_of(candidates, [&](const auto& parts) {
    return parts[0] >= least && parts[0] <= most && covers(fmt::to_string(fmt::join(parts, ".")));
  });
}

}  // namespace warpcheck
