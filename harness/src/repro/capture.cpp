#include "repro/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "spec/case_file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "triage/runtime_compilers.hpp"

namespace warpcheck {
namespace {

class KernelCapture {
 public:
  KernelCapture(const Suspect& test, Laboratory& laboratory) : test_(test), laboratory_(laboratory) {
    if (!test.result.test.empty()) lane_.tests = {test.result.test};
    lane_.instance.program->parallel = 1;
  }

  Suspect write(const fs::path& folder) {
    const TempFolder notes;
    const std::string kernel = capture_into(notes.path());
    if (!fs::exists(notes / "launches")) {
      const std::string obstacles =
          try_read_file(notes / "obstacles").value_or("the test does not launch it in a way that is known");
      refuse(fmt::format("the kernel {} cannot be captured, because {}", kernel, first_line(obstacles)));
    }
    std::vector<fs::path> launches{fs::directory_iterator(notes / "launches"), fs::directory_iterator()};
    std::ranges::sort(launches);
    for (const Toolkit* toolkit : toolkits_to_try()) {
      const fs::path launch = most_wrong_of(launches, kernel, *toolkit);
      if (launch.empty()) continue;
      copy_files(launch, folder, fs::copy_options::recursive);
      const Variant variant = variant_of(folder, kernel, *toolkit);
      return {variant, laboratory_.run(variant).at(0)};
    }
    refuse(fmt::format(
        "no launch of the kernel {} is wrong with one ptxas here and right with another, as when its PTX is "
        "wrong already, or when it reads memory that is none of its arguments",
        kernel));
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{} gets no reproducer: {}", test_.result.case_name, reason));
  }

  // The PTX is the bad compiler's, while the code that runs, and so each expected value, is the good one's.
  std::string capture_into(const fs::path& notes) {
    if (!lane_.device) refuse("only a GPU can run it, and this machine has none like the one that failed");
    const RuntimeFindings findings = try_runtime_compilers(
        lane_, test_.result, laboratory_, [](const Trial&, bool has_good) { return has_good; },
        [](const Trial& trial) { log_notice(fmt::format("{}: {}", trial.title, name_of(trial.answer))); });
    if (!findings.compiles)
      refuse("it runs no kernel of Triton or CuPy; put its kernel into a case with `warpcheck init FILE.cu`");
    if (!findings.good) refuse("no compiler here gets it right, so nothing gives the expected values");
    if (findings.kernels.size() != 1) refuse("no single kernel of Triton or CuPy makes it fail");
    Variant watched = lane_;
    watched.jit().kernels = {notes, findings.good->path()};
    watched.jit().captured = findings.kernels[0];
    const Result result = result_like(test_.result, laboratory_.run(watched));
    if (!is_right(result.status)) refuse("it does not pass while its launches are captured: " + result.detail);
    return findings.kernels[0];
  }

  // The lane's own toolkit comes first, and then the newest.
  std::vector<const Toolkit*> toolkits_to_try() {
    std::vector<const Toolkit*> toolkits;
    for (const Toolkit& toolkit : laboratory_.all_toolkits().toolkits) toolkits.insert(toolkits.begin(), &toolkit);
    std::ranges::stable_partition(
        toolkits, [&](const Toolkit* toolkit) { return toolkit->version == test_.result.toolkit_version; });
    return toolkits;
  }

  Variant variant_of(const fs::path& launch, const std::string& kernel, const Toolkit& toolkit) const {
    FileIndex index;
    // The project's defaults, such as a tolerance or flags, are meant for its own cases.
    const Case instance = read_case_file(Config(), {kernel, launch / "kernel.yaml"}, index).at(0);
    return {instance, &toolkit, instance.archs.at(0), lane_.device};
  }

  // A case that is wrong with every ptxas lacks something that the test had.
  bool can_be_right(const Variant& variant) {
    const auto passes = [&](const Variant& other) { return laboratory_.run(other).at(0).status == Status::pass; };
    return passes(variant.with_flags({"-Xptxas", "-O0"})) ||
           std::ranges::any_of(laboratory_.all_toolkits().toolkits,
                               [&](const Toolkit& other) { return passes(variant.with_toolkit(other)); });
  }

  // Two sound compilers may round differently, so the largest error is the likeliest to be the test's.
  fs::path most_wrong_of(const std::vector<fs::path>& launches, const std::string& kernel, const Toolkit& toolkit) {
    std::multimap<std::int64_t, fs::path, std::greater<>> wrong;
    for (const fs::path& launch : launches) {
      const Result result = laboratory_.run(variant_of(launch, kernel, toolkit)).at(0);
      if (result.status == Status::fail && !is_static(result.cause))
        wrong.emplace(result.max_ulp.value_or(std::numeric_limits<std::int64_t>::max()), launch);
    }
    for (const auto& [ulp, launch] : wrong) {
      if (can_be_right(variant_of(launch, kernel, toolkit))) return launch;
    }
    return {};
  }

  const Suspect& test_;
  Laboratory& laboratory_;
  Variant lane_ = test_.lane;
};

}  // namespace

Suspect capture_kernel(const Suspect& test, Laboratory& laboratory, const fs::path& folder) {
  return KernelCapture(test, laboratory).write(folder);
}

}  // namespace warpcheck
