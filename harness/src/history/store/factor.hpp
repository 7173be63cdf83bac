#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/enum_names.hpp"

namespace warpcheck {

// A property of a result that may explain a failure or a changed output. If explanations tie, the earlier factor wins.
enum class Factor : std::uint8_t { toolkit, driver, arch, device_name, device, case_hash, params, packages, revision };

inline constexpr std::array all_factors{Factor::toolkit,     Factor::driver,   Factor::arch,
                                        Factor::device_name, Factor::device,   Factor::case_hash,
                                        Factor::params,      Factor::packages, Factor::revision};

constexpr std::string_view name_of(Factor factor) {
  using enum Factor;
  constexpr auto names = enum_names<Factor>({{toolkit, "toolkit"},
                                             {driver, "driver"},
                                             {arch, "arch"},
                                             {device_name, "device_name"},
                                             {device, "device"},
                                             {case_hash, "case_hash"},
                                             {params, "params"},
                                             {packages, "packages"},
                                             {revision, "revision"}});
  return names.of(factor);
}

// A value for each factor. The value is empty if the factor does not apply.
struct FactorSetting {
  std::array<std::string_view, all_factors.size()> values;

  static FactorSetting of(Factor factor, std::string_view value) {
    FactorSetting setting;
    setting[factor] = value;
    return setting;
  }

  std::string_view& operator[](Factor factor) { return values[static_cast<std::size_t>(factor)]; }
  std::string_view operator[](Factor factor) const { return values[static_cast<std::size_t>(factor)]; }

  // Returns a copy that keeps only the values of `factors`.
  template <typename Factors>
  FactorSetting only(const Factors& factors) const {
    FactorSetting part;
    for (const Factor factor : factors) {
      part[factor] = (*this)[factor];
    }
    return part;
  }

  friend auto operator<=>(const FactorSetting&, const FactorSetting&) = default;
};

}  // namespace warpcheck
