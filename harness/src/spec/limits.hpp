// Limits on input, set far above real use. docs/cases.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpcheck {

inline constexpr std::size_t max_yaml_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_yaml_depth = 32;
inline constexpr std::size_t max_instances = 10'000;
inline constexpr std::uint64_t max_datum_bytes = std::uint64_t{1} << 40;
inline constexpr std::size_t max_data_a_case = 256;
inline constexpr std::uint64_t max_launches = 1'000'000;
inline constexpr double max_seconds = 1e6;

// Aliases and parameters can expand a small file enormously. These limits bound the expanded size, as measured by
// weight().
inline constexpr std::size_t max_document_weight = std::size_t{16} << 20;
inline constexpr std::size_t max_case_weight = std::size_t{64} << 20;

}  // namespace warpcheck
