#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/system.hpp"

namespace warpcheck {

// Whole messages over a stream socket, with the two ends taking turns.
class Channel {
 public:
  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  // That the other end has gone shows at the next receive.
  void send(std::string_view message);
  // Nothing if the other end has gone or the deadline came first.
  std::optional<std::string> receive(std::optional<Clock::time_point> deadline = std::nullopt);

 private:
  FileDescriptor socket_;
};

}  // namespace warpcheck
