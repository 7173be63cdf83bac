#include "lifecycle/artifacts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "bundle/bundle_writer.hpp"
#include "data/generate.hpp"
#include "history/record/result_fields.hpp"
#include "model/lane_key.hpp"
#include "support/text.hpp"
#include "toolchain/kernel_build.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t npy_header_bytes = 128;

// Returns a readable name that is safe in a shell and as a CI artifact. If the text had to be changed, a hash is
// appended to keep different texts apart.
std::string folder_name_for(const std::string& text) {
  std::string name = text.substr(0, 100);
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return std::isalnum(c) == 0 && !contains("-_.+", std::string(1, static_cast<char>(c))); },
      '_');
  return name == text && !name.starts_with('.') ? name : name + "-" + digest_of(text).hex().substr(0, 6);
}

fs::path lane_folder(const Result& result) {
  return fs::path(folder_name_for(result.case_name)) / folder_name_for(join(Slot::of(result).words(), "_"));
}

bool is_compared(const Datum& datum) { return datum.expect.kind != Expectation::Kind::ignored; }

}  // namespace

// Writes one failure's folder, the most useful files first.
class Artifacts::Keeper {
 public:
  Keeper(const Workload& workload, const Job& job, const Result& result, fs::path folder, std::uint64_t room)
      : workload_(workload), job_(job), result_(result), folder_(std::move(folder)), room_(room) {}

  // Replaces the folder's contents. Returns false if a file was left out for lack of room.
  bool keep() {
    fs::remove_all(folder_);
    make_folders(folder_);
    if (!result_.output.empty()) keep_output(result_.output);
    if (!job_.instance->is_external()) {
      keep_product();
      keep_bundle();
    } else if (const std::string& log = job_.built->product.log;
               !log.empty() && make_room("compiler.log", log.size())) {
      write_file(folder_ / "compiler.log", log);
    }
    if (job_.ready != nullptr && job_.ready->data.verdict.passed()) keep_values(job_.ready->data.data);
    write_file(folder_ / "README.txt", readme());
    return left_out_.empty();
  }

 private:
  bool make_room(const std::string& name, std::uint64_t bytes) {
    if (bytes > room_) {
      left_out_.push_back(fmt::format("{}: {} is beyond --artifacts-size", name, counted(bytes, "byte")));
      return false;
    }
    room_ -= bytes;
    return true;
  }

  // An output that does not fit loses its middle, and leaves half of the room to the other files.
  void keep_output(const std::string& output) {
    const bool fits = make_room("the whole of output.log", output.size());
    const std::string kept = fits ? output : shorten(output, room_ / 2);
    if (fits || make_room("output.log", kept.size())) write_file(folder_ / "output.log", kept);
  }

  void keep_product() {
    if (job_.toolkit == nullptr) return;
    const Product& product = job_.built->product;
    if (make_room("compiler.log", product.log.size())) write_file(folder_ / "compiler.log", product.log);
    for (const auto& [name, blob] : product.files) {
      if (contains(name, "/") || name == device_runtime_file || !make_room(name, fs::file_size(blob.path))) continue;
      const bool is_cubin = makes_a_cubin(job_.built->archs);
      copy_files(blob.path, folder_ / (name != image_file ? name : is_cubin ? "image.cubin" : "image.fatbin"));
    }
  }

  void keep_bundle() {
    std::uint64_t bytes = 0;
    for (const fs::path& file : job_.instance->own_files) bytes += fs::file_size(file);
    for (const auto& [name, blob] : job_.built->product.files) bytes += fs::file_size(blob.path);
    // A bundle compresses to about a quarter of these bytes, so skip writing it if even an eighth would not fit.
    if (bytes / 8 > room_ && !make_room("bundle", bytes)) return;

    Case instance = *job_.instance;
    const bool on_cpu = job_.toolkit == nullptr;
    const Target target = parse_target(on_cpu ? "default" : result_.arch);
    std::ranges::replace(instance.archs, Target{Target::Kind::native, {}}, target);
    const Workload lane(workload_, std::move(instance),
                        {on_cpu ? std::vector<Toolkit>() : std::vector{*job_.toolkit}, {target}, {}});
    BundleWriter(folder_ / "bundle", lane)
        .finish(1, on_cpu ? BundleWriter::CpuLibraries::for_every_case : BundleWriter::CpuLibraries::for_references);
    if (!make_room("bundle", bytes_below(folder_ / "bundle"))) fs::remove_all(folder_ / "bundle");
  }

