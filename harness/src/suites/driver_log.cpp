#include "suites/driver_log.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "model/cuda_error.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/cuda_library.hpp"

namespace warpcheck {

std::string harmless_call_pattern() {
  return join(
      {// Work has not finished; a static destructor frees memory after the driver has shut down; a step is repeated.
       R"(\(CUDA_ERROR_(NOT_READY|DEINITIALIZED|PEER_ACCESS_ALREADY_ENABLED)\))",
       // Libraries ask these what the driver offers, and whether a pointer is the GPU's.
       R"( from cu(GetProcAddress|GetExportTable|PointerGetAttributes?)(_v[0-9]+)?\b)",
       // The watcher waits for the current context at exit, which may have been reset.
       R"(\(CUDA_ERROR_CONTEXT_IS_DESTROYED\) from cuCtxSynchronize\b)",
       // cudaGetDevice asks this on a thread that has no context yet, as PyTorch and CuPy do when they start.
       R"(\(CUDA_ERROR_INVALID_CONTEXT\) from cuCtxGetDevice(_v[0-9]+)?\b)"},
      "|");
}

void DriverLog::read_line(std::string_view line) {
  static const RE2 returning(R"(Returning (\d{1,9}) \((\w+)\)(?: from (\w+))?)", RE2::Latin1);
  static const RE2 explaining(R"(\[E\] *(.+))", RE2::Latin1);
  static const RE2 of_the_watcher(R"(\[warpcheck\]\[CUDA\]\[I\] (\w+) (.+))", RE2::Latin1);
  static const RE2 harmless(harmless_call_pattern(), RE2::Latin1);
  static const RE2 package(R"(([\w.-]{1,100}) ([\w.+!~-]{1,100}))", RE2::Latin1);
  FailedCall call;
  if (std::string fact, value; RE2::PartialMatch(line, of_the_watcher, &fact, &value)) {
    if (fact == "gpu") gpus.insert(value);
    if (fact == "probe") ++probes_;
    if (fact == "compiled") loaded.has_jit_code = true;
    if (fact == "refused") refusal = shorten(value, 500);
    if (fact == "driver") drivers.insert(value);
    if (fact == "library" && loaded.libraries.size() < Loaded::most && !cuda_library_name(value).empty())
      loaded.libraries.insert(value);
    if (std::string name, version;
        fact == "package" && loaded.packages.size() < Loaded::most && RE2::FullMatch(value, package, &name, &version))
      loaded.packages.emplace(name, version);
    const int error = fact == "error" ? std::atoi(value.c_str()) : 0;
    if (is_kernel_fault(error) && !has_kernel_fault())
      calls.push_back({error, cuda_error_name(error), "cuCtxSynchronize"});
  } else if (RE2::PartialMatch(line, harmless)) {
    reason_.clear();
  } else if (RE2::PartialMatch(line, returning, &call.error, &call.error_name, &call.function)) {
    call.reason = std::exchange(reason_, {});
    const auto same = std::ranges::find_if(
        calls, [&](const FailedCall& other) { return other.error == call.error && other.function == call.function; });
    if (same != calls.end()) {
      ++same->count;
    } else {
      calls.push_back(call);
    }
  } else if (RE2::PartialMatch(line, explaining, &reason_)) {
    // The last reason counts, since the driver also explains things that end in no error.
    reason_ = shorten(reason_.substr(0, reason_.find(", to get more information")), 500);
  }
}

void DriverLog::read_file(const std::filesystem::path& file, std::uint64_t& offset, std::uint64_t end) {
  if (offset >= end) return;
  std::ifstream lines(file);
  if (!lines.seekg(static_cast<std::streamoff>(offset))) throw_errno("cannot read the driver's log " + file.string());
  for (std::string line; offset < end && std::getline(lines, line); offset += line.size() + 1) read_line(line);
}

void DriverLog::read_file(const std::filesystem::path& file) {
  std::uint64_t offset = 0;
  read_file(file, offset);
}

std::vector<FailedCall> DriverLog::calls_without_probes() const {
  std::vector<FailedCall> others;
  std::size_t refusals = 0;
  for (const FailedCall& call : calls) {
    if (call.error == cuda_error::no_binary_for_gpu) refusals += call.count;
    if (call.error != cuda_error::no_binary_for_gpu) others.push_back(call);
  }
  return refusals > probes_ ? calls : others;
}

bool DriverLog::has_kernel_fault() const { return std::ranges::any_of(calls, is_kernel_fault, &FailedCall::error); }

}  // namespace warpcheck
