#pragma once

#include <cstddef>
#include <functional>

#include "support/system.hpp"

namespace warpcheck {

// Calls work(index, thread) for each index below `count`, with `thread` below `threads`; the caller is thread 0. If a
// call throws, no more calls start, and the first exception is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t index, unsigned thread)>& work,
                  unsigned threads = core_count());

}  // namespace warpcheck
