#include <fmt/format.h>
#include <re2/re2.h>

#include "suites/ctest_resources.hpp"
#include "suites/framework.hpp"
#include "suites/judge.hpp"
#include "suites/progress.hpp"
#include "support/embedded.hpp"
#include "support/errors.hpp"
#include "toolchain/external/cmake_commands.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view chosen_label = "warpcheck-chosen";

// The project's own ctest runs in a folder of ours, whose test file loads the launcher and then the project's tests.
class Ctest final : public Framework {
 public:
  explicit Ctest(const ProgramLane& lane) : lane_(lane) {}

  std::optional<std::vector<std::string>> list(Session& session) override {
    if (lane_.program().cmake) {
      folder_ = lane_.build->folder;
      definitions_ = tests_of_build(lane_.instance, *lane_.build);
      if (!read_list(session)) throw HostError("ctest cannot list the project's tests" + printed_by(session.process()));
      if (tests_.empty() && !lane_.build->failure.empty()) {
        session.complaint = Verdict::failed(Cause::build, shorten(lane_.build->failure, 2000));
      } else if (tests_.empty()) {
        session.complaint = Verdict::failed(Cause::stdout_text,
                                            "CTest lists no test; the project needs enable_testing() or `executables: "
                                            "true`, and the filter must match");
      }
    } else if (!list_for_command(session)) {
      folder_.clear();
      return std::nullopt;
    }
    std::vector<std::string> names(tests_.size());
    std::ranges::transform(tests_, names.begin(), [](const CmakeTest& test) { return first_line(test.name); });
    return names;
  }

  std::vector<TestGroup> groups() const override { return groups_of(tests_); }
  bool can_run_side_by_side() const override { return can_choose(); }
  bool can_choose() const override { return !folder_.empty(); }

  void run(Session& session) override {
    if (folder_.empty()) return junit_adapter()->run(session);
    const Crowd crowd = crowd_for(session);
    LaunchOrders orders = orders_for(session);
    // A crowd is narrowed if the driver limits it. Only a suite of several rounds gains from their being out of step.
    const std::size_t count = session.chosen ? session.chosen->size() : tests_.size();
    if (crowd.width < session.crowd.width && !crowd.past->tests.empty() && count / 2 > crowd.width)
      orders.staggered = crowd.width;
    const fs::path root = session.stage / "ctest";
    write_ctest_root(root, folder_, test_file(session, crowd, orders), CustomCommands::run);
    std::vector<std::string> args{"--verbose"};
    if (session.chosen) args.insert(args.end(), {"-L", fmt::format("^{}$", chosen_label)});
    const Program& program = lane_.program();
    if (program.cmake ? !program.cmake->preset || !program.cmake->preset->sets_timeout
                      : !program.command->mentions("--timeout"))
      args.insert(args.end(), {"--timeout", fmt::to_string(session.timeout())});
    if (crowd.width > 0) args.insert(args.end(), {"-j", std::to_string(crowd.width)});
    if (const std::string spec = resource_spec_for(tests_, lane_.gpus.size(), has_own_resource_spec()); !spec.empty()) {
      write_file(root / "gpus.json", spec);
      args.insert(args.end(), {"--resource-spec-file", root / "gpus.json"});
    }

    const auto progress = ctest_progress(session, orders, tests_);
    const Finished& process = session.run(command(session, root, args),
                                          {.progress = progress.get(), .takes_output = true, .limits_tests = false});
    session.log_of("").read_file(session.stage.driver_log());
    static const RE2 of_a_custom_command(R"((?m)^(Problem executing \w+-test command.*))", RE2::Latin1);
    if (std::string line; RE2::PartialMatch(process.output + process.errors, of_a_custom_command, &line))
      session.fail_outside_tests(failure_outside_tests(line));
    // A test whose fixture has failed counts for ctest as failed too.
    session.explains_exit_code = session.has_failures() && process.exit.code == 8;
  }

 private:
  // Returns false if the command's flags keep ctest from saying where its tests are.
  bool list_for_command(Session& session) {
    static const RE2 heading(R"((?m)^Test project (/.*)$)", RE2::Latin1);
    std::string folder;
    session.explains_exit_code = true;
    if (!RE2::PartialMatch(session.run(command(session, {}, {"-N"})).output, heading, &folder)) return false;
    folder_ = folder;
    definitions_ = ctest_subdirs(folder);
    return read_list(session);
  }

  bool has_own_resource_spec() const {
    const Program& program = lane_.program();
    return contains(try_read_file(folder_ / "CTestTestfile.cmake").value_or(""), "RESOURCE_SPEC_FILE") ||
           (program.command && program.command->mentions("--resource-spec-file")) ||
           (program.cmake && program.cmake->preset &&
            contains(program.cmake->preset->merged_files, "resourceSpecFile"));
  }

  // Tests may be discovered only now, by programs that look at the lane's GPU.
  bool read_list(Session& session) {
    const fs::path root = session.stage / "ctest";
    write_ctest_root(root, folder_, definitions_, CustomCommands::leave_out);
    auto tests = read_ctest_list(session.run(command(session, root, {"--show-only=json-v1"})).output);
    if (tests) tests_ = std::move(*tests);
    return tests.has_value();
  }

