#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "worker/piece_inspection.hpp"

namespace warpcheck {

struct UnwrittenElements {
  std::uint64_t count = 0;
  std::uint64_t first = 0;
};

using Unwritten = std::map<std::size_t, UnwrittenElements>;  // by datum

// Combines the PieceInspections of one pass into verdicts with readable details.
class PassInspection {
 public:
  PassInspection(const std::vector<Datum>& data, const Layout& layout, std::vector<PieceInspection> found);

  const std::optional<Verdict>& overrun() const { return overrun_; }
  // Returns a failure if an output has wrong values, or if data that had to stay unchanged was modified.
  const std::optional<Verdict>& mismatch() const { return mismatch_; }
  // Returns mismatch() unless the unwritten elements account for all of it.
  std::optional<Verdict> mismatch_beside(const Unwritten& unwritten) const;
  // Returns the elements that held the poison in all of these passes, which need Scrutiny::poison.
  static Unwritten unwritten_in(const std::vector<PassInspection>& passes);

  // Returns the indices of the data whose bits differ between the two passes.
  std::set<std::size_t> changed_since(const PassInspection& other) const;
  std::optional<std::int64_t> max_ulp() const { return max_ulp_; }
  // Says where the outputs with values on demand are furthest from them, since no file is left in which to look.
  const std::string& largest_errors() const { return largest_errors_; }
  const std::string& output_hash() const { return output_hash_; }

 private:
  std::vector<Piece> pieces_;
  std::vector<PieceInspection> found_;
  std::optional<Verdict> overrun_;
  std::optional<Verdict> mismatch_;
  std::set<std::size_t> beyond_nmse_;
  std::optional<std::int64_t> max_ulp_;
  std::string largest_errors_;
  std::string output_hash_;
};

std::optional<Verdict> unwritten_verdict(const Unwritten& unwritten, const std::vector<Datum>& data);

// "past the end of x (1,000 elements)"
std::string side_text(const Datum& buffer, Zone::Part side);
std::string names_of(const std::set<std::size_t>& indices, const std::vector<Datum>& data);

// Returns a name such as "out[70]", "out[1][6]" if the datum has a shape, or "q[2].values[6]" if it is a field.
std::string element_name(const Datum& datum, std::uint64_t index);

// Returns a line that shows element `index` of the inputs that are as long as `output`, or "" if there are no such
// inputs.
std::string inputs_at(const std::vector<Datum>& data, const Datum& output, std::uint64_t index);

}  // namespace warpcheck
