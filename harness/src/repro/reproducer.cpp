#include "repro/reproducer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "data/poison.hpp"
#include "model/compatibility.hpp"
#include "model/flag.hpp"
#include "repro/capture.hpp"
#include "repro/host_code.hpp"
#include "repro/instructions.hpp"
#include "repro/source_tree.hpp"
#include "support/enum_names.hpp"
#include "support/text.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

constexpr const char* repro_file = "repro.cu";

// The number of SMs to assume when the expected values depend on it and there is no GPU to ask.
constexpr int assumed_sm_count = 132;

// Whether a kernel case's device code is compiled into the program, or into a module that the program loads.
enum class ReproForm { one_program, module };

class ReproWriter {
 public:
  ReproWriter(const Suspect& suspect, Laboratory& laboratory, fs::path folder, ReproForm form)
      : suspect_(suspect),
        lane_(suspect.lane),
        case_(lane_.instance),
        workload_(laboratory.workload()),
        folder_(std::move(folder)),
        tree_(case_),
        form_(form) {}

  ReproSteps write() {
    if (case_.program) {
      write_program();
    } else {
      const auto built = load_built_code(workload_.products->code(lane_.build()), lane_.build());
      const bool is_about_the_build = !built->product.built() || suspect_.result.cause == Cause::build;
      is_about_the_build || case_.is_build_only() ? write_compilation() : write_kernel_case(*built);
    }
    write_file(folder_ / "run.sh",
               repro_script(steps_, lane_.device ? lane_.device->driver_folder : "", workload_.compilers.timeout));
    fs::permissions(folder_ / "run.sh", fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
    tree_.copy_files(folder_);
    return steps_;
  }

 private:
  // Returns nvcc's arguments. `first` (the sources) precedes the case's flags, since a library must follow its users.
  std::vector<std::string> nvcc_arguments(std::vector<std::string> first, const std::vector<std::string>& last) const {
    const std::vector<std::string> flags = tree_.flags();
    first.insert(first.end(), flags.begin(), flags.end());
    if (suspect_.result.cause == Cause::resources) first.insert(first.end(), {"-Xptxas", "-v"});
    first.insert(first.end(), last.begin(), last.end());
    std::vector<std::string> words = nvcc_command(*lane_.toolkit, lane_.target, first);
    std::erase(words, "-Wno-deprecated-gpu-targets");
    words.erase(words.begin());
    return words;
  }

  // Returns the source arguments for a kernel or build-only case. Each unit is compiled as CUDA whatever its extension,
  // and several units need -rdc.
  std::vector<std::string> device_units(const std::string& pasted_into) const {
    std::vector<std::string> words = tree_.other_units();
    if (!tree_.text().empty()) words.insert(words.begin(), pasted_into);
    if (words.size() > 1 && !asks_for_separate_compilation(tree_.flags())) words.emplace_back("-rdc=true");
    if (std::ranges::any_of(words, [](const std::string& word) { return word.ends_with(".cpp"); }))
      words.insert(words.begin(), {"-x", "cu"});
    return words;
  }

  std::vector<std::string> image_arguments(const std::string& pasted_into, const std::string& image) const {
    std::vector<std::string> last{"-fatbin", "-o", image};
    const std::vector<std::string> units = device_units(pasted_into);
    if (asks_for_separate_compilation(nvcc_arguments(units, {}))) last.emplace(last.begin(), "-dlink");
    return nvcc_arguments(units, last);
  }

  std::string source_with_instances(const std::vector<std::string>& kernels) const {
    std::string text = tree_.text() + '\n';
    for (const std::string& kernel : kernels)
      text += fmt::format("void* keep{} = (void*)&{};\n", &kernel - kernels.data(), kernel);
    return text;
  }

  void write_main_file(const std::string& text) const {
    write_file(folder_ / repro_file, fmt::format("// README.md says what this shows.\n{}\n{}\n",
                                                 indent(trim(repro_commands(steps_)), "//   ") + '\n', trim(text)));
  }

  void write_compilation() {
    steps_.builds = {image_arguments(repro_file, "repro.fatbin")};
    if (!tree_.text().empty()) write_main_file(source_with_instances(*case_.instantiations));
  }

  void write_program() {
    std::vector<std::string> units = tree_.other_units();
    if (!tree_.text().empty()) units.insert(units.begin(), repro_file);
    const bool has_ptx = std::ranges::any_of(units, [](const std::string& unit) { return unit.ends_with(".ptx"); });
    if (has_ptx && !asks_for_separate_compilation(tree_.flags())) units.emplace_back("-rdc=true");
    steps_.builds = {nvcc_arguments(units, {"-o", "repro"})};
    if (suspect_.result.cause != Cause::build) {
      std::vector<std::string> words;
      for (const auto& [name, value] : case_.program->env) words.push_back(name + "=" + value);
      if (!words.empty()) words.insert(words.begin(), "env");
      words.emplace_back("./repro");
      for (const auto& more : {case_.program->args, suspect_.test_arguments()})
        words.insert(words.end(), more.begin(), more.end());
      steps_.command = shell_command(words);
      steps_.judging = program_judging(case_, suspect_.result.test, steps_.command);
    }
    if (!tree_.text().empty()) write_main_file(tree_.text());
  }

  void write_kernel_case(const BuiltCode& built) {
    const DeviceInfo gpu = lane_.device.value_or(DeviceInfo{.sm_count = assumed_sm_count});
    const int cc = lane_.device ? gpu.cc : cc_from_text(suspect_.result.cc);
    const Arch arch = arch_to_load(built.archs, cc).value_or(built.archs.back());
    const StaticCheck compiled = check_statically(case_, *std::ranges::find(built.code, arch, &CompiledCode::arch), 0);
    if (compiled.verdict.cause == Cause::arguments)
      throw InputError(fmt::format("{} cannot be launched as written: {}", case_.name, compiled.verdict.detail));
    References references({&case_}, *workload_.products, workload_.cache);
    const ReadyData& ready =
        references
            .compute_once(case_, gpu, 10 * arch.number,
                          macro_flags(case_.compiler_macros, lane_.toolkit->version, built.archs, arch))
            .data;
    if (!ready.verdict.passed())
      throw HostError(fmt::format("{} has no expected values: {}", case_.name, ready.verdict.detail));

    HostCodeInputs inputs{case_, ready.data, compiled, tree_.reference(), {}, 10 * arch.number};
    if (needs_cpu_run(case_)) inputs.sm_count = gpu.sm_count;
    inputs.sought = suspect_.result.cause;
    inputs.uses_heap = built.image.module.uses_heap || built.pieces.module.uses_heap;
    steps_.command = fmt::format("for n in $(seq 0 {}); do ./repro $n; done", poisons_for_any_type - 1);
    steps_.judging = kernel_judging(case_);
    const bool as_one = form_ == ReproForm::one_program && tree_.text_has_everything();
    as_one ? write_one_program(inputs) : write_module_and_loader(inputs);
  }

  void write_one_program(const HostCodeInputs& inputs) {
    steps_.builds = {nvcc_arguments(device_units(repro_file), {"-o", "repro"})};
    std::string source(trim(tree_.text()));
    if (tree_.has_main()) source = fmt::format("#define main unused_main\n{}\n#undef main", source);
    write_main_file(fmt::format("{}\n\n// The rest runs the code above, and checks what it leaves.\n\n{}", source,
                                host_code(inputs, folder_)));
  }

  // Builds the kernels as a fat binary that a separate program loads. This form is needed for PTX sources, and when no
  // single unit can name every kernel.
  void write_module_and_loader(HostCodeInputs inputs) {
    inputs.module_file = "kernels.fatbin";
    steps_.builds = {image_arguments("repro-kernels.cu", inputs.module_file),
                     nvcc_arguments({repro_file}, {"-o", "repro"})};
    const std::vector<Arch> archs = archs_of(lane_.target, *lane_.toolkit);
    // Asked to device-link PTX alone, nvcc would write an empty file and report no error.
    if (std::ranges::count(steps_.builds[0], "-dlink") > 0 &&
        std::ranges::count(archs, Arch::Form::machine_code, &Arch::form) == 0)
      throw InputError(
          fmt::format("nvcc cannot link the units of {} for PTX alone; choose machine code with --arch", case_.name));
    std::vector<std::string> templates;
    for (const Launch& launch : case_.launches) {
      if (contains(launch.kernel, "<")) templates.push_back(launch.kernel);
    }
    if (!tree_.text().empty()) write_file(folder_ / "repro-kernels.cu", source_with_instances(templates));
    write_main_file(host_code(inputs, folder_));
  }

  const Suspect& suspect_;
  const Variant& lane_;
  const Case& case_;
  Workload& workload_;
  fs::path folder_;
  SourceTree tree_;
  ReproForm form_;
  ReproSteps steps_;
};

Tryout try_out(const ReproSteps& steps, const Variant& lane, const fs::path& folder, Seconds build_timeout) {
  using Kind = Tryout::Kind;
  Compilation compilation(folder, build_timeout, lane.toolkit->missing_stages);
  for (std::vector<std::string> words : steps.builds) {
    words.insert(words.begin(), lane.toolkit->nvcc);
    if (!compilation.run(std::move(words)))
      return {steps.command.empty() ? Kind::wrong : Kind::broken, compilation.finish({}).log};
  }
  if (steps.command.empty()) return {Kind::right, compilation.finish({}).log};
  if (!lane.device) return {Kind::built};

  std::vector<std::string> libraries = split(environment_variable("LD_LIBRARY_PATH").value_or(""), ':');
  std::ranges::move(lane.toolkit->runtime_library_folders(), std::back_inserter(libraries));
  const Command command{{"sh", "-c", steps.judging}, folder, cuda_environment(*lane.device, join(libraries, ":"))};
  const Finished finished =
      run_command(command, {.timeout = Seconds(poisons_for_any_type * lane.instance.timeout + 60)});
  if (finished.success()) return {Kind::right, finished.output};
  return {!finished.timed_out && finished.exit.code == 1 ? Kind::wrong : Kind::built, finished.output};
}

std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return files;
}

