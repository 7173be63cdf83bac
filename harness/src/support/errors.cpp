#include "support/errors.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace warpcheck {

std::string Position::text() const { return fmt::format("{}:{}:{}", file, line, column); }

InputError::InputError(const Position& at, std::string_view what)
    : std::runtime_error(fmt::format("{}: {}", at.text(), what)) {}

void throw_errno(std::string_view what) {
  const std::string reason = std::generic_category().message(errno);
  throw HostError(fmt::format("{}: {}", what, reason));
}

}  // namespace warpcheck
