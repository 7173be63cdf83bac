#include "support/reaper.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <string>

#include "support/errors.hpp"

namespace warpcheck {
namespace {

// This is the reaper's main loop. It runs after a fork in a threaded process, so it must not allocate.
[[noreturn]] void reap(int socket, int last_descriptor) {
  setsid();
  dup2(socket, STDIN_FILENO);
  for (int descriptor = STDIN_FILENO + 1; descriptor <= last_descriptor; ++descriptor) close(descriptor);
  std::array<pid_t, 8192> groups{};
  for (pid_t message = 0; recv(STDIN_FILENO, &message, sizeof message, MSG_WAITALL) == sizeof message;) {
    const auto slot = std::ranges::find(groups, std::max(-message, 0));
    if (slot != groups.end()) *slot = std::max(message, 0);
  }
  for (const pid_t group : groups) {
    if (group != 0) kill(-group, SIGKILL);
  }
  _exit(0);
}

std::atomic<int> reaper_socket = -1;

void start_reaper() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot make a socket");
  // The margin covers descriptors that other threads open before the fork.
  int last_descriptor = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    last_descriptor = std::max(last_descriptor, std::stoi(entry.path().filename()) + 256);
  const pid_t child = fork();
  if (child < 0) throw_errno("cannot start a process");
  if (child == 0) reap(ends[1], last_descriptor);
  close(ends[1]);
  reaper_socket = ends[0];
}

void tell_reaper(pid_t message) { send(reaper_socket, &message, sizeof message, MSG_NOSIGNAL); }

}  // namespace

void reap_on_death(pid_t group) {
  [[maybe_unused]] static const bool started = (start_reaper(), true);
  tell_reaper(group);
}

void forget_group(pid_t group) { tell_reaper(-group); }

}  // namespace warpcheck
