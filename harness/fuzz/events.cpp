#include "fuzz/fuzz.hpp"
#include "suites/progress.hpp"

namespace warpcheck {
namespace {

// The first byte chooses the framework, and the second the size of the pieces in which the rest arrives.
void fuzz_events(std::string_view input) {
  if (input.size() < 2) return;
  static const Case instance{.program = Program{.command = WrittenCommand{"true"}}};
  static const DeviceInfo gpu;
  static const Product product;
  static const std::vector<Arch> archs;
  static const std::optional<ExternalBuild> build;
  const ProgramLane lane{instance, gpu, nullptr, product, archs, build, "", [](bool) { return false; }};
  Session session(lane, {});
  const LaunchOrders orders{.folder = session.stage / "tmp"};
  write_file(orders.driver_log("a"), "");
  const std::array readers{ctest_progress(session, orders, {{"a"}}), pytest_progress(session), gtest_progress(session),
                           benchmark_progress(session), catch2_progress(session)};
  Progress& progress = *readers.at(static_cast<unsigned char>(input[0]) % readers.size());
  const std::size_t piece = static_cast<unsigned char>(input[1]) + 1;
  for (std::size_t at = 2; at < input.size(); at += piece) progress.read(input.substr(at, piece));
  session.conclude();
  for (const auto& [test, outcome] : session.tests) require(!test.empty() && !outcome.attempt.verdicts.empty());
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_events, HostError)
