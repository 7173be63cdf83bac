#pragma once

#include <string>
#include <vector>

#include "history/store/database.hpp"
#include "model/test_past.hpp"

namespace warpcheck {

// Reads the newest result in each lane of these instances.
Pasts read_pasts(const HistoryDatabase& database, const std::vector<std::string>& instances);

bool has_gpu_results(const HistoryDatabase& database);

}  // namespace warpcheck
