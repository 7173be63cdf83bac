// Holds the table of supported functions in docs/checks.md to the stand-in headers and to the shipped cases.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cpu/execution/cpu_device.hpp"
#include "cpu/translation/cpu_declarations.hpp"
#include "cpu/translation/cpu_library.hpp"
#include "data/generate.hpp"
#include "device/device.hpp"
#include "spec/project.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

const fs::path cpu_runtime_folder = WARPCHECK_SOURCE_DIR "/harness/runtime/cpu";
const fs::path intrinsic_cases = WARPCHECK_SOURCE_DIR "/cases/cpu-run/intrinsics";

void expand_braces(const std::string& pattern, std::set<std::string>& names) {
  const std::size_t open = pattern.find('{');
  const std::size_t close = pattern.find('}');
  if (open == std::string::npos) {
    names.insert(pattern);
    return;
  }
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
    expand_braces(pattern.substr(0, open) + choice + pattern.substr(close + 1), names);
  }
}

std::set<std::string> documented_functions() {
  const std::string page = read_file(WARPCHECK_SOURCE_DIR "/docs/checks.md");
  const std::size_t start = page.find("| Group | Functions |");
  const std::string rows = page.substr(start, page.find("\n\n", start) - start);
  re2::StringPiece table(rows);
  std::set<std::string> names;
  for (std::string pattern; RE2::FindAndConsume(&table, "`([^`]+)`", &pattern);) expand_braces(pattern, names);
  return names;
}

std::vector<std::string> difference_of(const std::set<std::string>& names, const std::set<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(names, others, std::back_inserter(rest));
  return rest;
}

TEST(CpuSubset, TheManualListsWhatTheHeadersDefineAndTheCasesCall) {
  std::set<std::string> defined;
  std::set<std::string> called;
  for (const auto& file : fs::directory_iterator(intrinsic_cases)) {
    if (file.path().extension() != ".cu") continue;
    const Finished preprocessed = run_command({{"g++", "-E", "-I", cpu_runtime_folder / "include", "-include",
                                                cpu_runtime_folder / "prelude.hpp", "-x", "c++", file.path()}},
                                              {.limit = 64 << 20});
    ASSERT_TRUE(preprocessed.success()) << file;
    const SourceTokens tokens(preprocessed.output, cpu_runtime_folder.native());
    for (const Declaration& declaration : read_declarations(tokens, {0, tokens.size()})) {
      if (!tokens[declaration.range.begin].is_runtime) {
        for (std::size_t at = declaration.range.begin; at < declaration.range.end; ++at)
          called.emplace(tokens[at].text);
      } else if (declaration.has_parameters && declaration.scope != "warpcheck::") {
        for (const std::size_t at : declaration.names) defined.emplace(tokens[at].text);
      }
    }
  }
  const std::set<std::string> documented = documented_functions();
  EXPECT_GT(defined.size(), 700);
  // A trap gives no value to compare.
  EXPECT_THAT(difference_of(defined, documented), testing::ElementsAre("__trap"));
  EXPECT_THAT(difference_of(documented, called), testing::IsEmpty());
}

// Each case of the folder has one launch, whose arguments are its buffers in order, with the output last.
std::string output_on_cpu(const Case& instance, Device& device) {
  std::vector<std::string> buffers;
  std::vector<std::string> arguments;
  for (const Datum& datum : instance.data) {
    std::string& bytes = buffers.emplace_back(datum.bytes(), '\0');
    if (!datum.is_output()) generate(datum.initial, datum.type, 0, std::as_writable_bytes(std::span(bytes)));
    const char* address = bytes.data();
    arguments.emplace_back(reinterpret_cast<const char*>(&address), sizeof address);
  }
  const Launch& launch = instance.launches.at(0);
  const auto size = [&](int axis) { return static_cast<std::uint32_t>(std::stoul(launch.grid.at(axis))); };
  device.launch(device.kernel(launch.kernel), {{size(0), size(1), size(2)}, launch.block}, arguments);
  return buffers.back();
}

// The digests are of outputs that matched an H200's bit for bit. To change one, run its case on a GPU first.
TEST(CpuSubset, EachFunctionBuildsAndTheExactOnesGiveTheBitsThatAGpuGave) {
  const std::map<std::string, std::string> expected{
      {"atomics", "9b640f2e80233877"},     {"atomics-narrow", "67ecb2ea0184bbb5"},
      {"dpx", "d8a44cfb720f96ec"},         {"fp8", "41e2caf36f79ac1a"},
      {"groups", "f14c4d1f347d2fb6"},      {"integer", "3d4706c2a00e24bc"},
      {"math-exact", "43ee8466fa302398"},  {"math-exact-single", "93ea67a103848cc9"},
      {"narrow", "2368f20aa3a68af5"},      {"narrow-from", "8ac8303f3ff6da48"},
      {"narrow-made", "4194c8f98a7d25fa"}, {"narrow-to", "8d974c28dac6a432"},
      {"packed", "f8cc859a7c8aa589"},      {"rounding", "8080b93e6b860920"},
      {"warp", "1c96bb817bfb2431"},
  };

  const TempFolder folder;
  const Cache cache(folder.path());
  Compilers compilers(cache, Seconds(300));
  const auto device = open_cpu_device();
  std::map<std::string, Hasher> outputs;
  Digest loaded;
  for (const Case& instance : load_cases({}, {intrinsic_cases})) {
    const Product product = build_cpu_library(instance, compilers, {"-O0"});
    ASSERT_TRUE(product.built()) << instance.name << ": " << product.log;
    if (std::exchange(loaded, product.identity) != product.identity) {
      device->load({{read_blob(product.files.at(std::string(cpu_library_file)))}});
    }
    if (instance.data.back().expect.tolerance.is_exact()) {
      outputs[instance.file.stem()].add(digest_of(output_on_cpu(instance, *device)));
    } else {
      EXPECT_NO_THROW(device->kernel(instance.launches.at(0).kernel)) << instance.name;
    }
  }
  std::map<std::string, std::string> digests;
  for (const auto& [name, hasher] : outputs) digests[name] = hasher.digest().short_hex();
  EXPECT_EQ(digests, expected);
}

}  // namespace
}  // namespace warpcheck
