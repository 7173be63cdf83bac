#include "suites/framework.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/mapped_file.hpp"
#include "toolchain/program_build.hpp"

namespace warpcheck {
namespace {

// Arguments can only be added to the end of a text, so they reach the tests only if these are its last command.
bool passes_arguments_on(const WrittenCommand& command) {
  static const RE2 ends_with_the_tests(R"((?s).*WARPCHECK_REPORT(\\\n|2>&1|[^;&|)#`\n])*\s*)", RE2::Latin1);
  return command.text.empty() ? command.mentions("WARPCHECK_REPORT")
                              : RE2::FullMatch(command.text, ends_with_the_tests);
}

// Splits the command roughly as the shell would, which is enough to find the programs that it names.
std::vector<std::string> words_in(const ProgramLane& lane) {
  static const RE2 word(R"re(((?:"[^"]*"|'[^']*'|[^\s;&|()"'])+))re", RE2::Latin1);
  std::vector<std::string> words = lane.program().command->words;
  re2::StringPiece rest(lane.program().command->text);
  for (std::string found; RE2::FindAndConsume(&rest, word, &found);) {
    std::erase_if(found, [](char c) { return c == '"' || c == '\''; });
    words.push_back(found);
  }
  for (std::string& each : words) each = with_variables(each, lane.places());
  return words;
}

// Takes an executable's bytes, or its help.
std::unique_ptr<Framework> framework_marked_in(std::string_view text, const Program& program) {
  if (contains(text, "--gtest_list_tests") || contains(text, "libgtest.so")) return gtest_adapter();
  if (contains(text, "--list-test-names-only")) {
    const bool names_the_reporter =
        program.command ? program.command->mentions("junit") : mentions(join(program.args, " "), "junit");
    return names_the_reporter ? catch2_adapter(Catch2Version::two) : nullptr;
  }
  if (contains(text, "Catch2 v") || contains(text, "libCatch2.so")) return catch2_adapter(Catch2Version::three);
  return contains(text, "[doctest]") ? doctest_adapter() : nullptr;
}

std::unique_ptr<Framework> framework_in(const fs::path& executable, const ProgramLane& lane) {
  const MappedFile file(executable);
  const std::string_view text = text_of(file.bytes());
  if (!text.starts_with("#!")) return framework_marked_in(text, lane.program());
  // A script that does not pass its arguments on would answer --help by running its tests.
  if (!contains(text, "$@") && !contains(text, "${@")) return nullptr;
  Session session(lane, {});
  const Finished& help = session.run(session.stage.command({"--help"}), {.hides_starts = true});
  if (contains(help.output, "ctest [options]")) return ctest_adapter(lane);
  // doctest leaves its help to the reporter, and the one for JUnit writes only the start of a document.
  auto framework = framework_marked_in(help.output, lane.program());
  return !framework && trim(session.stage.report().value_or("")).ends_with("?>") ? doctest_adapter()
                                                                                 : std::move(framework);
}

std::unique_ptr<Framework> framework_of_last_command(const ProgramLane& lane, const std::vector<std::string>& words) {
  fs::path folder = lane.program().folder.empty() ? lane.case_folder() : lane.folder();
  std::unique_ptr<Framework> framework;
  for (std::size_t n = 0; n < words.size(); ++n) {
    if (n > 0 && words[n - 1] == "cd") folder /= words[n];
    const auto program = find_program(contains(words[n], "/") ? (folder / words[n]).native() : words[n]);
    if (auto found = fs::path(words[n]).filename() == "ctest" ? ctest_adapter(lane)
                     : program                                ? framework_in(*program, lane)
                                                              : nullptr)
      framework = std::move(found);
  }
  return framework;
}

std::unique_ptr<Framework> framework_of_command(const ProgramLane& lane) {
  const WrittenCommand& command = *lane.program().command;
  const std::vector<std::string> words = words_in(lane);
  // With these flags Python ignores $PYTHONPATH, and so could not load the plugin.
  static const RE2 isolated(R"(python[\d.]* (-\w+ )*-\w*[IE])", RE2::Latin1);
  if (RE2::PartialMatch(join(words, " "), isolated)) return nullptr;
  std::unique_ptr<Framework> framework;
  if (std::ranges::count(words, "pytest") == 0 && passes_arguments_on(command))
    framework = framework_of_last_command(lane, words);
  return !framework && command.mentions("pytest") ? pytest_adapter() : std::move(framework);
}

}  // namespace

std::unique_ptr<Framework> framework_for(const ProgramLane& lane) {
  const Program& program = lane.program();
  if (program.cmake) return ctest_adapter(lane);
  if (!program.framework_args.empty() && program.command && program.reports == Program::Reports::junit &&
      !passes_arguments_on(*program.command))
    throw LateInputError(lane.instance.name +
                         " cannot take the arguments after --, since its tests are not its last command");
  if (program.reports == Program::Reports::gtest) return gtest_adapter();
  if (program.reports == Program::Reports::benchmark) return benchmark_adapter();
  auto framework = program.command ? framework_of_command(lane)
                                   : framework_in(lane.product.files.at(std::string(program_file)).path, lane);
  return framework ? std::move(framework) : junit_adapter();
}

std::vector<std::string> escaped_for_one_argument(std::vector<std::string> names, std::string_view special) {
  constexpr std::size_t longest_argument = 120 << 10;
  const RE2 character("[" + RE2::QuoteMeta(special) + "]", RE2::Latin1);
  std::size_t count = 0;
  for (std::size_t length = 0; count < names.size(); ++count) {
    RE2::GlobalReplace(&names[count], character, R"(\\\0)");
    length += names[count].size() + 1;
    if (count > 0 && length > longest_argument) break;
  }
  names.resize(count);
  return names;
}

}  // namespace warpcheck