  Command command(const Session& session, const fs::path& root, std::vector<std::string> args) const {
    Command command;
    if (lane_.program().cmake) {
      command = ctest_command(lane_.instance, *lane_.build, root);
      command.words.insert(command.words.end(), args.begin(), args.end());
      command.environment = session.stage.surroundings().environment;
    } else {
      if (!root.empty()) args.insert(args.begin(), {"--test-dir", root});
      command = session.stage.command_without_sanitizer(args);
    }
    // The user's shell must not change how many tests share the GPU, or how ctest writes its lines.
    for (const char* name : {"CTEST_PARALLEL_LEVEL", "CTEST_OUTPUT_ON_FAILURE", "CLICOLOR_FORCE"})
      command.environment.try_emplace(name);
    return command;
  }

  LaunchOrders orders_for(const Session& session) const {
    const Environment environment = session.stage.surroundings().environment;
    LaunchOrders orders{.folder = session.stage / "tests", .gpus = lane_.gpus, .libraries = lane_.gpu.driver_folder};
    orders.search_path =
        (environment.contains("PATH") ? environment.at("PATH") : environment_variable("PATH")).value_or("");
    if (lane_.build) {
      // A bundle may carry the only `cmake` that there is.
      orders.search_path = search_path({orders.search_path, fs::path(lane_.build->ctest).parent_path()});
      orders.libraries = search_path({orders.libraries, lane_.build->library_path});
      if (lane_.build->environment.contains("CUDACXX"))
        orders.programs = fs::path(lane_.build->environment.at("CUDACXX")).parent_path();
    }
    if (session.sanitizer == nullptr) return orders;
    orders.sanitizer = session.sanitizer->program;
    orders.sanitizer_tool = session.sanitizer->tool;
    for (const CmakeTest& test : tests_) {
      // A test that must fail may commit its fault on purpose, and the sanitizer would wait for a fixture's server.
      if (test.is("WILL_FAIL") || !test.values("FIXTURES_SETUP").empty() || !test.values("FIXTURES_CLEANUP").empty())
        orders.unsanitized.emplace(first_line(test.name));
    }
    return orders;
  }

  Crowd crowd_for(const Session& session) const {
    Crowd crowd = session.crowd;
    // Fewer places would be too coarse for tests that need several.
    const auto is_large = [&](const CmakeTest& test) {
      return test.number("PROCESSORS") > 1 || crowd.places_of(std::string(first_line(test.name))) > 1;
    };
    if (crowd.may_be_narrower && crowd.width > 1 && std::ranges::none_of(tests_, is_large))
      crowd.width = std::min(crowd.width, processes_that_keep_the_driver_busy(*crowd.past));
    return crowd;
  }

  std::string test_file(const Session& session, const Crowd& crowd, const LaunchOrders& orders) const {
    std::string text =
        fmt::format("set(warpcheck_program {})\nset(warpcheck_orders {})\n{}", cmake_quoted(own_executable().native()),
                    cmake_quoted(orders.write().native()), embedded_file("runtime/ctest/launch.cmake"));
    text += definitions_;
    const std::set<std::string_view> chosen =
        session.chosen ? std::set<std::string_view>(session.chosen->begin(), session.chosen->end())
                       : std::set<std::string_view>();
    for (const CmakeTest& test : tests_) {
      const auto set = [&](const char* property, std::string_view value) {
        text += fmt::format("set_tests_properties({} PROPERTIES {} {})\n", cmake_quoted(test.name), property,
                            cmake_quoted(value));
      };
      if (chosen.contains(first_line(test.name))) set("LABELS", chosen_label);
      if (const auto code = lane_.program().skip_exit_code; code && lane_.program().cmake)
        set("SKIP_RETURN_CODE", fmt::to_string(*code));
      if (crowd.width > 1) {
        const std::string name(first_line(test.name));
        if (const double places = crowd.places_of(name); places > test.number("PROCESSORS").value_or(1))
          set("PROCESSORS", fmt::to_string(places));
        // ctest starts the costliest first. A new test may be long, so it counts as one.
        const double seconds = crowd.past->of(name).seconds;
        if (!test.number("COST")) set("COST", fmt::format("{:.3f}", seconds > 0 ? seconds : lane_.instance.timeout));
      }
      for (const std::string& folder : test.values("WORKING_DIRECTORY")) {
        if (!folder.starts_with('/')) set("WORKING_DIRECTORY", (folder_ / folder).native());
      }
      if (const auto seconds = test.number("TIMEOUT"); seconds && session.sanitizer != nullptr)
        set("TIMEOUT", fmt::to_string(*seconds * Sanitizer::slowdown));
    }
    return text;
  }

  const ProgramLane& lane_;
  fs::path folder_;  // the project's build folder
  std::string definitions_;
  std::vector<CmakeTest> tests_;
};

}  // namespace

std::unique_ptr<Framework> ctest_adapter(const ProgramLane& lane) { return std::make_unique<Ctest>(lane); }

}  // namespace warpcheck
