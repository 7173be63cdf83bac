#include "data/on_demand.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <mutex>

#include "runtime/reference_call.hpp"
#include "support/archive.hpp"
#include "support/channel.hpp"
#include "support/process.hpp"

namespace warpcheck {
namespace {

constexpr int server_socket = 3;
constexpr int server_window = 4;
constexpr std::size_t window_bytes = 1 << 20;

struct ValuesRequest {
  fs::path library;
  std::string function;
  int cuda_arch = 0;
  long long first = 0;
  long long last = 0;
};
WARPCHECK_ARCHIVED(ValuesRequest, library, function, cuda_arch, first, last)

// A process serves one formula, so that no state passes from one case's code to another's.
class ValueServer {
 public:
  explicit ValueServer(const ValueSource& source) : source_(source), window_(memfd_create("values", MFD_CLOEXEC)) {
    if (!window_ || ftruncate(window_.get(), window_bytes) != 0) throw_errno("cannot make a file in memory");
    SocketPair sockets = make_socket_pair();
    channel_.emplace(std::move(sockets.ours));
    const FileDescriptor nowhere = open_file("/dev/null", O_WRONLY);
    child_.emplace(Command{{own_executable(), "values"}}, std::map<int, int>{{STDOUT_FILENO, nowhere.get()},
                                                                             {STDERR_FILENO, nowhere.get()},
                                                                             {server_socket, sockets.theirs.get()},
                                                                             {server_window, window_.get()}});
  }

  bool serves(const ValueSource& source) const {
    return source.on_demand.identity == source_.on_demand.identity && source.file == source_.file;
  }

  void compute(std::uint64_t first, std::uint64_t count, std::span<std::byte> into) {
    const OnDemand& formula = source_.on_demand;
    const auto start = static_cast<long long>(first);
    channel_->send(archived(ValuesRequest{source_.file, formula.function, formula.cuda_arch, start,
                                          start + static_cast<long long>(count)}));
    TimeLimit time_limit{Seconds(formula.timeout)};
    const std::optional<std::string> complaint = channel_->receive(&time_limit);
    if (complaint == "") return read_at(window_.get(), 0, into, "computed values");
    if (complaint) throw InputError(source_.code.at, fmt::format("{} {}", formula.label, *complaint));
    if (time_limit.has_expired())
      throw InputError(source_.code.at, fmt::format("{} did not finish in {} s", formula.label, formula.timeout));
    const Exit exit = child_->kill_and_wait();
    if (exit.signal == SIGKILL) throw HostError(formula.label + " was killed, perhaps for want of memory");
    throw InputError(source_.code.at, fmt::format("{} {}", formula.label, exit.text()));
  }

 private:
  ValueSource source_;
  FileDescriptor window_;
  std::optional<Channel> channel_;
  std::optional<Child> child_;
};

}  // namespace

void compute_on_demand(const ValueSource& source, ElementType type, std::uint64_t first, std::span<std::byte> into) {
  static std::mutex mutex;
  static std::list<ValueServer> idle;
  std::list<ValueServer> own;
  {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find_if(idle, [&](const ValueServer& server) { return server.serves(source); });
    if (!idle.empty()) own.splice(own.end(), idle, found == idle.end() ? idle.begin() : found);
  }
  if (!own.empty() && !own.front().serves(source)) own.clear();
  if (own.empty()) own.emplace_back(source);
  const std::size_t size = size_of(type);
  for (std::size_t done = 0; done < into.size(); done += window_bytes) {
    const std::span<std::byte> part = into.subspan(done, std::min(window_bytes, into.size() - done));
    own.front().compute(first + done / size, part.size() / size, part);
  }
  const std::lock_guard lock(mutex);
  idle.splice(idle.end(), own);
}

void serve_values() {
  forbid_core_dumps();
  Channel channel{FileDescriptor(server_socket)};
  void* window = mmap(nullptr, window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, server_window, 0);
  if (window == MAP_FAILED) throw_errno("cannot map a file in memory");
  ReferenceFunction function = nullptr;
  while (auto message = channel.receive()) {
    const auto request = unarchived<ValuesRequest>(std::move(*message));
    if (void* library = function == nullptr ? dlopen(request.library.c_str(), RTLD_NOW) : nullptr)
      function = reinterpret_cast<ReferenceFunction>(dlsym(library, request.function.c_str()));
    if (function == nullptr) return channel.send(fmt::format("cannot be loaded: {}", dlerror()));
    const ReferenceCall call{
        .out = window, .first = request.first, .last = request.last, .cuda_arch = request.cuda_arch};
    try {
      function(&call);
      channel.send("");
    } catch (const std::exception& error) {
      channel.send(fmt::format("threw: {}", error.what()));
    }
  }
}

}  // namespace warpcheck
