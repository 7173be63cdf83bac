#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/interrupt.hpp"
#include "support/log.hpp"
#include "support/reaper.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "support/time_limit.hpp"

namespace warpcheck {
namespace {

std::vector<std::string> changed_environment(const Environment& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

// Does the work of posix_spawn, which cannot change the folder in the glibc of RHEL 8. Sets errno and returns -1 if the
// program cannot be started.
pid_t spawn(const char* program, char* const* words, char* const* environment, const fs::path& folder,
            const std::map<int, int>& descriptors) {
  const auto paused = pause_copying();
  sigset_t every_signal;
  sigset_t blocked;
  sigfillset(&every_signal);
  pthread_sigmask(SIG_SETMASK, &every_signal, &blocked);
  // The child shares this memory until it calls execve, so it can report an error here, but must not allocate.
  volatile int error = 0;
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  const pid_t child = vfork();
  if (child == 0) {
    for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    const auto hand_over = [](int ours, int theirs) {
      return dup2(ours, theirs) >= 0 && fcntl(theirs, F_SETFD, 0) == 0;
    };
    bool is_ready = setpgid(0, 0) == 0 && hand_over(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (const auto& [theirs, ours] : descriptors) is_ready = is_ready && hand_over(ours, theirs);
    if (is_ready && (folder.empty() || chdir(folder.c_str()) == 0)) execve(program, words, environment);
    error = errno;
    _exit(127);
  }
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  if (child < 0) error = errno;
  if (child > 0 && error != 0) waitpid(child, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  errno = error;
  return error == 0 ? child : -1;
}

// Returns the command as text that can be pasted into a shell.
std::string command_text(const Command& command) {
  std::vector<std::string> words;
  for (const auto& [name, value] : command.environment) {
    if (value) words.push_back(name + "=" + *value);
  }
  if (!words.empty()) words.insert(words.begin(), "env");
  words.insert(words.end(), command.words.begin(), command.words.end());
  return (command.folder.empty() ? "" : "cd " + shell_quote(command.folder.native()) + " && ") + shell_command(words);
}

// Captures a child's output through a pipe. Of output that exceeds the limit, only the start and the end are kept.
struct CapturedStream {
  static constexpr int block_bytes = 65536;

  explicit CapturedStream(std::size_t limit) : half(limit / 2) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
    ours = FileDescriptor(ends[0]);
    theirs = FileDescriptor(ends[1]);
  }

  void use_named_pipe(const fs::path& name) {
    if (mkfifo(name.c_str(), 0600) != 0) throw_errno("cannot make " + name.native());
    ours = open_file(name, O_RDONLY | O_NONBLOCK);
    theirs = open_file(name, O_WRONLY);
    // One read then empties the pipe, and so ends where a write ended.
    fcntl(ours.get(), F_SETPIPE_SZ, block_bytes);
  }

  void read_some() {
    std::array<char, block_bytes> block;
    const ssize_t count = read(ours.get(), block.data(), block.size());
    if (count <= 0) {
      ours = {};
      return;
    }
    text.append(block.data(), count);
    if (text.size() > 3 * half) cut();
  }

  void cut() {
    if (text.size() <= 2 * half) return;
    text.replace(half, text.size() - 2 * half, "\n[...]\n");
    truncated = true;
  }

  std::size_t half;
  FileDescriptor ours;
  FileDescriptor theirs;
  std::string text;
  bool truncated = false;
};

}  // namespace

std::string Exit::text() const {
  if (signal == 0) return fmt::format("exited with {}", code);
  static const std::vector<std::string> names = split(
      "0 HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU "
      "URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS",
      ' ');
  return signal < std::ssize(names) ? "died of SIG" + names[signal] : fmt::format("died of signal {}", signal);
}

Child::Child(const Command& command, const std::map<int, int>& descriptors) {
  const std::string& name = command.words.at(0);
  const fs::path program = contains(name, "/") ? fs::path(name) : find_program(name).value_or("");
  const std::vector<std::string> environment = changed_environment(command.environment);
  pid_ = spawn(program.c_str(), c_strings(command.words).data(), c_strings(environment).data(), command.folder,
               descriptors);
  if (pid_ < 0) throw_errno("cannot start " + name);
  reap_on_death(pid_);
  if (is_verbose()) log_verbose(fmt::format("process {}", pid_), command_text(command));
}

Child::~Child() { kill_and_wait(); }

bool Child::has_exited() const {
  // WNOWAIT leaves the child a zombie, so that its id cannot be reused before kill_and_wait() kills its group.
  siginfo_t info{};
  return exit_ || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Exit Child::kill_and_wait() {
  if (exit_) return *exit_;
  kill_group();
  // The wait is bounded, since a process that is stuck in a faulty driver can survive SIGKILL.
  const auto deadline = deadline_after(Seconds(30));
  for (useconds_t pause = 50; Clock::now() < deadline; pause = std::min(2 * pause, 2000U)) {
    int status = 0;
    const pid_t ended = waitpid(pid_, &status, WNOHANG);
    if (ended > 0) exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.code = WEXITSTATUS(status)};
    if (ended != 0) break;
    usleep(pause);
  }
  return *exit_;
}

void Child::kill_group() {
  if (exit_) return;
  kill(-pid_, SIGKILL);
  forget_group(pid_);
  exit_ = Exit{.signal = SIGKILL};
}

Finished run_command(const Command& command, const Capture& capture) {
  if (stop_requested()) throw Interrupted();
  const Follower* follower = capture.follower;
  std::array streams{CapturedStream(capture.limit), CapturedStream(capture.limit), CapturedStream(capture.limit)};
  CapturedStream& output = streams[0];
  CapturedStream& errors = streams[1];
  CapturedStream& news = streams[2];
  if (follower != nullptr) news.use_named_pipe(follower->pipe);
  const CapturedStream& sink = follower != nullptr && follower->takes_output ? news : output;
  const CapturedStream& error_sink = capture.errors == Capture::Errors::merged ? sink : errors;
  Child child(command, {{STDOUT_FILENO, sink.theirs.get()}, {STDERR_FILENO, error_sink.theirs.get()}});
  // The named pipe stays open, since its writers come and go.
  output.theirs = {};
  errors.theirs = {};

  const auto read_for = [&](Seconds wait) {
    std::array<pollfd, streams.size()> waiting{};
    for (std::size_t n = 0; n < streams.size(); ++n) waiting[n] = {streams[n].ours.get(), POLLIN, 0};
    const bool ready = wait_until_ready(waiting, deadline_after(wait));
    for (std::size_t n = 0; n < streams.size(); ++n) {
      if (waiting[n].revents != 0) streams[n].read_some();
    }
    if (follower != nullptr && !news.text.empty()) follower->read(std::exchange(news.text, {}), output.text);
    return ready;
  };

  // The loop watches the process, not the pipes: the child may close them early, or a grandchild may keep them open.
  Finished finished;
  TimeLimit time_limit(capture.timeout);
  for (Seconds pause(50e-6); !child.has_exited() && !finished.timed_out;) {
    const bool open = output.ours || errors.ours;
    if (!open) pause = std::min(2 * pause, Seconds(0.002));
    read_for(open ? TimeLimit::interval : pause);
    finished.timed_out =
        (follower != nullptr ? follower->is_overdue() : time_limit.has_expired()) && !child.has_exited();
  }
  finished.exit = child.kill_and_wait();
  log_verbose(fmt::format("process {}", child.pid()), finished.timed_out ? "timed out" : finished.exit.text());
  for (const auto end = deadline_after(Seconds(1)); read_for(Seconds(0)) && Clock::now() < end;) continue;

  for (CapturedStream& stream : streams) stream.cut();
  finished.truncated = output.truncated || errors.truncated;
  finished.output = std::move(output.text);
  finished.errors = std::move(errors.text);
  return finished;
}

fs::path own_executable() {
  // After an upgrade the path leads to another version, while the link in /proc still opens this one.
  const fs::path link = fmt::format("/proc/{}/exe", getpid());
  std::error_code replaced;
  const fs::path path = fs::read_symlink(link);
  return fs::equivalent(path, link, replaced) ? path : link;
}

}  // namespace warpcheck
