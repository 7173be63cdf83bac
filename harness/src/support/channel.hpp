#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/system.hpp"
#include "support/time_limit.hpp"

namespace warpcheck {

struct SocketPair {
  FileDescriptor ours;
  FileDescriptor theirs;
};

SocketPair make_socket_pair();

// Carries whole messages over a stream socket. The two ends must take turns to send.
class Channel {
 public:
  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  // Ignores errors: if the other end has closed, the next receive() reports it.
  void send(std::string_view message);
  // Returns nullopt if the other end has closed or the time limit has expired.
  std::optional<std::string> receive(TimeLimit* time_limit = nullptr);

 private:
  FileDescriptor socket_;
};

}  // namespace warpcheck
