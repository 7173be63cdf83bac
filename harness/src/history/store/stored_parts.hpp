#pragma once

#include <cstdint>
#include <map>

#include "history/store/database.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

// The command of a part that stands for the lost end of a record. Its plan hash tells which record.
inline constexpr std::string_view cut_off_command = "import";

// Whether two lines describe one share of a run. A host may give several, if each has GPUs of its own.
bool is_same_share(const RunPart& a, const RunPart& b);

// By row id.
std::map<std::int64_t, RunPart> stored_parts(const HistoryDatabase& database, std::int64_t run);

// Replaces what was stored about the same share.
void store_part(const HistoryDatabase& database, std::int64_t run, const RunPart& part);
void drop_part(const HistoryDatabase& database, std::int64_t run, const RunPart& part);

}  // namespace warpcheck
