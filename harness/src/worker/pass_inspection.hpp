#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "worker/piece_inspection.hpp"

namespace warpcheck {

// Combines the PieceInspections of one pass into verdicts with readable details.
class PassInspection {
 public:
  PassInspection(const std::vector<Datum>& data, const Layout& layout, std::vector<PieceInspection> found);

  const std::optional<Verdict>& overrun() const { return overrun_; }
  // Returns a failure if an output has wrong values, or if data that had to stay unchanged was modified.
  const std::optional<Verdict>& mismatch() const { return mismatch_; }
  // Returns a failure if any element held the poison both in this pass and in `other`, which must have used the other
  // poison.
  std::optional<Verdict> unwritten(const PassInspection& other, const std::vector<Datum>& data) const;

  // Returns mismatch() unless unwritten elements account for all of it.
  std::optional<Verdict> mismatch_of_written(const PassInspection& other) const;
  bool saw_poison() const;
  // Returns the names of the data whose bits differ between the two passes.
  std::vector<std::string> changed_since(const PassInspection& other, const std::vector<Datum>& data) const;
  std::optional<std::int64_t> max_ulp() const { return max_ulp_; }
  const std::string& output_hash() const { return output_hash_; }

 private:
  struct Unwritten {
    std::uint64_t count = 0;
    std::uint64_t first = 0;
  };

  std::map<std::size_t, Unwritten> unwritten_by_datum(const PassInspection& other) const;

  std::vector<Piece> pieces_;
  std::vector<PieceInspection> found_;
  std::optional<Verdict> overrun_;
  std::optional<Verdict> mismatch_;
  std::set<std::size_t> beyond_nmse_;
  std::optional<std::int64_t> max_ulp_;
  std::string output_hash_;
};

// Returns a name such as "out[70]", "out[1][6]" if the datum has a shape, or "q[2].values[6]" if it is a field.
std::string element_name(const Datum& datum, std::uint64_t index);

// Returns a line that shows element `index` of the inputs that are as long as `output`, or "" if there are no such
// inputs.
std::string inputs_at(const std::vector<Datum>& data, const Datum& output, std::uint64_t index);

}  // namespace warpcheck
