#pragma once

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

enum class HostSanitizer { address, undefined };

// Runs a kernel case's source on the CPU under the host compiler's sanitizer.
Trial try_host_sanitizer(HostSanitizer sanitizer, const Variant& lane, Laboratory& laboratory);

// Returns the first few errors in UBSan's log that are about the case's own source.
std::string undefined_behaviour_in(const std::string& log);
// Describes the bad access in AddressSanitizer's log, with its source line. Empty if the log has no report.
std::string bad_access_in(const std::string& log);

}  // namespace warpcheck
