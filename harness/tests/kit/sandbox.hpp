#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

// What the tests of the real binary share.
namespace warpcheck::kit {

using Words = std::vector<std::string>;
using Rows = std::vector<nlohmann::json>;
using Verdicts = std::map<std::string, std::string>;

// Of the repository. $WARPCHECK_SOURCE_DIR overrides it, for tests that were copied to another machine.
fs::path source_folder();
// Holds the test programs and warpcheck itself.
fs::path build_folder();
// The folder of the one toolkit that tests use.
fs::path toolkit_folder();

bool has_real_gpu();
#define SKIP_WITHOUT_GPU() \
  if (!::warpcheck::kit::has_real_gpu()) GTEST_SKIP() << "there is no GPU"

// The UUID of a fake GPU.
std::string fake_uuid(int index, int node = 0);
// A result's "pass" or "fail/mismatch".
std::string verdict_of(const nlohmann::json& result);
Rows parse_json_lines(std::string_view text);
// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

// How a command ended. Stream it into a failed expectation to see all that it printed.
struct Outcome {
  int exit_code = 0;  // 128 + the signal, if one ended it
  std::string output;
  std::string errors;

  Rows rows() const { return parse_json_lines(output); }
  // The only result of that case. Throws if there are several or none.
  nlohmann::json result(std::string_view case_name) const;
  // Each result's verdict, under its values of these fields joined by spaces. Throws if two share a key.
  Verdicts verdicts(const Words& fields = {"case_name"}) const;
  // Both streams.
  std::string text() const { return output + errors; }
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// A temporary project with a warpcheck.yaml that names one toolkit. Its machine has no driver until it is given one.
// All sandboxes share one build cache.
class Sandbox {
 public:
  Sandbox();

  const fs::path& path() const { return folder_.path(); }
  fs::path operator/(const fs::path& name) const { return folder_ / name; }

  void write(const fs::path& name, std::string_view text) const { write_file(folder_ / name, text); }
  // Replaces the config with these keys, plus `toolkits` unless they have it.
  void configure(std::string_view yaml) const;
  void add_case(const std::string& name, std::string_view yaml) const;
  // A case of kit/kernels.cu, which one build serves however often it is used.
  void add_kit_case(const std::string& name, std::string_view yaml) const;
  // A kit case that expects `kernel(out, in)` to copy eight ints, with more keys in `yaml`.
  void add_copy_case(const std::string& name, std::string_view kernel = "copy", std::string_view yaml = "") const;

  // Such as "9.0 8.6:wrong 8.0:dies@20": see fake_driver/machine.hpp.
  void use_fake_gpus(const std::string& gpus, const std::string& driver = "999.0");
  // Hides any driver that the machine has.
  void use_no_driver();
  // Installs a copy of the fake driver as this release, and returns its folder.
  fs::path install_fake_driver(const std::string& release) const;
  void use_real_gpus();
  void use_empty_cache();

  Command command(const Words& arguments) const;
  Outcome warpcheck(const Words& arguments) const;
  // `warpcheck run --json`
  Outcome run(Words arguments = {}) const;
  // `warpcheck sql`. Throws if it fails.
  Rows sql(const std::string& query) const;
  // Any program, in this folder and environment.
  Outcome execute(const Words& words) const;

  // What a fake GPU ran, oldest first.
  struct Launch {
    int process = 0;
    std::string target;  // of the image that it chose
    std::string kernel;
  };
  std::vector<Launch> launches(int gpu = 0, int node = 0) const;

  // The living processes that commands in this sandbox started, directly or not.
  std::vector<int> processes() const;

  Environment environment;

 private:
  TempFolder folder_;
};

}  // namespace warpcheck::kit
