#pragma once

#include "run/program/projects.hpp"

namespace warpcheck::kit {

// A project whose tests are lines of shell. They note their starts, and can wait for each other, in a folder outside.
class CrowdTest : public CmakeProjects {
 protected:
  CrowdTest() {
    environment["NOTES"] = elsewhere_.path();
    make_folders(elsewhere_ / "memory");
    write("prelude.sh", R"(echo "$name $CUDA_VISIBLE_DEVICES" >> $NOTES/starts
# meet PLACE N waits until N tests have come there, now or in an earlier start.
meet() { echo >> $NOTES/$1; for n in $(seq 600); do [ $(wc -l < $NOTES/$1) -ge $2 ] && return; sleep 0.05; done; exit 9; }
# This fails if another test holds the same thing at the same time.
hold() { mkdir $NOTES/$1 && sleep 0.2 && rmdir $NOTES/$1 || exit 8; }
)");
  }

  // In `lines`, t(NAME SCRIPT [PROPERTY VALUE]...) adds a test.
  void write_tests(std::string_view lines, std::string_view keys = "", std::string_view yaml = "") const {
    write_project(fmt::format(R"(function(t name script)
  file(WRITE ${{CMAKE_BINARY_DIR}}/${{name}}.sh "name=${{name}}\n. ${{CMAKE_SOURCE_DIR}}/prelude.sh\n${{script}}\n")
  add_test(NAME ${{name}} COMMAND sh ${{CMAKE_BINARY_DIR}}/${{name}}.sh)
  if(ARGN)
    set_tests_properties(${{name}} PROPERTIES ${{ARGN}})
  endif()
endfunction()
{})",
                              lines));
    add_case("ctest", fmt::format("program: {{cmake: .., {}}}\n{}", keys, yaml));
  }

  void write_pytest(std::string_view tests, std::string_view keys = "") const {
    write("tests/test_m.py", fmt::format(R"(import os, time, pytest
from pathlib import Path
NOTES = Path(os.environ["NOTES"])
@pytest.fixture(autouse=True)
def note(request):
    with open(NOTES / "starts", "a") as starts:
        starts.write(f"{{request.node.name}} {{os.environ.get('PYTEST_XDIST_WORKER_COUNT', 0)}}\n")
{})",
                                         tests));
    add_case("py", fmt::format("program: {{command: 'pytest -p no:cacheprovider tests --junitxml $WARPCHECK_REPORT', "
                               "reports: junit, {}}}",
                               keys));
  }

  // Returns the starts since the last call, each as the test's name and its GPUs, or for pytest its number of workers.
  Words starts() const {
    const std::string text = try_read_file(elsewhere_ / "starts").value_or("");
    fs::remove(elsewhere_ / "starts");
    return text.empty() ? Words() : split(trim(text), '\n');
  }

  static std::size_t count_of_verdict(const Outcome& outcome, std::string_view verdict) {
    return std::ranges::count(outcome.rows(), verdict, verdict_of);
  }
};

}  // namespace warpcheck::kit