  void keep_array(const Datum& datum, std::string_view role, const ValueSource& source) {
    const std::string name = fmt::format("{}.{}.npy", datum.name, role);
    try {
      if (make_room(name, npy_header_bytes + datum.bytes())) save_npy(folder_ / name, datum, source);
    } catch (const InputError& error) {
      // A formula on demand may never have run before.
      fs::remove(folder_ / name);
      left_out_.push_back(fmt::format("{}: {}", name, error.what()));
    }
  }

  void keep_values(const std::vector<Datum>& data) {
    for (const bool outputs : {true, false}) {
      for (std::size_t n = 0; n < data.size(); ++n) {
        const Datum& datum = data[n];
        if (outputs && datum.expect.kind == Expectation::Kind::values)
          keep_array(datum, "expected", datum.expect.values);
        if (outputs && is_compared(datum)) keep_actual(datum, dumped_file(job_.failure_dump, n));
        if (!outputs && datum.has_own_values()) keep_array(datum, "input", datum.initial);
        if (!outputs && datum.expect.where)
          keep_array({.name = datum.name, .type = ElementType::boolean, .shape = datum.shape, .count = datum.count},
                     "where", datum.expect.mask);
      }
    }
  }

  // Saves a buffer's contents after the launch. A kernel that faults or hangs leaves no dump, and an input is saved
  // only if the kernel changed it.
  void keep_actual(const Datum& datum, const fs::path& dump) {
    const bool is_input = datum.expect.kind == Expectation::Kind::unchanged;
    if (is_input && std::ranges::count(result_.symptoms.changed_inputs, datum.name) == 0) return;
    if (fs::exists(dump) || datum.bytes() > room_)
      keep_array(datum, "actual", {.kind = ValueSource::Kind::stored, .file = dump});
  }

  std::string replay_flags() const {
    if (result_.device == cpu_device) return " --device cpu";
    std::string lane = " " + shell_command({"--toolkit", result_.toolkit, "--arch", result_.arch});
    if (!result_.driver_name.empty()) lane += " --driver " + shell_quote(result_.driver_name);
    return result_.cause == Cause::sanitizer ? lane + " --sanitize " + result_.symptoms.sanitizer_tool : lane;
  }

  std::string readme() const {
    std::string text;
    for (const ResultField& field : result_columns) {
      const std::string value = field_text(result_, field);
      if (!value.empty() && field.name != "detail") text += fmt::format("{:16} {}\n", field.name, value);
    }
    text += fmt::format("\n{}\n", result_.detail);
    if (fs::exists(folder_ / "bundle")) {
      text +=
          fmt::format("\nTo replay it with no toolkit or sources, in this folder:\n  warpcheck run --bundle bundle{}\n",
                      replay_flags());
    }
    return left_out_.empty() ? text : fmt::format("{}\nLeft out:\n{}\n", text, indent(join(left_out_, "\n"), "  "));
  }

  const Workload& workload_;
  const Job& job_;
  const Result& result_;
  fs::path folder_;
  std::uint64_t room_;
  std::vector<std::string> left_out_;
};

Artifacts::Artifacts(ArtifactOptions options, const Workload& workload)
    : folder_(std::move(options.folder)), limit_(options.megabytes << 20), workload_(workload) {
  std::error_code refusal;
  fs::create_directories(folder_, refusal);
  if (refusal) throw InputError(fmt::format("cannot keep artifacts in {}: {}", folder_.string(), refusal.message()));
}

void Artifacts::before_execution(Job& job) {
  job.failure_dump = dumps_ / std::to_string(watched_++);
  job.failure_dump_bytes = share();
}

void Artifacts::after_result(const Job& job, const Result& result) {
  if (is_unexpected_failure(result.status)) {
    const std::lock_guard lock(mutex_);
    const fs::path folder = folder_ / lane_folder(result);
    try {
      const std::uint64_t room = std::min(share(), limit_ - std::min(used_, limit_));
      if (!Keeper(workload_, job, result, folder, room).keep()) ++cut_short_;
      used_ += bytes_below(folder);
      ++kept_;
    } catch (const std::exception& error) {
      fault_ = error.what();
    }
  }
  std::error_code absent;
  if (result.status != Status::pass && !job.failure_dump.empty()) fs::remove_all(job.failure_dump, absent);
}

Artifacts::~Artifacts() {
  if (kept_ > 0) {
    std::fprintf(stderr, "Artifacts are in %s: %zu kept whole, %zu cut short by --artifacts-size.\n", folder_.c_str(),
                 kept_ - cut_short_, cut_short_);
  }
  if (!fault_.empty()) std::fprintf(stderr, "Some artifacts could not be kept: %s\n", fault_.c_str());
}

}  // namespace warpcheck
