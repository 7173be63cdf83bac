#include "kit/sandbox.hpp"

#include <fmt/format.h>

#include <sstream>
#include <stdexcept>
#include <thread>

#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

constexpr Seconds time_limit{300};

// JSON is YAML, so this quotes any path.
std::string quoted_path(const fs::path& path) { return nlohmann::json(path.string()).dump(); }

}  // namespace

fs::path source_folder() { return environment_variable("WARPCHECK_SOURCE_DIR").value_or(WARPCHECK_SOURCE_DIR); }

fs::path build_folder() { return fs::canonical("/proc/self/exe").parent_path(); }

fs::path toolkit_folder() {
  return fs::canonical(find_program("nvcc").value_or("/usr/local/cuda/bin/nvcc")).parent_path().parent_path();
}

bool has_real_gpu() {
  return find_program("nvidia-smi") && contains(run_command({{"nvidia-smi", "-L"}}).output, "UUID: GPU-");
}

std::string fake_uuid(int index, int node) {
  return fmt::format("GPU-fa4e{:02x}{:02x}-0000-0000-0000-000000000000", node, index);
}

std::string verdict_of(const nlohmann::json& result) {
  const auto status = result.at("status").get<std::string>();
  return result.at("cause").is_null() ? status : status + "/" + result.at("cause").get<std::string>();
}

Rows parse_json_lines(std::string_view text) {
  Rows rows;
  for (const auto& line : split(trim(text), '\n')) rows.push_back(nlohmann::json::parse(line));
  return rows;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = deadline_after(Seconds(60));
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

nlohmann::json Outcome::result(std::string_view case_name) const {
  Rows found = rows();
  std::erase_if(found, [&](const nlohmann::json& row) { return row.value("case_name", "") != case_name; });
  if (found.size() == 1) return found[0];
  throw std::runtime_error(fmt::format("{} has {} results in:\n{}", case_name, found.size(), text()));
}

Verdicts Outcome::verdicts(const Words& fields) const {
  Verdicts found;
  for (const auto& row : rows()) {
    Words values;
    for (const auto& field : fields) values.push_back(row.at(field).is_null() ? "-" : row.at(field).get<std::string>());
    if (!found.emplace(join(values, " "), verdict_of(row)).second) {
      throw std::runtime_error(fmt::format("{} has several results in:\n{}", join(values, " "), text()));
    }
  }
  return found;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  // ctest takes a test that prints this mark for a skipped one, even if it has failed.
  return stream << "exit " << outcome.exit_code << "\n"
                << replace_all(shorten(outcome.output, 6000) + outcome.errors, "[  SKIPPED ]", "[ SKIPPED ]");
}

Sandbox::Sandbox()
    : environment{{"WARPCHECK_CACHE", (build_folder() / "test-cache").string()},
                  {"WARPCHECK_HOST", std::nullopt},
                  {"GITHUB_RUN_ID", std::nullopt},
                  {"CI_JOB_URL", std::nullopt},
                  {"BUILD_URL", std::nullopt},
                  {"CUDA_VISIBLE_DEVICES", std::nullopt}} {
  make_folders(folder_ / "cases");
  make_folders(folder_ / "gpus");
  environment["FAKE_STATE"] = (folder_ / "gpus").string();
  environment["WARPCHECK_DRIVERS"] = (folder_ / "drivers").string();
  use_no_driver();
  configure("");
}

void Sandbox::configure(std::string_view yaml) const {
  const auto toolkits =
      contains(yaml, "toolkits:") ? "" : fmt::format("toolkits: [{}]\n", quoted_path(toolkit_folder()));
  write("warpcheck.yaml", fmt::format("{}{}\n", toolkits, yaml));
}

void Sandbox::add_case(const std::string& name, std::string_view yaml) const { write("cases/" + name + ".yaml", yaml); }

void Sandbox::add_kit_case(const std::string& name, std::string_view yaml) const {
  add_case(name, fmt::format("files: [{}]\n{}\n", quoted_path(source_folder() / "harness/tests/kit/kernels.cu"), yaml));
}

void Sandbox::add_copy_case(const std::string& name, std::string_view kernel, std::string_view yaml) const {
  add_kit_case(name, fmt::format(R"(buffers:
  in: {{type: int, values: [1, 2, 3, 4, 5, 6, 7, 8]}}
  out: {{type: int, count: 8}}
launch: {{kernel: {}, block: 8, args: [out, in]}}
expect:
  out: {{values: [1, 2, 3, 4, 5, 6, 7, 8]}}
{})",
                                 kernel, yaml));
}

void Sandbox::use_fake_gpus(const std::string& gpus, const std::string& driver) {
  environment["LD_LIBRARY_PATH"] = (build_folder() / "fake_driver").string();
  environment["FAKE_GPUS"] = gpus;
  environment["FAKE_DRIVER"] = driver;
}

void Sandbox::use_no_driver() { environment["LD_LIBRARY_PATH"] = (build_folder() / "fake_driver/absent").string(); }

fs::path Sandbox::install_fake_driver(const std::string& release) const {
  fs::path folder = folder_ / "drivers" / release;
  write_file(folder / "libnvidia-ptxjitcompiler.so.1", "");
  fs::copy_file(build_folder() / "fake_driver/libcuda.so.1", folder / ("libcuda.so." + release));
  fs::create_symlink("libcuda.so." + release, folder / "libcuda.so.1");
  return folder;
}

void Sandbox::use_real_gpus() {
  environment.erase("LD_LIBRARY_PATH");
  environment.erase("CUDA_VISIBLE_DEVICES");
}

void Sandbox::use_empty_cache() { environment["WARPCHECK_CACHE"] = (folder_ / ("cache-" + random_hex(8))).string(); }

Command Sandbox::command(const Words& arguments) const {
  Words words{(build_folder() / "warpcheck").string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return {words, path(), environment};
}

Outcome Sandbox::warpcheck(const Words& arguments) const { return execute(command(arguments).words); }

Outcome Sandbox::run(Words arguments) const {
  arguments.insert(arguments.begin(), {"run", "--json"});
  return warpcheck(arguments);
}

Rows Sandbox::sql(const std::string& query) const {
  const Outcome outcome = warpcheck({"sql", "--json", query});
  if (outcome.exit_code != 0) throw std::runtime_error(outcome.text());
  return outcome.rows();
}

Outcome Sandbox::execute(const Words& words) const {
  const Finished finished =
      run_command({words, path(), environment}, {time_limit, Capture::Errors::separate, 1U << 28U});
  if (finished.timed_out) throw std::runtime_error(shell_command(words) + " did not end:\n" + finished.errors);
  return {finished.exit.signal != 0 ? 128 + finished.exit.signal : finished.exit.code, finished.output,
          finished.errors};
}

std::vector<Sandbox::Launch> Sandbox::launches(int gpu, int node) const {
  std::vector<Launch> found;
  std::istringstream log(try_read_file(folder_ / "gpus" / fake_uuid(gpu, node)).value_or(""));
  for (Launch launch; log >> launch.process >> launch.target >> launch.kernel;) found.push_back(launch);
  return found;
}

std::vector<int> Sandbox::processes() const {
  const std::string mark = "FAKE_STATE=" + (folder_ / "gpus").string();
  std::vector<int> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const std::string name = entry.path().filename().string();
    if (std::isdigit(name[0]) != 0 && contains(try_read_file(entry.path() / "environ").value_or(""), mark)) {
      found.push_back(std::stoi(name));
    }
  }
  return found;
}

}  // namespace warpcheck::kit
