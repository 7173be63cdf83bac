#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "history/record/result_fields.hpp"
#include "history/store/database.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

struct StatusCounts {
  std::array<std::uint64_t, all_statuses.size()> counts{};

  std::uint64_t& operator[](Status status) { return counts[id_of(status)]; }
  std::uint64_t operator[](Status status) const { return counts[id_of(status)]; }
  std::uint64_t total() const;
  // "1,200 pass, 3 fail"
  std::string text() const;
};

struct StoredRun {
  std::int64_t id = 0;
  std::string name;
  std::string started;
  std::string label;
  std::string revision;
  RunState state = RunState::complete;
  StatusCounts counts;
};

// Oldest first. Runs that started in the same second stand in the order they were stored.
std::vector<StoredRun> stored_runs(const HistoryDatabase& database);

// `wanted` is an id, a unique prefix of one, or `latest`. Anything else is an InputError.
const StoredRun& find_run(std::span<const StoredRun> runs, std::string_view wanted);
StoredRun find_run(const HistoryDatabase& database, std::string_view wanted);

// A run imported as bare results has none.
std::vector<RunPart> parts_of(const HistoryDatabase& database, const StoredRun& run);

void for_each_result(const HistoryDatabase& database, const StoredRun& run,
                     const std::function<void(const Result&)>& visit);

}  // namespace warpcheck
