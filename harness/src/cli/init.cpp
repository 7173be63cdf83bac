#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "cpu/translation/cpu_library.hpp"
#include "draft/draft.hpp"
#include "spec/defaults.hpp"
#include "spec/fields.hpp"
#include "spec/flags.hpp"
#include "spec/project.hpp"
#include "support/text.hpp"
#include "toolchain/compiled_code.hpp"
#include "toolchain/kernel_build.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

struct InitOptions {
  fs::path file;
  std::vector<std::string> kernels;
  std::vector<std::string> flags;
  std::vector<std::string> toolkits;
  std::string arch = "default";
};

struct NewFile {
  fs::path path;
  std::string text;
};

// Returns a case that compiles the file, with the templates that are asked for.
Case probe_for(const InitOptions& options, const Config& config) {
  auto templates = std::make_shared<std::vector<std::string>>(options.kernels);
  std::erase_if(*templates, [](const std::string& kernel) { return !contains(kernel, "<"); });
  Case probe{.file = fs::absolute("draft.yaml"), .instantiations = templates};
  probe.sources = {.files = {options.file}, .flags = default_flags(config, probe.folder())};
  std::ranges::copy(options.flags, std::back_inserter(probe.sources.flags));
  return probe;
}

CompiledCode compile_for_draft(const Case& probe, const InitOptions& options, const Config& config,
                               Compilers& compilers) {
  const ToolkitChoice choice = choose_toolkits(config.toolkits, options.toolkits, compilers.builds);
  if (choice.toolkits.empty())
    throw HostError("drafting needs a CUDA toolkit, and none was found. " + join(choice.gaps, "\n"));
  const Toolkit& newest = choice.toolkits.back();
  const Target target = parse_target(options.arch == "native" ? "default" : options.arch);

  const Product product = build_kernels(probe, newest, target, compilers);
  if (!product.built()) {
    throw InputError(
        fmt::format("{}\n{} does not compile with toolkit {}; give nvcc's flags after --, as in -- -Iinclude",
                    trim(product.log), options.file.string(), newest.name));
  }
  return read_kernel_build(product, archs_of(target, newest), *probe.instantiations).code.at(0);
}

std::vector<KernelInfo> kernels_to_draft(const InitOptions& options, const CompiledCode& code) {
  if (code.kernels.empty()) {
    throw InputError(fmt::format("{} defines no kernel; name a template's arguments, as in --kernel 'scale<float>'",
                                 options.file.string()));
  }
  std::vector<KernelInfo> kernels = options.kernels.empty() ? code.kernels : std::vector<KernelInfo>();
  for (const std::string& name : options.kernels) {
    for (auto [at, end] = code.kernels_by_name.equal_range(name); at != end; ++at)
      kernels.push_back(code.kernels[at->second]);
    if (code.kernels_by_name.contains(name)) continue;
    std::vector<std::string> names(code.kernels.size());
    std::ranges::transform(code.kernels, names.begin(), &KernelInfo::name);
    throw InputError(fmt::format("{} has no kernel '{}'{}", options.file.string(), name, did_you_mean(name, names)));
  }
  std::ranges::sort(kernels, {}, [](const KernelInfo& kernel) { return std::tie(kernel.name, kernel.symbol); });
  return kernels;
}

std::vector<NewFile> drafts(const InitOptions& options, const Config& config) {
  const Cache cache;
  Compilers compilers(cache, Seconds(config.build_timeout));
  Case probe = probe_for(options, config);
  const CompiledCode code = compile_for_draft(probe, options, config, compilers);
  const WrittenSource written(probe, compilers);
  const fs::path folder = config.cases.front() / options.file.stem();
  const DraftSource source{written, fs::relative(options.file, folder),
                           rebase_flags(options.flags, fs::current_path(), folder),
                           options.arch == "default" ? "" : options.arch};
  static const RE2 punctuation(R"(\W+)");
  std::vector<NewFile> files;
  for (KernelInfo& kernel : kernels_to_draft(options, code)) {
    // Overloads share a name, so the draft uses the mangled symbol.
    if (code.kernels_by_name.count(kernel.name) > 1) kernel.name = kernel.symbol;
    std::string stem = kernel.name;
    RE2::GlobalReplace(&stem, punctuation, "-");
    stem = stem.substr(0, std::min<std::size_t>(stem.find_last_not_of('-') + 1, 200));
    probe.launches = {{.kernel = kernel.name}};
    const Product on_cpu = build_cpu_library(probe, compilers);
    files.push_back({folder / (stem + ".yaml"), draft_case(kernel, source, stem, on_cpu.built() ? "" : on_cpu.log)});
  }
  return files;
}

