// history_benchmark WARPCHECK FOLDER [NIGHTS]: builds the history of a made-up farm in FOLDER through `import`, then
// times each query as a whole process. 125 nights of 80,000 results are 10 million, and need 2 GB of disk.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <random>

#include "history/record/record.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/timestamp.hpp"

namespace warpcheck {
namespace {

constexpr int cases = 1000;
constexpr int gpus = 8;
constexpr std::array toolkit_versions{"12.0.76", "12.1.105", "12.2.140", "12.4.131", "12.6.85",
                                      "12.8.93", "12.9.86",  "13.0.88",  "13.1.115", "13.2.51"};
constexpr int toolkits = toolkit_versions.size();
constexpr int results_a_night = cases * toolkits * gpus;

std::string night_name(int night) { return fmt::format("nightly-{:03}", night); }
std::string case_name(int index) { return fmt::format("topic-{}/case-{}", index / 50, index); }
std::string hash_of(std::uint64_t a, std::uint64_t b) { return Hasher().add(a).add(b).digest().short_hex(); }

// Every result is timed, with 3% of noise. Five cases break with a new driver and five on one card, twenty have a known
// toolkit bug, ten slow down, and a case is edited every night.
class MadeUpFarm {
 public:
  explicit MadeUpFarm(int nights) : last_night_(nights - 1) {}

  void write_night(int night, int descriptor) {
    Result result{.run = night_name(night),
                  .started = timestamp_text(*parse_timestamp("2026-01-01T02:00:00Z") + std::chrono::days(night)),
                  .label = "nightly",
                  .revision = digest_of(night_name(night)).hex(),
                  .arch = "sm_90",
                  .device_name = "NVIDIA H100 80GB HBM3",
                  .cc = "9.0",
                  .spill_bytes = 0};
    // A node's record at a time, as a farm's arrive.
    for (int gpu = 0; gpu < gpus; ++gpu) {
      result.host = fmt::format("node{}", gpu / 4);
      result.device = fmt::format("GPU-{}-1f2e-4d3c-8b7a-69584736251{}", hash_of(gpu, 0).substr(8), gpu);
      result.driver = gpu < 4 && night > last_night_ - 10 ? "580.178.04" : "570.124.06";
      std::string lines;
      for (int index = 0; index < cases; ++index) {
        for (int toolkit = 0; toolkit < toolkits; ++toolkit) {
          fill_in(result, night, gpu, index, toolkit);
          lines += record_line(result);
        }
      }
      write_all(descriptor, lines, "the record");
    }
  }

 private:
  void fill_in(Result& result, int night, int gpu, int index, int toolkit) {
    const int edition = index + (index % 8 == 7 && index / 8 < night ? cases : 0);
    result.case_name = case_name(index);
    result.case_hash = hash_of(edition, 100);
    result.toolkit_version = toolkit_versions.at(toolkit);
    result.toolkit = result.toolkit_version.substr(0, 4);
    result.code_hash = hash_of(edition, toolkit);
    result.output_hash = hash_of(edition, index % 50 == 4 && toolkit > 6 ? 201 : 200);
    result.registers = 16 + index % 64;
    const bool is_slow = index % 100 == 3 && night > last_night_ - 7;
    result.time_ms = (1 + index % 17) * noise_(random_) * (is_slow ? 1.6 : 1);

    const bool known = index % 50 == 2 && toolkit >= 4;
    const bool broken = (index % 200 == 0 && result.driver.starts_with("580")) ||
                        (index % 200 == 1 && gpu == 5 && night == last_night_);
    const bool flaky = index == 5 && random_() % 100 == 0;
    result.status = known ? Status::xfail : broken ? Status::fail : flaky ? Status::flaky : Status::pass;
    const bool wrong = result.status != Status::pass;
    result.cause = wrong ? Cause::mismatch : Cause::none;
    result.detail = wrong ? fmt::format("out: {} of 1,024 elements differ\nfirst [3]: got 1, expected 2", index) : "";
    result.attempts = wrong ? 2 : 1;
    result.max_ulp = wrong ? 8'388'608 : index % 3;
  }

