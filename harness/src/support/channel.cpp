#include "support/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/errors.hpp"
#include "support/interrupt.hpp"

namespace warpcheck {

SocketPair make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot make a socket");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

void Channel::send(std::string_view message) {
  const std::uint64_t size = message.size();
  const std::string framed = std::string(text_of(std::as_bytes(std::span(&size, 1)))).append(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

std::optional<std::string> Channel::receive(TimeLimit* time_limit) {
  std::string framed;
  std::uint64_t size = 0;
  while (framed.size() < sizeof size || framed.size() - sizeof size < size) {
    std::array<pollfd, 1> waiting{{{socket_.get(), POLLIN, 0}}};
    while (time_limit != nullptr && !wait_until_ready(waiting, deadline_after(TimeLimit::interval))) {
      if (time_limit->has_expired()) return std::nullopt;
    }
    std::array<char, 65536> block;
    const ssize_t count = recv(socket_.get(), block.data(), block.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    framed.append(block.data(), count);
    if (framed.size() >= sizeof size) std::memcpy(&size, framed.data(), sizeof size);
  }
  return framed.substr(sizeof size);
}

}  // namespace warpcheck