std::vector<NewFile> first_case_files(const Config& config) {
  const fs::path& folder = config.cases.front();
  std::vector<NewFile> files;
  for (const auto& [name, text] : first_cases(config.file.parent_path(), folder))
    files.push_back({folder / name, text});
  return files;
}

void write_unless_there(const NewFile& file, const CommonOptions& common) {
  const bool fresh = !fs::exists(fs::symlink_status(file.path));
  if (fresh) write_file(file.path, file.text);
  if (common.json) {
    printer_for(common).print_row({{"file", file.path.native()}, {"written", fresh}});
  } else {
    fmt::print("{} {}{}\n", fresh ? "Wrote" : "Kept ", shown_path(file.path), fresh ? "" : ", which exists");
  }
}

void keep_the_history_out_of_git(const fs::path& file, const CommonOptions& common) {
  const std::string rules = "\n" + try_read_file(file).value_or("");
  if (contains(rules, "\n/warpcheck.db*") || contains(rules, "\nwarpcheck.db*")) return;
  write_all(open_file(file, O_WRONLY | O_CREAT | O_APPEND).get(),
            rules.ends_with('\n') ? "/warpcheck.db*\n" : "\n/warpcheck.db*\n", file.native());
  if (!common.json) fmt::print("Added the history to {}\n", shown_path(file));
}

ExitCode initialise(const InitOptions& options, const CommonOptions& common) {
  const bool new_config_named = !common.config_file.empty() && !fs::exists(common.config_file);
  Config config = new_config_named ? Config{.file = fs::absolute(common.config_file)} : common.config();
  if (config.file.empty()) config.file = fs::absolute("warpcheck.yaml");
  if (new_config_named) config.cases = {config.file.parent_path() / "cases"};

  const std::vector<NewFile> cases = options.file.empty() ? first_case_files(config) : drafts(options, config);
  const bool is_first = !fs::exists(config.file);
  write_unless_there({config.file, std::string(first_config())}, common);
  for (const NewFile& file : cases) write_unless_there(file, common);
  if (is_first) keep_the_history_out_of_git(config.file.parent_path() / ".gitignore", common);
  std::vector<std::string> next{"warpcheck", "run"};
  if (!common.config_file.empty()) next.insert(next.end(), {"--config", common.config_file});
  if (!options.file.empty()) next.push_back(shown_path(cases.front().path.parent_path()));
  if (common.json) return ExitCode::ok;
  static const RE2 kernel_template(R"(\btemplate\s*<[^;{]*__global__)", RE2::Latin1);
  if (!options.file.empty() && options.kernels.empty() && RE2::PartialMatch(read_file(options.file), kernel_template))
    fmt::print("For a template that the file does not instantiate, name its arguments: --kernel 'scale<float>'\n");
  if (std::ranges::any_of(cases, [](const NewFile& file) { return contains(file.text, "{golden: "); }))
    fmt::print("Some of the kernels need a GPU, so their first run must have --update-golden.\n");
  fmt::print("{}: {}\n", options.file.empty() ? "Next" : "Check the guessed sizes, then", shell_command(next));
  return ExitCode::ok;
}

}  // namespace

Action define_init(CLI::App& command) {
  const auto options = std::make_shared<InitOptions>();
  CLI::Option* file =
      command.add_option("file", options->file, "Draft a case for each kernel of this file")->check(CLI::ExistingFile);
  command.add_option("flags", options->flags, "After --: what nvcc needs to compile it, such as -Iinclude");
  command.add_option("--kernel", options->kernels, "Only this kernel, or this instance of a template: 'scale<float>'")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->needs(file);
  command.add_option("--toolkit", options->toolkits, "Compile with this toolkit (default: the newest)")
      ->type_name("TOOLKIT")
      ->allow_extra_args(false)
      ->needs(file);
  command.add_option("--arch", options->arch, "Compile for this target, if the kernels need a recent one")
      ->type_name("TARGET")
      ->needs(file);
  return [options](const CommonOptions& common) { return initialise(*options, common); };
}

}  // namespace warpcheck
