#include "hunt/hunt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/printable.hpp"
#include "spec/fields.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string tally_of(const HuntOutcome& outcome, Clock::time_point start) {
  std::size_t failures = 0;
  for (const Bug& bug : outcome.bugs) failures += bug.failures;
  return fmt::format("{} in {:.0f} s, {}; {}, {} known", counted(outcome.kernels, "kernel"),
                     Seconds(Clock::now() - start).count(), counted(failures, "failure"),
                     counted(std::ranges::count_if(outcome.bugs, &Bug::is_new), "new bug"),
                     std::ranges::count_if(outcome.bugs, [](const Bug& bug) { return !bug.known_as.empty(); }));
}

void print_bug(const QueryPrinter& out, const Bug& bug, const std::vector<Bug>& all) {
  const std::string shape = join({bug.shape.begin(), bug.shape.end()}, "+");
  const std::string detail = !bug.finding ? "" : bug.finding->doubt.empty() ? bug.finding->detail : bug.finding->doubt;
  const std::string source = bug.finding ? source_of(bug.finding->kernel) : "";
  const char* kind = bug.is_new()              ? "new"
                     : !bug.variant_of.empty() ? "variant"
                     : bug.is_confirmed()      ? "known"
                                               : "unconfirmed";
  const std::string name = bug.file.empty() ? bug.known_as : shown_path(bug.file);
  if (out.wants_json()) {
    return out.print_row({{"kind", kind},
                          {"shape", shape},
                          {"case", text_or_null(name)},
                          {"variant_of", text_or_null(shown_path(bug.variant_of))},
                          {"evidence", bug.evidence},
                          {"failures", bug.failures},
                          {"statements", bug.finding ? JsonRow(bug.finding->kernel.statements) : JsonRow()},
                          {"source", text_or_null(source)},
                          {"detail", text_or_null(detail)}});
  }
  if (std::ranges::any_of(all, [&](const Bug& lead) { return lead.leads(bug); })) return;
  out.print(fmt::format("{:<12} {}  ({}{})\n", kind, printable_line(name.empty() ? shape : name),
                        counted(bug.failures, "failure"),
                        bug.variant_of.empty() ? "" : "; like " + printable_line(shown_path(bug.variant_of))));
  for (const Bug& variant : all) {
    if (!bug.leads(variant)) continue;
    out.print(fmt::format("  Also in {}  ({})\n", printable_line(shown_path(variant.file)),
                          counted(variant.failures, "failure")));
  }
  if (bug.finding && bug.variant_of.empty())
    out.print(indent(printable(source + detail + "\n" + text_of(bug.evidence)), "  ") + "\n\n");
}

ExitCode run_hunt(HuntRequest request, const CommonOptions& common) {
  if (!request.duration && !request.kernels) request.duration = std::chrono::minutes(10);
  catch_stop_signals();
  const QueryPrinter out = printer_for(common);
  const auto start = Clock::now();
  const auto started = [&](const std::vector<Result>& lanes) {
    for (const Result& lane : lanes) {
      const std::string gpu =
          lane.device.empty() ? "" : fmt::format(" on {} with driver {}", lane.device_name, lane.driver);
      fmt::print(stderr, "Hunting in toolkit {} for {}{}, with --seed {}\n", lane.toolkit, lane.arch, gpu,
                 request.seed);
    }
    if (lanes.front().device.empty())
      fmt::print(stderr, "There is no GPU, so this hunt can only find crashes and hangs of the compiler.\n");
  };
  const auto progressed = [&, next = start](const HuntOutcome& so_far) mutable {
    if (Clock::now() < next) return;
    next = deadline_after(Seconds(10));
    fmt::print(stderr, "{}\n", tally_of(so_far, start));
  };
  HuntOutcome outcome =
      hunt(request, common.config(),
           {started, progressed, [](const fs::path& file) { fmt::print(stderr, "Wrote {}\n", shown_path(file)); }});

  std::ranges::stable_sort(outcome.bugs, {}, [](const Bug& bug) {
    return std::tuple(bug.is_new(), bug.variant_of.empty() && bug.known_as.empty(), bug.variant_of);
  });
  for (const Bug& bug : outcome.bugs) print_bug(out, bug, outcome.bugs);
  out.remark(tally_of(outcome, start));
  if (outcome.unexamined > 0)
    fmt::print(stderr, "The hunt ended before it had examined {}.\n", counted(outcome.unexamined, "more failure"));
  if (!outcome.gaps.empty()) throw HostError(join(outcome.gaps, "\n"));
  if (std::ranges::any_of(outcome.bugs, &Bug::is_new)) return ExitCode::failed;
  return outcome.unexamined == 0 && std::ranges::all_of(outcome.bugs, &Bug::is_confirmed) ? ExitCode::ok
                                                                                          : ExitCode::incomplete;
}

}  // namespace

Action define_hunt(CLI::App& command) {
  const auto request = std::make_shared<HuntRequest>();
  request->seed = std::random_device()();
  command
      .add_option_function<double>(
          "--for", [request](double seconds) { request->duration = Seconds(seconds); },
          "How long to hunt, such as 90s, 10m or 8h (default: 10m, unless --kernels is given)")
      ->transform(
          CLI::AsNumberWithUnit(std::map<std::string, double>{{"s", 1}, {"m", 60}, {"h", 3600}}).description(""))
      ->check(CLI::Range(1.0, 1e7).description(""))
      ->type_name("TIME");
  command.add_option("--kernels", request->kernels, "Stop after this many kernels")
      ->type_name("N")
      ->check(CLI::Range(1.0, 1e15).description(""));
  command
      .add_option_function<std::string>(
          "--only",
          [request](const std::string& kind) {
            request->generators = kind == "scalar" ? Generators::scalar : Generators::tensor;
          },
          "Try only scalar kernels, or only those of tensor cores and asynchronous copies")
      ->check(CLI::IsMember({"scalar", "tensor"}).description(""))
      ->type_name("scalar|tensor");
  command.add_option("--seed", request->seed, "The same seed gives the same kernels (default: a new one)")
      ->type_name("N");
  command.add_option("-o,--output", request->folder, "Where new bugs are written as cases (default: found)")
      ->type_name("DIR");
  command.add_option("-j,--jobs", request->jobs, "Compilers at once (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096));
  add_lane_flags(command, request->selection);
  return [request](const CommonOptions& common) { return run_hunt(*request, common); };
}

}  // namespace warpcheck
