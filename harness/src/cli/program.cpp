#include "cli/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cli/commands.hpp"
#include "suites/ctest_launcher.hpp"
#include "suites/memory_gauge.hpp"
#include "support/build_info.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "toolchain/cuda_library.hpp"
#include "toolchain/external/compiler_call.hpp"

namespace warpcheck {
namespace {

// CLI11 would print its own notation, such as `N:INT in [1 - 4096]` and `Excludes: --slurm`.
class PlainHelp : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_positional() || option->get_type_size() == 0) return {};
    const std::string type = option->get_type_name();
    const std::size_t choices = type.find('{');
    if (choices == std::string::npos) return " " + type.substr(0, type.find(':'));
    return " " + replace_all(type.substr(choices + 1, type.find('}') - choices - 1), ",", "|");
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    std::string text = option->get_description();
    if (option->get_required() && !option->get_positional()) text += " (required)";
    for (const CLI::Option* needed : option->get_needs()) {
      if (!contains(option->get_group(), needed->get_name())) text += fmt::format(" (with {})", needed->get_name());
    }
    return std::string(trim(text));
  }
};

void refuse_unknown_command(std::string_view word) {
  std::vector<std::string> names;
  for (const CommandGroup& group : all_commands()) {
    for (const CommandEntry& entry : group.commands) {
      if (word == entry.name) return;
      if (*entry.summary != '\0') names.emplace_back(entry.name);
    }
  }
  throw InputError(fmt::format("there is no command '{}'{}", word, did_you_mean(word, names)));
}

// An empty path is usually a variable that was not set. It would otherwise turn the flag off without a word.
void refuse_empty_paths(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    const bool takes_path = option->get_type_name() == "FILE" || option->get_type_name() == "DIR";
    if (takes_path && std::ranges::count(option->results(), "") > 0)
      throw InputError(option->get_name() + ": the path is empty");
  }
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("Finds out which CUDA toolkit, driver or GPU broke a kernel.", "warpcheck");
  app.formatter(std::make_shared<PlainHelp>());
  app.set_version_flag("--version", fmt::format("warpcheck {}", warpcheck_version()));
  app.footer("Exit codes: 0 nothing failed, 1 a result failed, 2 bad input, 3 the run is incomplete.");
  app.require_subcommand(1);
  if (argc > 1 && argv[1][0] != '-') refuse_unknown_command(argv[1]);

  CommonOptions common;
  std::map<const CLI::App*, Action> actions;
  for (const CommandGroup& group : all_commands()) {
    for (const CommandEntry& entry : group.commands) {
      CLI::App* command = app.add_subcommand(entry.name, entry.summary);
      command->group(*entry.summary == '\0' ? "" : group.heading)->footer(fmt::format("Example: {}", entry.example));
      actions[command] = entry.define(*command);
      command->add_option("--config", common.config_file, "The config (default: the nearest warpcheck.yaml)")
          ->type_name("FILE");
      command->add_option("--db", common.database, "The history database")->type_name("FILE");
      command->add_flag("--json", common.json, "Print one JSON object a line");
      command->add_flag_callback("-v,--verbose", start_verbose_log,
                                 "Log each command that is run, and each miss of the cache");
    }
  }

  if (argc > 1 && (std::string_view(argv[1]) == "run" || std::string_view(argv[1]) == "list")) {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    common.framework_args.assign(std::min(dashes + 1, argv + argc), argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::fputs(app.help().c_str(), stderr);
    return argc > 1 && app.exit(error) == 0 ? ExitCode::ok : ExitCode::bad_input;
  }
  refuse_empty_paths(*app.get_subcommands().front());
  const ExitCode code = actions.at(app.get_subcommands().front())(common);
  if (std::fflush(stdout) != 0) throw_errno("cannot write the output");
  return code;
}

}  // namespace

int run_command_line(int argc, char** argv) noexcept {
  ExitCode code = ExitCode::incomplete;
  try {
    // The arguments of a test or a compiler are not ours to parse.
    if (argc > 4 && std::string_view(argv[1]) == "launch") return launch_test({argv + 2, argv + argc + 1});
    if (argc > 3 && std::string_view(argv[1]) == "compile") return compile_through_cache({argv + 2, argv + argc});
    if (argc == 3 && std::string_view(argv[1]) == "gauge") return serve_as_gauge(argv[2]);
    if (argc == 3 && std::string_view(argv[1]) == "library-version") return print_library_version(argv[2]);
    code = dispatch(argc, argv);
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    code = ExitCode::bad_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpcheck: %s\n", error.what());
  } catch (const Interrupted&) {
    std::fputs("warpcheck: interrupted\n", stderr);
  }
  return static_cast<int>(code);
}

}  // namespace warpcheck
