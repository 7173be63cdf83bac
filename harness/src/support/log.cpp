#include "support/log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>

#include "support/system.hpp"

namespace warpcheck {
namespace {

std::atomic<Clock::time_point> log_start;

}  // namespace

void start_verbose_log() { log_start = Clock::now(); }

bool is_verbose() { return log_start.load() != Clock::time_point(); }

void log_verbose(std::string_view topic, std::string_view text) {
  if (!is_verbose()) return;
  std::fputs(fmt::format("[{:7.3f}] {}: {}\n", Seconds(Clock::now() - log_start.load()).count(), topic, text).c_str(),
             stderr);
}

void log_notice(std::string_view text) {
  // A terminal may show a line of progress, which is drawn again later.
  std::fputs(fmt::format("{}{}\n", isatty(STDERR_FILENO) != 0 ? "\r\33[K" : "", text).c_str(), stderr);
}

void log_notice_once(const std::string& text) {
  static std::mutex mutex;
  static std::set<std::string> told;
  const std::lock_guard lock(mutex);
  if (told.insert(text).second) log_notice(text);
}

}  // namespace warpcheck