  int last_night_;
  std::mt19937_64 random_{1};
  std::normal_distribution<double> noise_{1, 0.03};
};

struct Cost {
  double wall = 0;
  double cpu = 0;
};

rusage children_usage() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

double children_cpu_seconds() {
  const rusage usage = children_usage();
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

class HistoryBenchmark {
 public:
  HistoryBenchmark(const fs::path& program, const fs::path& folder, int nights)
      : program_(fs::absolute(program)), folder_(fs::absolute(folder)), nights_(nights) {}

  // The last fifth comes as one file, to show that memory does not grow with a file's size.
  void import_all() const {
    make_folders(folder_);
    MadeUpFarm farm(nights_);
    Cost total;
    for (int night = 0; night < nights_;) {
      const FileDescriptor record = open_file(folder_ / "record.jsonl", O_WRONLY | O_CREAT | O_TRUNC);
      do farm.write_night(night++, record.get());
      while (night > nights_ * 4 / 5 && night < nights_);
      const Cost cost = time_once({"import", "record.jsonl"});
      total = {total.wall + cost.wall, total.cpu + cost.cpu};
    }
    const auto largest = fs::file_size(folder_ / "record.jsonl");
    fs::remove(folder_ / "record.jsonl");
    const double results = static_cast<double>(nights_) * results_a_night;
    fmt::print(
        "import: {:.0f} results a second ({:.0f} a CPU second); {} MB of memory at most, for files up to {} MB\n",
        results / total.wall, results / total.cpu, children_usage().ru_maxrss / 1000, largest / 1'000'000);
  }

  void time_queries() const {
    const double results = static_cast<double>(nights_) * results_a_night;
    fmt::print("size: {:.1f} bytes a result, at {:.0f} results\n",
               static_cast<double>(fs::file_size(folder_ / "warpcheck.db")) / results, results);
    const Cost baseline = time_once({"sql",
                                     "SELECT case_name, toolkit, arch, device FROM results "
                                     "GROUP BY 1, 2, 3, 4 HAVING max(started || status) LIKE '%Zfail'"});
    fmt::print("{:<44}{:>10}{:>10}{:>12}\n", "", "wall ms", "CPU ms", "vs baseline");
    const auto print = [&](const std::string& what, const Cost& cost) {
      fmt::print("{:<44}{:>10.0f}{:>10.0f}{:>11.1f}x\n", what, 1000 * cost.wall, 1000 * cost.cpu,
                 baseline.wall / cost.wall);
    };
    print("baseline: the failing lanes, in plain SQL", baseline);
    for (const auto& words : std::vector<std::vector<std::string>>{{"history", case_name(0)},
                                                                   {"history", case_name(0), "--json"},
                                                                   {"blame", case_name(0)},
                                                                   {"blame", case_name(2)},
                                                                   {"blame"},
                                                                   {"regressions"},
                                                                   {"diff", night_name(0), "latest"},
                                                                   {"runs"},
                                                                   {"gate", "--fail-on", "new"}}) {
      std::array<Cost, 5> costs;
      for (Cost& cost : costs) cost = time_once(words);
      std::ranges::sort(costs, {}, &Cost::wall);
      print(join(words, " "), costs[costs.size() / 2]);
    }
    for (const char* words : {"gate --junit junit.xml", "drift", "flaky", "report -o report"}) {
      print(words, time_once(split(words, ' ')));
    }
  }

 private:
  Cost time_once(std::vector<std::string> words) const {
    const int failing_exit = words.front() == "gate" ? 1 : 0;
    words.insert(words.begin(), program_.string());
    const auto start = Clock::now();
    const double cpu_before = children_cpu_seconds();
    const Finished finished = run_command({words, folder_}, {.timeout = Seconds(3600), .limit = 4096});
    if (finished.timed_out || finished.exit.signal != 0 || finished.exit.code != failing_exit) {
      throw HostError(fmt::format("{} {}: {}", shell_command(words), finished.exit.text(), finished.output));
    }
    return {Seconds(Clock::now() - start).count(), children_cpu_seconds() - cpu_before};
  }

  fs::path program_;
  fs::path folder_;
  int nights_;
};

}  // namespace
}  // namespace warpcheck

int main(int argc, char** argv) {
  using namespace warpcheck;
  try {
    if (argc < 3 || argc > 4) throw InputError("usage: history_benchmark WARPCHECK FOLDER [NIGHTS]");
    const HistoryBenchmark benchmark(argv[1], argv[2], argc == 4 ? std::stoi(argv[3]) : 125);
    // A second call on the same folder only repeats the queries.
    if (!fs::exists(fs::path(argv[2]) / "warpcheck.db")) benchmark.import_all();
    benchmark.time_queries();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
