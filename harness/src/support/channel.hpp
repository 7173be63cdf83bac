#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/patience.hpp"
#include "support/system.hpp"

namespace warpcheck {

// Carries whole messages over a stream socket. The two ends must take turns to send.
class Channel {
 public:
  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  // Ignores errors: if the other end has closed, the next receive() reports it.
  void send(std::string_view message);
  // Returns nullopt if the other end has closed or the patience has run out.
  std::optional<std::string> receive(Patience* patience = nullptr);

 private:
  FileDescriptor socket_;
};

}  // namespace warpcheck
