#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "history/record/record_reader.hpp"

namespace warpcheck {

struct ImportSummary {
  std::uint64_t added = 0;
  std::uint64_t replaced = 0;
  std::uint64_t already_there = 0;
  std::set<std::string> runs;
  std::vector<std::string> warnings;
};

// Where a new run goes among the stored ones.
enum class RunOrder { by_start, as_latest };

// Imports all of a record or export ("-" for standard input), or throws an InputError that names the line at fault and
// imports nothing. A part whose final state is missing from the file is stored as interrupted.
ImportSummary import_record(const std::filesystem::path& database, const std::filesystem::path& record,
                            RunOrder order = RunOrder::by_start);

// Does the same for results that other jobs of the run may have had too. Of two that conflict, the worse one stays.
ImportSummary merge_record(const std::filesystem::path& database, RecordReader record, RunOrder order);

}  // namespace warpcheck
