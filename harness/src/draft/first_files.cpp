#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "draft/draft.hpp"
#include "spec/cmake_presets.hpp"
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

# auto is every GPU, or the CPU on a machine with no driver. In CI write gpu, so that a missing GPU is an error.
devices: auto

# Where every result is kept.
database: warpcheck.db

# The file in which `warpcheck accept` notes what you have accepted. It belongs in git.
known: known.yaml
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

bool says(const fs::path& file, const char* pattern) {
  return RE2::PartialMatch(try_read_file(file).value_or(""), RE2(pattern, RE2::Latin1));
}

std::string preset_lines(const fs::path& source, const fs::path& part) {
  std::vector<std::string> names = preset_names(source);
  std::erase_if(names,
                [](const std::string& name) { return RE2::PartialMatch(name, R"((?i)\b(win|msvc|vs\d|xcode|mac))"); });
  if (names.empty()) return {};
  std::vector<std::string> likely(part.begin(), part.end());
  likely.insert(likely.end(), {"ci", "default", "release"});
  const auto found = std::ranges::find_first_of(likely, names);
  const std::string chosen = found != likely.end() ? *found : names[0];
  return fmt::format("    # `ctest --list-presets` shows the others. Take the one that your CI uses.\n    preset: {}\n",
                     yaml_scalar(chosen));
}

// NVIDIA's samples, and the projects that grow from them, have a code for a test that cannot run, and some make a
// kernel assert on purpose.
std::string sample_lines(const fs::path& source, const fs::path& project) {
  std::string code;
  std::set<std::string> asserting;
  for (const fs::path& file : fs::recursive_directory_iterator(source, fs::directory_options::skip_permission_denied)) {
    if (file.filename() == "helper_string.h")
      RE2::PartialMatch(read_file(file), RE2(R"(#define EXIT_WAIVED (\d+))", RE2::Latin1), &code);
    if ((file.extension() == ".cu" || file.extension() == ".cpp") && is_below(project, file) &&
        says(file, "== (cudaErrorAssert|CUDA_ERROR_ASSERT)"))
      asserting.insert(yaml_scalar(file.parent_path().filename()));
  }
  std::string lines = code.empty() ? "" : fmt::format("  skip_exit_code: {}\n", code);
  if (!asserting.empty())
    lines += fmt::format(
        "  # These seem to expect a kernel to assert.\n  allow_cuda_errors: [{{test: [{}], errors: "
        "[cudaErrorAssert]}}]\n",
        fmt::join(asserting, ", "));
  return lines;
}

std::string cmake_case(const fs::path& project, const fs::path& case_folder) {
  // A folder that cannot be configured by itself is a part of the project around it.
  fs::path source = fs::canonical(project);
  const bool is_a_part = !says(source / "CMakeLists.txt", "(?i)cmake_minimum_required");
  while (is_a_part && source.has_relative_path() && fs::exists(source.parent_path() / "CMakeLists.txt"))
    source = source.parent_path();
  const fs::path part = fs::relative(project, source);

  std::string keys = part == "." ? "" : fmt::format("    folder: {}\n", yaml_scalar(part));
  keys += preset_lines(source, part);
  if (!says(source / "CMakeLists.txt", "(?i)test") && !says(project / "CMakeLists.txt", "(?i)test"))
    keys +=
        "    # The project seems to have no CTest tests, so each of its programs is run as one.\n    executables: "
        "true\n" +
        sample_lines(source, project);
  return fmt::format(R"(description: The project's tests, built with each toolkit and run on each GPU.

# Further keys pass options or choose tests, such as `options: [-DWITH_TESTS=ON]` and `exclude_labels: slow`.
program:
  parallel: auto
  cmake:
    source: {}
{})",
                     yaml_scalar(fs::relative(source, case_folder)), keys);
}

constexpr std::string_view extension_case =
    R"(description: The PyTorch extension, built with each toolkit and tested on each GPU.

# The tests import the package from the build folder, so nothing is installed.
program:
  build: cd "$WARPCHECK_CASE_DIR"/{} && python3 setup.py build -b "$WARPCHECK_BUILD_DIR" --build-lib "$WARPCHECK_BUILD_DIR/lib"
  command: pytest --import-mode=append --junitxml "$WARPCHECK_REPORT"
  env: {{PYTHONPATH: $WARPCHECK_BUILD_DIR/lib}}
  reports: junit
  parallel: auto
)";

constexpr std::string_view pytest_case = R"(description: The tests that pytest finds, run on each GPU under each driver.

# The command runs in the folder of warpcheck.yaml.
program:
  command: pytest --junitxml "$WARPCHECK_REPORT"
  reports: junit
  parallel: auto
)";

std::string jit_lines(const fs::path& project) {
  std::error_code unreadable;
  for (fs::recursive_directory_iterator file(project, fs::directory_options::skip_permission_denied), end; file != end;
       file.increment(unreadable)) {
    if (any_glob_matches({".*", "site-packages"}, file->path().filename().native())) file.disable_recursion_pending();
    if (file->path().extension() == ".py" &&
        says(*file, R"((?m)^\s*(import|from) (triton|cupy|jax)\b|torch\.compile\b)"))
      return "  # The project compiles kernels as it runs. This key tests them with each toolkit's ptxas and NVRTC "
             "too.\n"
             "  # jit: true\n";
  }
  return {};
}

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
  if (fs::exists(project / "CMakeLists.txt")) cases["ctest.yaml"] = cmake_case(project, case_folder);
  if (uses_pytest(project))
    cases["pytest.yaml"] = (says(project / "setup.py", "CUDAExtension")
                                ? fmt::format(extension_case, shell_quote(fs::relative(project, case_folder).native()))
                                : std::string(pytest_case)) +
                           jit_lines(project);
  if (cases.empty()) cases["saxpy.yaml"] = kernel_case();
  return cases;
}

}  // namespace warpcheck
