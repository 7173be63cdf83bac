#pragma once

namespace warpcheck {

enum class ExitCode { ok = 0, failed = 1, bad_input = 2, incomplete = 3 };

}  // namespace warpcheck
