#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/piece_inspection.hpp"

namespace warpcheck {

// The findings of one pass, a piece each, put into words.
class PassInspection {
 public:
  PassInspection(const std::vector<Datum>& data, const Layout& layout, std::vector<PieceInspection> found);

  const std::optional<Verdict>& overrun() const { return overrun_; }
  // Wrong values, and values that had to stay as they were.
  const std::optional<Verdict>& mismatch() const { return mismatch_; }
  // Elements that held the poison in this pass and in another, which had the other poison.
  std::optional<Verdict> unwritten(const PassInspection& other, const std::vector<Datum>& data) const;

  bool saw_poison() const;
  std::optional<std::int64_t> max_ulp() const { return max_ulp_; }
  const std::string& output_hash() const { return output_hash_; }

 private:
  std::vector<Piece> pieces_;
  std::vector<PieceInspection> found_;
  std::optional<Verdict> overrun_;
  std::optional<Verdict> mismatch_;
  std::optional<std::int64_t> max_ulp_;
  std::string output_hash_;
};

// "out[70]", or "out[1][6]" where it has a shape.
std::string element_name(const Datum& datum, std::uint64_t index);

// A line with the element of each input that is as long as `output`; empty if none is.
std::string inputs_at(const std::vector<Datum>& data, const Datum& output, std::uint64_t index);

}  // namespace warpcheck
