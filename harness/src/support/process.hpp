#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/system.hpp"

namespace warpcheck {

// The changes that a child gets to this process's environment. A value of nullopt unsets the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

// A program and its arguments. No shell is involved, so the words need no quoting.
struct Command {
  std::vector<std::string> words;
  fs::path folder;  // empty: the working folder
  Environment environment;
};

struct Exit {
  int code = 0;
  int signal = 0;

  bool success() const { return code == 0 && signal == 0; }
  // "exited with 1", "died of SIGSEGV"
  std::string text() const;
};

// A child process in its own process group. The destructor kills the whole group, as does the death of warpcheck.
class Child {
 public:
  // `descriptors` maps the child's descriptor numbers to this process's. The child's standard input is /dev/null.
  Child(const Command& command, const std::map<int, int>& descriptors);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  bool has_exited() const;
  // Kills any process that remains in the group, and returns how the child itself ended.
  Exit kill_and_wait();
  // Kills the group without waiting for it.
  void kill_group();

 private:
  pid_t pid_ = 0;
  std::optional<Exit> exit_;
};

// Follows a command while it runs, through a named pipe that the command's processes write to.
struct Follower {
  fs::path pipe;
  bool takes_output = false;  // the captured output goes into the pipe too, so that the two stay in order
  // Gets what has come through the pipe, in which a write of up to 4 KiB is never cut, and the output so far.
  std::function<void(std::string_view news, std::string_view output)> read;
  std::function<bool()> is_overdue;  // replaces the timeout
};

struct Capture {
  enum class Errors { merged, separate };

  Seconds timeout{600};
  Errors errors = Errors::merged;
  std::size_t limit = 1 << 20;  // bytes kept of each stream: its start and its end
  const Follower* follower = nullptr;
};

struct Finished {
  Exit exit;
  bool timed_out = false;
  bool truncated = false;  // a stream lacks its middle
  std::string output;
  std::string errors;

  bool success() const { return !timed_out && exit.success(); }
};

// Throws a HostError if the command cannot start, and Interrupted if the run is told to stop.
Finished run_command(const Command& command, const Capture& capture = {});

// Returns the path of the running warpcheck binary, which is used to start its hidden commands.
fs::path own_executable();

}  // namespace warpcheck
