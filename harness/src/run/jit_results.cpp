#include "run/jit_results.hpp"

#include <fmt/format.h>

#include <utility>

namespace warpcheck {

void JitResults::add(Result result) {
  if (unused_ == nullptr || !is_right(result.status)) return report_(std::move(result));
  if (!result.is_provisional) held_.push_back(std::move(result));
}

void JitResults::note_code_of_toolkit() {
  unused_ = nullptr;
  for (Result& result : std::exchange(held_, {})) report_(std::move(result));
}

void JitResults::finish() {
  for (Result& result : std::exchange(held_, {})) {
    result.status = Status::skip;
    result.cause = Cause::requirement;
    result.detail = fmt::format("nothing was compiled with toolkit {}", unused_->version);
    report_(std::move(result));
  }
}

}  // namespace warpcheck
