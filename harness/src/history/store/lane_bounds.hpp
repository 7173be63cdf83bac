#pragma once

#include <cstdint>
#include <optional>

#include "history/record/result_fields.hpp"
#include "history/store/sql_statement.hpp"

namespace warpcheck {

// Resources grow if spills do, or if the kernel needs another block of 8 registers, the unit that a GPU allocates.
struct ResourceUse {
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;

  bool exceeds(const ResourceUse& other) const {
    return (registers && other.registers && (*registers - 1) / 8 > (*other.registers - 1) / 8) ||
           (other.spill_bytes && spill_bytes > other.spill_bytes);
  }
};

// A summary of all of a lane's results, which does not depend on the order in which they were stored. It lets a query
// stop at a lane's newest result when no older result could matter.
struct LaneBounds {
  static constexpr std::string_view columns =
      "lowest_run, highest_run, statuses_seen, least_registers, least_spill, least_time, sole_output";
  static constexpr std::int64_t retry_bit = 1 << 8;  // of `statuses_seen`

  std::int64_t lowest_run = 0;
  std::int64_t highest_run = 0;
  std::int64_t statuses_seen = 0;
  std::optional<std::int64_t> least_registers;
  std::optional<std::int64_t> least_spill;
  std::optional<double> least_time;
  std::optional<std::int64_t> sole_output;

  static LaneBounds read(const SqlStatement& row, int first_column);
  void widen(std::int64_t run, const Result& result);
  void widen(const LaneBounds& other);
  ResourceUse least_use() const { return {least_registers, least_spill}; }
  bool outputs_vary() const { return sole_output == 0; }
  bool has_seen(Status status) const { return (statuses_seen >> id_of(status) & 1) != 0; }
  bool has_seen(bool (*kind)(Status)) const;
  bool has_passed_on_retry() const { return (statuses_seen & retry_bit) != 0; }
};

}  // namespace warpcheck
