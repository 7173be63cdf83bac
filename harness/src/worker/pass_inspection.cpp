#include "worker/pass_inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "data/generate.hpp"
#include "data/literal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string value_text(const Datum& datum, const std::string& element) {
  return describe_element(datum.type, bytes_of(element).data());
}

std::string tolerance_text(const Tolerance& tolerance) {
  std::vector<std::string> bounds;
  if (tolerance.ulp) bounds.push_back(fmt::format("{} ULP", *tolerance.ulp));
  if (tolerance.abs) bounds.push_back(fmt::format("abs {}", *tolerance.abs));
  if (tolerance.rel) bounds.push_back(fmt::format("rel {}", *tolerance.rel));
  return bounds.empty() ? "" : " by more than " + join(bounds, " and ");
}

std::string wrong_element_text(std::string_view rank, const std::vector<Datum>& data, const Datum& datum,
                               const WrongElement& wrong) {
  const std::uint64_t distance = ulp_distance(datum.type, bytes_of(wrong.got).data(), bytes_of(wrong.expected).data());
  const bool has_distance = is_floating(datum.type) && distance != std::numeric_limits<std::uint64_t>::max();
  return fmt::format("\n{}: {} is {}, expected {}{}{}", rank, element_name(datum, wrong.index),
                     value_text(datum, wrong.got), value_text(datum, wrong.expected),
                     has_distance ? fmt::format(", {} ULP away", with_commas(distance)) : "",
                     inputs_at(data, datum, wrong.index));
}

std::string guard_text(const Datum& buffer, const Piece& guard, const PieceInspection& found) {
  const auto size = static_cast<std::int64_t>(buffer.item_bytes());
  const auto byte = static_cast<std::int64_t>(found.first_touched.index);
  const bool before = guard.part == Zone::Part::before;
  const std::int64_t index = before ? (byte - static_cast<std::int64_t>(guard.bytes) + 1) / size - 1
                                    : byte / size + static_cast<std::int64_t>(buffer.items());
  return fmt::format("{} {} changed, first at {}[{}]", counted(found.touched, "byte"), side_text(buffer, guard.part),
                     buffer.name, index);
}

// Merges the inspection of a later piece of the same datum into `all`.
void merge_pieces(PieceInspection& all, const PieceInspection& next) {
  if (all.comparison.differing == 0) all.first_wrong = next.first_wrong;
  if (next.comparison.max_ulp > all.comparison.max_ulp) all.furthest = next.furthest;
  all.comparison.merge(next.comparison);
  if (next.errors.worst_excess > all.errors.worst_excess) all.worst_wrong = next.worst_wrong;
  all.errors.merge(next.errors);
  if (all.touched == 0) all.first_touched = next.first_touched;
  all.touched += next.touched;
}

bool exceeds_nmse(const Datum& datum, const PieceInspection& all) {
  return datum.expect.tolerance.nmse && all.errors.nmse() > *datum.expect.tolerance.nmse;
}

std::string wrong_values_text(const std::vector<Datum>& data, const Datum& datum, const PieceInspection& all) {
  const Tolerance& tolerance = datum.expect.tolerance;
  const std::uint64_t differing = all.comparison.differing;
  std::string text = differing == 0 ? fmt::format("{}: its nmse is above {}", datum.name, tolerance.nmse.value())
                                    : fmt::format("{}: {} of {} {}{}{}", datum.name, with_commas(differing),
                                                  counted(datum.count, "element"),
                                                  differing == 1 ? "differs" : "differ", tolerance_text(tolerance),
                                                  wrong_element_text("first", data, datum, all.first_wrong));
  if (all.errors.worst_excess == 0) return text;
  if (differing == 0 || all.worst_wrong.index != all.first_wrong.index)
    text += wrong_element_text("worst", data, datum, all.worst_wrong);
  if (!is_floating(datum.type) && tolerance.is_exact()) return text;
  if (all.errors.ulp > 0) text += "\nlargest errors: " + all.errors.text();
  return text + "\n" + all.errors.advice();
}

void describe_datum(const std::vector<Datum>& data, const Datum& datum, const PieceInspection& all,
                    std::vector<std::string>& lines) {
  if (all.comparison.differing > 0 || exceeds_nmse(datum, all)) lines.push_back(wrong_values_text(data, datum, all));
  if (all.touched > 0) {
    lines.push_back(fmt::format("{}: {} changed{}\nfirst: {} is {}, and was {}", datum.name,
                                counted(all.touched, "element"),
                                datum.expect.where ? " outside `where`" : ", but `expect` does not list it",
                                element_name(datum, all.first_touched.index), value_text(datum, all.first_touched.got),
                                value_text(datum, all.first_touched.expected)));
  }
}

std::optional<Verdict> failure_of(Cause cause, const std::vector<std::string>& lines, const Symptoms& symptoms = {}) {
  if (lines.empty()) return std::nullopt;
  return Verdict::failed(cause, join(lines, "\n"), symptoms);
}

}  // namespace

