#include "history/store/lane_bounds.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace warpcheck {
namespace {

template <class Number>
void keep_least(std::optional<Number>& least, const std::optional<Number>& value) {
  if (value && (!least || *value < *least)) least = value;
}

}  // namespace

LaneBounds LaneBounds::read(const SqlStatement& row, int first_column) {
  return {row.integer(first_column),           row.integer(first_column + 1),       row.integer(first_column + 2),
          row.maybe_integer(first_column + 3), row.maybe_integer(first_column + 4), row.maybe_real(first_column + 5),
          row.maybe_integer(first_column + 6)};
}

void LaneBounds::widen(std::int64_t run, const Result& result) {
  if (statuses_seen == 0) lowest_run = run;
  const bool has_output = is_right(result.status) && !result.output_hash.empty();
  widen({run, run,
         std::int64_t{1} << id_of(result.status) | (passed_on_retry(result.status, result.attempts) ? retry_bit : 0),
         result.registers, result.spill_bytes, result.time_ms,
         // The digest is odd, since 0 stands for outputs that vary.
         has_output ? std::optional<std::int64_t>(digest_of(result.output_hash).low | 1) : std::nullopt});
}

void LaneBounds::widen(const LaneBounds& other) {
  lowest_run = std::min(lowest_run, other.lowest_run);
  highest_run = std::max(highest_run, other.highest_run);
  statuses_seen |= other.statuses_seen;
  keep_least(least_registers, other.least_registers);
  keep_least(least_spill, other.least_spill);
  keep_least(least_time, other.least_time);
  if (other.sole_output)
    sole_output = sole_output.value_or(*other.sole_output) == other.sole_output ? other.sole_output : 0;
}

bool LaneBounds::has_seen(bool (*kind)(Status)) const {
  return std::ranges::any_of(all_statuses, [&](Status status) { return kind(status) && has_seen(status); });
}

}  // namespace warpcheck
