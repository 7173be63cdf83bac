#include "triage/host_sanitizer.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "run/kernel_job.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::vector<std::string> host_sanitizer_flags(HostSanitizer sanitizer) {
  // Stack checks are off because a block's threads run as fibers, whose stacks AddressSanitizer cannot follow.
  if (sanitizer == HostSanitizer::address) return {"-O1", "-g1", "-fsanitize=address", "--param=asan-stack=0"};
  // Without -O0 and -ftrapv, GCC folds a + 1 > a to true before it adds its checks, hiding overflow that nvcc exploits.
  // shift-base is off because C++20 defines the left shift of a negative number, and nvcc always treats it as defined.
  return {"-O0", "-fno-wrapv", "-ftrapv", "-fsanitize=undefined", "-fno-sanitize=shift-base,vptr"};
}

Environment host_sanitizer_environment(HostSanitizer sanitizer, const fs::path& log, Compilers& compilers) {
  const std::string options = fmt::format("log_path=\"{}\"", log.string());
  if (sanitizer == HostSanitizer::undefined) return {{"UBSAN_OPTIONS", options}};
  const Finished runtime = run_command({{compilers.host().path, "-print-file-name=libasan.so"}, {}, {}});
  return {{"LD_PRELOAD", std::string(trim(runtime.output))}, {"ASAN_OPTIONS", options + ":detect_leaks=0"}};
}

bool is_in_stand_in_header(std::string_view place) {
  return contains(place, "runtime/cpu/") || contains(place, "runtime/small_float");
}

}  // namespace

std::string undefined_behaviour_in(const std::string& log) {
  constexpr std::size_t most_shown = 5;
  std::vector<std::string> lines = split(log, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return !contains(line, ": runtime error: ") || is_in_stand_in_header(line);
  });
  lines.resize(std::min(lines.size(), most_shown));
  return replace_all(join(lines, "\n"), ": runtime error: ", ": ");
}

std::string bad_access_in(const std::string& log) {
  static const RE2 report(R"(ERROR: AddressSanitizer: (SEGV|[a-z]+(?:-[a-z]+)+) )", RE2::Latin1);
  static const RE2 access(R"((READ|WRITE)( of size \d+)?)", RE2::Latin1);
  static const RE2 frame(R"(#\d+ 0x\w+ in .* (\S+:\d+)\n)", RE2::Latin1);
  std::string kind;
  if (!RE2::PartialMatch(log, report, &kind)) return {};
  std::string direction = "an access";
  std::string size;
  RE2::PartialMatch(log, access, &direction, &size);
  std::string place;
  for (re2::StringPiece rest(log); RE2::FindAndConsume(&rest, frame, &place) && is_in_stand_in_header(place);) continue;
  const std::string what = kind == "use-after-poison" ? "past the end of a buffer"
                           : kind == "SEGV"           ? "outside every buffer"
                                                      : "(" + kind + ")";
  return fmt::format("{}{}{} {}", place.empty() ? "" : fs::path(place).filename().string() + ": ", direction, size,
                     what);
}

Trial try_host_sanitizer(HostSanitizer sanitizer, const Variant& lane, Laboratory& laboratory) {
  const bool for_addresses = sanitizer == HostSanitizer::address;
  Trial trial{.experiment = Experiment::cpu_sanitizer, .setting = for_addresses ? "AddressSanitizer" : "UBSan"};
  trial.title = "on the CPU with " + trial.setting;
  Compilers& compilers = laboratory.workload().compilers;
  CompiledProducts products(compilers, host_sanitizer_flags(sanitizer));

  const auto execute = [&](const Job& job) {
    const TempFolder logs;
    Worker worker(*job.lane.device, {}, host_sanitizer_environment(sanitizer, logs / "log", compilers));
    trial.detail = worker.open(*job.lane.device).complaint;
    if (!trial.detail.empty()) return;
    Execution execution = execution_for(job);
    execution.mode = Execution::Mode::bare;
    execution.timeout *= Sanitizer::slowdown;
    const Verdict verdict = worker.execute(*job.module, std::move(execution)).verdict();
    std::string log;
    for (const auto& file : fs::directory_iterator(logs.path())) log += read_file(file.path());
    const std::string report = for_addresses ? bad_access_in(log) : undefined_behaviour_in(log);
    trial.answer = !report.empty() ? Answer::wrong : verdict.passed() ? Answer::right : Answer::unclear;
    trial.detail = report.empty() ? verdict.detail : report;
  };
  if (const auto obstacle = laboratory.with_job(lane.on_the_cpu(), execute, &products)) trial.detail = obstacle->detail;
  return trial;
}

}  // namespace warpcheck