PassInspection::PassInspection(const std::vector<Datum>& data, const Layout& layout, std::vector<PieceInspection> found)
    : pieces_(layout.pieces), found_(std::move(found)) {
  std::vector<std::string> overruns;
  std::vector<PieceInspection> by_datum(data.size());
  Hasher outputs;
  for (std::size_t n = 0; n < pieces_.size(); ++n) {
    const Piece& piece = pieces_[n];
    if (piece.part == Zone::Part::body) {
      merge_pieces(by_datum[piece.datum], found_[n]);
      if (found_[n].digest != Digest{}) outputs.add(found_[n].digest);
    } else if (found_[n].touched > 0) {
      overruns.push_back(guard_text(data[piece.datum], piece, found_[n]));
    }
  }
  std::vector<std::string> mismatches;
  std::vector<std::string> largest_errors;
  Symptoms symptoms;
  for (std::size_t n = 0; n < data.size(); ++n) {
    describe_datum(data, data[n], by_datum[n], mismatches);
    if (exceeds_nmse(data[n], by_datum[n])) beyond_nmse_.insert(n);
    if (data[n].expect.kind == Expectation::Kind::unchanged && by_datum[n].touched > 0)
      symptoms.changed_inputs.push_back(data[n].name);
    if (data[n].expect.kind != Expectation::Kind::values) continue;
    const auto saturated =
        std::min<std::uint64_t>(by_datum[n].comparison.max_ulp, std::numeric_limits<std::int64_t>::max());
    max_ulp_ = std::max(max_ulp_.value_or(0), static_cast<std::int64_t>(saturated));
    if (saturated > 0 && data[n].expect.values.kind == ValueSource::Kind::on_demand) {
      largest_errors.push_back(fmt::format("the largest error is {} ULP, first at {} ({:#010x})",
                                           with_commas(saturated), element_name(data[n], by_datum[n].furthest),
                                           by_datum[n].furthest));
    }
  }
  largest_errors_ = join(largest_errors, "\n");
  overrun_ = failure_of(Cause::overrun, overruns, symptoms);
  mismatch_ = failure_of(Cause::mismatch, mismatches, symptoms);
  output_hash_ = outputs.digest().short_hex();
}

std::set<std::size_t> PassInspection::changed_since(const PassInspection& other) const {
  std::set<std::size_t> changed;
  for (std::size_t n = 0; n < pieces_.size(); ++n) {
    if (found_[n].digest != other.found_[n].digest) changed.insert(pieces_[n].datum);
  }
  return changed;
}

Unwritten PassInspection::unwritten_in(const std::vector<PassInspection>& passes) {
  Unwritten unwritten;
  for (std::size_t n = 0; n < passes[0].pieces_.size(); ++n) {
    const Piece& piece = passes[0].pieces_[n];
    const std::size_t count = passes[0].found_[n].poisoned.size();
    for (std::size_t k = 0; k < count; ++k) {
      const auto kept_poison = [&](const PassInspection& pass) {
        return !pass.found_[n].poisoned.empty() && pass.found_[n].poisoned[k];
      };
      if (!std::ranges::all_of(passes, kept_poison)) continue;
      const std::uint64_t index = piece.offset / (piece.bytes / count) + k;
      ++unwritten.try_emplace(piece.datum, UnwrittenElements{0, index}).first->second.count;
    }
  }
  return unwritten;
}

std::optional<Verdict> PassInspection::mismatch_beside(const Unwritten& unwritten) const {
  std::map<std::size_t, std::uint64_t> wrong;
  for (std::size_t n = 0; n < pieces_.size(); ++n) {
    if (pieces_[n].part != Zone::Part::body) continue;
    const std::size_t datum = pieces_[n].datum;
    // A sum cannot tell which elements are to blame.
    if (beyond_nmse_.contains(datum)) return mismatch_;
    const std::uint64_t excused = unwritten.contains(datum) ? unwritten.at(datum).count : 0;
    if (found_[n].touched > 0 || (wrong[datum] += found_[n].comparison.differing) > excused) return mismatch_;
  }
  return std::nullopt;
}

std::optional<Verdict> unwritten_verdict(const Unwritten& unwritten, const std::vector<Datum>& data) {
  std::vector<std::string> lines;
  for (const auto& [n, elements] : unwritten) {
    lines.push_back(fmt::format("{}: {} of {} never written, first {}", data[n].name, with_commas(elements.count),
                                counted(data[n].count, "element"), element_name(data[n], elements.first)));
  }
  return failure_of(Cause::unwritten, lines);
}

std::string side_text(const Datum& buffer, Zone::Part side) {
  return fmt::format("{} of {} ({})", side == Zone::Part::before ? "before the start" : "past the end", buffer.name,
                     counted(buffer.items(), "element"));
}

std::string names_of(const std::set<std::size_t>& indices, const std::vector<Datum>& data) {
  std::vector<std::string> names;
  for (const std::size_t n : indices) names.push_back(data[n].name);
  return join(names, ", ");
}

std::string element_name(const Datum& datum, std::uint64_t index) {
  const std::string buffer = datum.buffer_name();
  std::string rest;
  for (std::size_t axis = std::max<std::size_t>(datum.shape.size(), 1); axis > 0; --axis) {
    if (axis == datum.struct_axes) rest.insert(0, datum.name.substr(buffer.size()));
    rest.insert(0, fmt::format("[{}]", axis > 1 ? index % datum.shape[axis - 1] : index));
    if (axis > 1) index /= datum.shape[axis - 1];
  }
  return buffer + rest;
}

std::string inputs_at(const std::vector<Datum>& data, const Datum& output, std::uint64_t index) {
  constexpr std::size_t most_shown = 6;
  std::vector<std::string> inputs;
  for (const Datum& input : data) {
    if (!input.has_own_values() || input.count != output.count || inputs.size() == most_shown) continue;
    alignas(8) std::array<std::byte, 8> element{};
    generate(input.initial, input.type, index, std::span(element).first(size_of(input.type)));
    inputs.push_back(fmt::format("{} = {}", element_name(input, index), describe_element(input.type, element.data())));
  }
  return inputs.empty() ? "" : "\n       with " + join(inputs, ", ");
}

}  // namespace warpcheck
