#include "worker/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <utility>

#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "worker/wire.hpp"

namespace warpcheck {
namespace {

// The time allowed for the driver to start or to compile PTX. The worker process enforces the case's own timeout.
constexpr Seconds driver_time_limit(180);

// Returns an in-memory file that cannot grow, so that a kernel that prints endlessly cannot fill the memory or the
// disk.
FileDescriptor bounded_output() {
  constexpr off_t bytes = 64 << 10;
  FileDescriptor file(memfd_create("worker-output", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), bytes) != 0) throw_errno("cannot make a file in memory");
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW);
  return file;
}

Seconds time_limit_for(const Execution& execution) {
  constexpr double slowest_bytes_a_second = 20e6;
  const auto bytes = static_cast<double>(total_bytes(execution.data));
  // An inquiry into a failure may take many more passes than the case asks for.
  const double passes = execution.repeat + 150.0 + 6.0 * static_cast<double>(execution.data.size());
  return driver_time_limit + Seconds(std::min(passes * (execution.timeout + bytes / slowest_bytes_a_second), 1e8));
}

}  // namespace

Environment cuda_environment(const DeviceInfo& gpu, const std::optional<std::string>& libraries) {
  static const TempFolder jit_cache;
  Environment environment{{"CUDA_CACHE_DISABLE", "0"},
                          {"CUDA_CACHE_PATH", jit_cache / digest_of(gpu.driver_folder).short_hex()},
                          {"CUDA_CACHE_MAXSIZE", "4294967296"}};
  // These variables are unset, because each would change which code runs or leave a faulting process waiting for a
  // debugger.
  for (const char* variable : {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT", "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT",
                               "CUDA_DEVICE_WAITS_ON_EXCEPTION"}) {
    environment[variable] = std::nullopt;
  }
  if (!gpu.id.empty()) environment["CUDA_VISIBLE_DEVICES"] = gpu.id;
  environment["LD_LIBRARY_PATH"] =
      gpu.driver_folder.empty() ? libraries : gpu.driver_folder + (libraries ? ":" + *libraries : "");
  return environment;
}

Worker::Worker(const DeviceInfo& device, const std::vector<std::string>& wrapper, const Environment& environment)
    : output_(bounded_output()) {
  SocketPair sockets = make_socket_pair();
  channel_.emplace(std::move(sockets.ours));

  Command command{wrapper, {}, environment};
  // A context with one connection starts 80 ms sooner. glibc poisons no block that it takes from a thread's cache.
  command.environment.merge(device.is_cpu() ? Environment{{"GLIBC_TUNABLES", "glibc.malloc.tcache_count=0"}}
                                            : Environment{{"CUDA_DEVICE_MAX_CONNECTIONS", "1"}});
  if (!device.is_cpu()) command.environment.merge(cuda_environment(device));
  command.words.insert(command.words.end(), {own_executable(), "worker", device.is_cpu() ? "cpu" : "gpu"});
  child_.emplace(command, std::map<int, int>{{STDOUT_FILENO, output_.get()},
                                             {STDERR_FILENO, output_.get()},
                                             {worker_socket, sockets.theirs.get()}});
}

const Inventory& Worker::await_inventory() {
  if (inventory_) return *inventory_;
  TimeLimit time_limit(driver_time_limit);
  auto message = channel_->receive(&time_limit);
  if (message) return inventory_.emplace(unarchived<Inventory>(std::move(*message)));
  return inventory_.emplace(
      Inventory{.fault = "the driver does not start: " + kill_and_explain(time_limit).detail + printed()});
}

Health Worker::open(const DeviceInfo& device) {
  const Inventory& inventory = await_inventory();
  if (!inventory.fault.empty()) return {.complaint = inventory.fault, .is_busy = inventory.is_busy};
  const auto found = std::ranges::find(inventory.devices, device.id, &DeviceInfo::id);
  if (found == inventory.devices.end()) return {"the driver no longer sees it"};
  if (found->driver != device.driver)
    return {fmt::format("its driver is now {}, not {}", found->driver, device.driver)};
  channel_->send(std::exchange(is_open_, true) ? "" : device.id);
  TimeLimit time_limit(driver_time_limit / 3);
  auto message = channel_->receive(&time_limit);
  if (!message) return {"a known-good kernel did not run: " + kill_and_explain(time_limit).detail};
  return unarchived<Health>(std::move(*message));
}

Attempt Worker::execute(const SharedModule& module, Execution execution) {
  TimeLimit time_limit(time_limit_for(execution));
  const double timeout = execution.timeout;
  Request request{{}, std::move(execution)};
  if (std::exchange(module_, module.id) != module.id) request.module = module;
  lseek(output_.get(), 0, SEEK_SET);
  channel_->send(archived(request));

  auto message = channel_->receive(&time_limit);
  Attempt attempt = message ? unarchived<Attempt>(std::move(*message))
                            : Attempt{.verdicts = {kill_and_explain(time_limit)}, .spoiled = true};
  if (!message && child_->kill_and_wait().signal == SIGALRM) {
    attempt.verdicts = {Verdict::failed(Cause::timeout, fmt::format("still running after {} s", timeout))};
  }
  if (!attempt.passed()) attempt.verdicts.at(0).detail += printed();
  return attempt;
}

Exit Worker::close(Seconds time_limit) {
  channel_.reset();
  for (const auto deadline = deadline_after(time_limit); !child_->has_exited() && Clock::now() < deadline;) {
    sleep_interruptibly(Seconds(0.002));
  }
  return child_->kill_and_wait();
}

Verdict Worker::kill_and_explain(TimeLimit& time_limit) {
  const bool late = time_limit.has_expired();
  const Exit exit = close(Seconds(late ? 0 : 10));
  if (late)
    return Verdict::failed(Cause::timeout,
                           fmt::format("the driver did not answer in {:.0f} s", time_limit.limit().count()));
  if (exit.signal == SIGALRM) return Verdict::failed(Cause::timeout, "it hung");
  if (exit.signal == SIGKILL) return Verdict::unknown(Cause::host, "the worker was killed, perhaps for want of memory");
  return Verdict::failed(Cause::crash, "the worker " + exit.text(), {.signal = exit.signal});
}

std::string Worker::printed() const {
  std::string text(std::max<off_t>(lseek(output_.get(), 0, SEEK_CUR), 0), '\0');
  read_at(output_.get(), 0, std::as_writable_bytes(std::span(text)), "the worker's output");
  // Each pass prints the same again.
  std::vector<std::string> lines = split(trim(text), '\n');
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
  return lines.empty() ? "" : "\n" + shorten(join(lines, "\n"), 1500);
}

}  // namespace warpcheck
