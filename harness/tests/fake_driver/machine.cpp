#include "machine.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <sstream>

namespace warpcheck::fake {
namespace {

// Lines of one width let the log's size count the launches.
constexpr std::size_t log_line_bytes = 128;

std::string setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

Gpu parse_gpu(const std::string& word, std::size_t index) {
  static const std::map<std::string, Fault> faults = {
      {"wrong", Fault::wrong}, {"sick", Fault::sick}, {"hangs", Fault::hangs}, {"dies", Fault::dies},
      {"ecc", Fault::ecc},     {"full", Fault::full}, {"busy", Fault::busy},   {"jams", Fault::jams}};
  const auto colon = word.find(':');
  const auto at = word.find('@');
  Gpu gpu;
  gpu.cc = std::stoi(word) * 10 + std::stoi(word.substr(word.find('.') + 1));
  gpu.uuid = {0xfa, 0x4e, static_cast<unsigned char>(std::stoi(setting("FAKE_NODE", "0"))),
              static_cast<unsigned char>(index)};
  if (colon != std::string::npos) gpu.planted = faults.at(word.substr(colon + 1, at - colon - 1));
  if (setting("FAKE_BAD_FROM", "~") <= driver_release()) gpu.planted = Fault::wrong;
  if (at != std::string::npos) gpu.good_launches = std::stoul(word.substr(at + 1));
  return gpu;
}

}  // namespace

std::filesystem::path state_file(std::string_view name) {
  return std::filesystem::path(setting("FAKE_STATE", "/nonexistent")) / name;
}

std::string Gpu::name() const { return "Fake GPU " + std::to_string(cc); }

std::string Gpu::uuid_text() const {
  std::ostringstream text;
  text << "GPU" << std::hex << std::setfill('0');
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text << '-';
    text << std::setw(2) << int{uuid.at(i)};
  }
  return text.str();
}

Fault Gpu::fault() const { return good_launches == 0 || launch_count() > good_launches ? planted : Fault::none; }

std::uintmax_t Gpu::launch_count() const {
  std::error_code no_log;
  const auto bytes = std::filesystem::file_size(state_file(uuid_text()), no_log);
  return no_log ? 0 : bytes / log_line_bytes;
}

void Gpu::log_launch(std::string_view kernel, std::string_view image) const {
  std::string line = std::to_string(getpid()).append(" ").append(image).append(" ").append(kernel);
  line.resize(log_line_bytes - 1, ' ');
  std::ofstream(state_file(uuid_text()), std::ios::app) << line << '\n';
}

const std::vector<Gpu>& installed_gpus() {
  static const std::vector<Gpu> gpus = [] {
    std::vector<Gpu> parsed;
    std::istringstream words(setting("FAKE_GPUS", ""));
    for (std::string word; words >> word;) parsed.push_back(parse_gpu(word, parsed.size()));
    return parsed;
  }();
  return gpus;
}

std::vector<const Gpu*> visible_gpus() {
  std::vector<const Gpu*> present;
  for (const Gpu& gpu : installed_gpus()) {
    if (gpu.fault() != Fault::dies) present.push_back(&gpu);
  }
  const char* selection = std::getenv("CUDA_VISIBLE_DEVICES");
  if (selection == nullptr) return present;

  std::vector<const Gpu*> visible;
  std::istringstream entries(selection);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const bool is_instance = entry.starts_with("MIG-");
    if (is_instance) entry.erase(0, 4);
    const auto chosen = std::ranges::find_if(present, [&](const Gpu* gpu) {
      return entry.starts_with("GPU-") ? gpu->uuid_text().starts_with(entry)
                                       : entry == std::to_string(gpu - installed_gpus().data());
    });
    if (chosen == present.end()) break;  // An invalid entry hides all that follow.
    visible.push_back(*chosen);
    if (is_instance) break;  // As before driver 570.
  }
  return visible;
}

std::string module_release() { return setting("FAKE_DRIVER", "580.178.04"); }

std::string driver_release() {
  Dl_info self{};
  dladdr(&log_line_bytes, &self);
  const std::string own =
      std::filesystem::canonical(self.dli_fname).filename().string().substr(std::strlen("libcuda.so."));
  return own == "1" ? module_release() : own;
}

DriverLimits driver_limits() {
  static const std::map<int, DriverLimits> by_branch = {{0, {11080, 78}},   {525, {12000, 80}}, {535, {12020, 82}},
                                                        {550, {12040, 84}}, {560, {12060, 85}}, {570, {12080, 87}},
                                                        {575, {12090, 88}}, {580, {13000, 90}}, {590, {13010, 91}},
                                                        {595, {13020, 92}}, {610, {13030, 93}}, {999, {99000, 999}}};
  int branch = 0;
  std::istringstream(driver_release()) >> branch;
  return std::prev(by_branch.upper_bound(branch))->second;
}

bool first_time(std::string_view event) {
  const int marker = open(state_file(event).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  return marker >= 0 && close(marker) == 0;
}

}  // namespace warpcheck::fake
