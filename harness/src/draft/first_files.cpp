#include <fmt/format.h>

#include "draft/draft.hpp"
#include "spec/yaml.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string_view first_config() {
  return R"(# warpcheck's settings. Paths are relative to this file, and flags on the command line override it.

# The folders that hold case files.
cases: [cases]

# auto is every CUDA toolkit that is installed. Or list versions and paths: [12.4, /opt/cuda-13.0]
toolkits: auto

# native is machine code for each GPU here. Or list targets: [sm_90, compute_80, sm_75+compute_80]
archs: [native]

# auto is every GPU, or the CPU where there is none. In CI write gpu, so that a missing GPU is an error.
devices: auto

# Where every result is kept.
database: warpcheck.db
)";
}

namespace {

std::string_view kernel_case() {
  return R"yaml(description: Each element of y becomes a * x + y, rounded once.

# The case runs once for each value, which $n stands for.
params:
  n: [1, 1000]

# Inline CUDA C++. To test a file of your own, write instead: files: [../src/kernels.cu]
source: |
  __global__ void saxpy(int n, float a, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaf(a, x[i], y[i]);
  }

# A buffer with no values is an output, and the kernel must write all of it.
buffers:
  x: {type: float, count: $n, random: [-1, 1]}
  y: {type: float, count: $n, random: [-1, 1]}

launch: {kernel: saxpy, threads: $n, block: 256, args: [$n, 2.5, x, y]}

# C++ for element i, computed on the CPU from the inputs. The comparison is exact unless ulp, abs or rel is given.
expect:
  y: {expr: "fmaf(2.5f, x[i], y[i])"}
)yaml";
}

constexpr std::string_view cmake_case =
    R"(description: The tests that CTest lists, built with each toolkit and run on each GPU.

# To pass options or to choose tests, write a map: {{source: {0}, options: [-DWITH_TESTS=ON], exclude_labels: slow}}
program:
  cmake: {0}
)";

constexpr std::string_view pytest_case = R"(description: The tests that pytest finds, run on each GPU under each driver.

# The command runs in the folder of warpcheck.yaml.
program:
  command: pytest --junitxml "$WARPCHECK_REPORT"
  reports: junit
)";

bool uses_pytest(const fs::path& project) {
  std::error_code absent;
  for (const char* folder : {".", "test", "tests"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(project / folder, absent)) {
      if (any_glob_matches({"pytest.ini", "conftest.py", "test_*.py", "*_test.py"}, entry.path().filename().native()))
        return true;
    }
  }
  return contains(try_read_file(project / "pyproject.toml").value_or(""), "[tool.pytest");
}

}  // namespace

std::map<std::string, std::string> first_cases(const fs::path& project, const fs::path& case_folder) {
  std::map<std::string, std::string> cases;
  if (fs::exists(project / "CMakeLists.txt"))
    cases["ctest.yaml"] = fmt::format(cmake_case, yaml_scalar(fs::relative(project, case_folder)));
  if (uses_pytest(project)) cases["pytest.yaml"] = pytest_case;
  if (cases.empty()) cases["saxpy.yaml"] = kernel_case();
  return cases;
}

}  // namespace warpcheck
