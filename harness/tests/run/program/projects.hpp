#pragma once

#include "run/program/stage.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {

// A sandbox that holds the CMake project of fixtures/programs/shapes.
class CmakeProjects : public ProgramTest {
 protected:
  CmakeProjects() {
    fs::copy(fixture("shapes"), path(), fs::copy_options::recursive);
    // The builds of one sandbox are of no use to another.
    use_empty_cache();
    // The fake GPU's files would count as edits.
    environment["FAKE_STATE"] = elsewhere_.path();
  }

  void edit(const fs::path& file, std::string_view from, std::string_view to) const {
    write(file, replace_all(read_file(path() / file), from, to));
  }

  // Writes a project that is quick to configure, and whose CUDA code is one object.
  void write_project(std::string_view lines, std::string_view keys = "") const {
    write("kernel.cu", "__global__ void kernel() {}\n");
    write("CMakeLists.txt", fmt::format(R"(cmake_minimum_required(VERSION 3.22)
project(quick NONE)
enable_testing()
add_custom_target(kernel ALL $ENV{{CUDACXX}} -arch=sm_90 -c ${{CMAKE_SOURCE_DIR}}/kernel.cu -o kernel.o)
{}
)",
                                        lines));
    add_case("ctest", fmt::format("program: {{cmake: {{source: .., {}}}}}", keys));
  }

  // Returns how many lines of a --verbose log hold these words.
  static std::size_t count_of(const Outcome& outcome, std::string_view words) {
    return std::ranges::count_if(split(outcome.errors, '\n'),
                                 [&](const std::string& line) { return contains(line, words); });
  }

  const TempFolder elsewhere_;
  Verdicts expected_{{"ctest::ns::square [2 by 2]", "pass"}, {"ctest::wrong", "fail/mismatch"},
                     {"ctest::must-fail", "pass"},           {"ctest::must-fail-but-passes", "fail/mismatch"},
                     {"ctest::reads-data", "pass"},          {"ctest::prints-nan", "fail/mismatch"},
                     {"ctest::crashes", "fail/crash"},       {"ctest::hangs", "fail/timeout"},
                     {"ctest::skips", "skip/requires"},      {"ctest::disabled", "skip/requires"},
                     {"ctest::uses-fixture", "pass"},        {"ctest::makes-fixture", "pass"},
                     {"ctest::unbuilt", "fail/build"}};
};

}  // namespace warpcheck::kit
