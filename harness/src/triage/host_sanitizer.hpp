#pragma once

#include "triage/laboratory.hpp"
#include "triage/trial.hpp"

namespace warpcheck {

enum class HostSanitizer { address, undefined };

// Runs a kernel case's source on the CPU under the host compiler's sanitizer.
Trial try_host_sanitizer(HostSanitizer sanitizer, const Variant& lane, Laboratory& laboratory);

// The lines of UBSan's log that are about the case's own source, each once.
std::string undefined_behaviour_in(const std::string& log);
// What AddressSanitizer's log says was accessed, and where. Empty if it has no report.
std::string bad_access_in(const std::string& log);

}  // namespace warpcheck
