// Expected values that are too large to store. They are computed piece by piece, as they are compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "model/datum.hpp"

namespace warpcheck {

// The formula runs in a child process, because it is user code and may crash or hang. Then this throws an InputError.
// Several threads may call it at once.
void compute_on_demand(const ValueSource& source, ElementType type, std::uint64_t first, std::span<std::byte> into);

// The main function of that process.
void serve_values();

}  // namespace warpcheck
