#pragma once

#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {

// A sandbox with one fake GPU and the programs of fixtures/programs. They stand inline, so that one build of each
// serves every test.
class ProgramTest : public testing::Test, protected Sandbox {
 protected:
  ProgramTest() { use_fake_gpus("9.0"); }

  static fs::path fixture(const std::string& name) {
    return source_folder() / "harness/tests/fixtures/programs" / name;
  }

  void add_fixture(const std::string& name, const std::string& file, std::string_view yaml) const {
    add_case(name, fmt::format("source: {}\n{}\n", nlohmann::json(read_file(fixture(file))).dump(), yaml));
  }
  // `program` holds that key's entries.
  void add_actor(const std::string& name, std::string_view program, std::string_view yaml = "") const {
    add_fixture(name, "actor.cu", fmt::format("program: {{{}}}\n{}", program, yaml));
  }
  void add_tests(const std::string& name, std::string_view filter, std::string_view yaml = "") const {
    add_fixture(name, "tests.cpp",
                fmt::format("flags: [-x, c++, -lineinfo, -lgtest_main, -lgtest]\nprogram: {{reports: gtest, args: "
                            "['--gtest_filter={}']}}\n{}",
                            filter, yaml));
  }

  static std::string detail(const Outcome& outcome, std::string_view name) {
    const nlohmann::json text = outcome.result(name).at("detail");
    return text.is_null() ? "" : text.get<std::string>();
  }
};

// As driver 580 writes it.
inline std::string logged(int code, std::string_view name, std::string_view function = "cuLaunchKernel") {
  return fmt::format("log, '[12:00:00.000][1][CUDA][E] Returning {} (CUDA_ERROR_{}) from {}'", code, name, function);
}

}  // namespace warpcheck::kit
