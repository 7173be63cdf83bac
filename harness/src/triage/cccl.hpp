#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/case.hpp"
#include "model/toolkit.hpp"

// CCCL is the toolkit's libraries of headers: libcu++, CUB and Thrust. Their bugs are compiled into a case's own code.
namespace warpcheck {

// Returns the headers of CCCL that the case's sources include, such as "<cuda/atomic>".
std::vector<std::string> cccl_headers_of(const Case& instance);

// Links the toolkit's CCCL into `folder`, apart from the runtime's headers, among which older toolkits keep it. Returns
// false if the toolkit has none.
bool link_cccl(const Toolkit& toolkit, const std::filesystem::path& folder);

// Returns whether a compiler's error or a sanitizer's finding lies inside CCCL.
bool points_into_cccl(std::string_view report);

}  // namespace warpcheck