// Copies the files, but refuses to overwrite any that differs: users reduce reproducers by hand.
void deliver(const std::vector<std::string>& files, const fs::path& from, const fs::path& to) {
  for (const std::string& file : files) {
    if (fs::exists(to / file) && try_read_file(to / file) != read_file(from / file))
      throw InputError(fmt::format("{} exists with other contents; name a new folder", (to / file).string()));
  }
  for (const std::string& file : files) {
    make_folders((to / file).parent_path());
    copy_files(from / file, to / file, fs::copy_options::skip_existing);
  }
}

}  // namespace

std::string_view name_of(Tryout::Kind kind) {
  using enum Tryout::Kind;
  constexpr auto names =
      enum_names<Tryout::Kind>({{wrong, "wrong"}, {right, "right"}, {built, "built"}, {broken, "broken"}});
  return names.of(kind);
}

Reproducer write_reproducer(Suspect suspect, Laboratory& laboratory, const fs::path& folder) {
  if (fs::exists(folder) && !fs::is_directory(folder)) throw InputError(folder.string() + " is not a folder");
  const TempFolder draft;
  const bool is_captured = suspect.lane.instance.is_external();
  if (is_captured) suspect = capture_kernel(suspect, laboratory, draft / "case");
  if (suspect.lane.device) laboratory.lease(*suspect.lane.device).clear_gpu();
  const auto try_once = [&](ReproForm form) {
    for (const char* part : {"written", "tried"}) fs::remove_all(draft / part);
    make_folders(draft / "written");
    const ReproSteps steps = ReproWriter(suspect, laboratory, draft / "written", form).write();
    copy_files(draft / "written", draft / "tried", fs::copy_options::recursive);
    return Reproducer{
        {}, steps, try_out(steps, suspect.lane, draft / "tried", laboratory.workload().compilers.timeout)};
  };
  Reproducer reproducer = try_once(ReproForm::one_program);
  // So far the source was compiled only for the device, so host code may not see its kernels (they may be inside #if
  // __CUDA_ARCH__). A module avoids that problem.
  if (reproducer.tryout.kind == Tryout::Kind::broken && suspect.lane.instance.is_kernel_case())
    reproducer = try_once(ReproForm::module);
  if (is_captured) fs::rename(draft / "case", draft / "written/case");
  write_file(draft / "written/README.md", repro_readme(suspect, reproducer));
  reproducer.files = files_below(draft / "written");
  deliver(reproducer.files, draft / "written", folder);
  return reproducer;
}

}  // namespace warpcheck
