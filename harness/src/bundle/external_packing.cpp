#include "bundle/external_packing.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "bundle/bundle_index.hpp"
#include "bundle/ignored_files.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "toolchain/executable.hpp"
#include "toolchain/external/build_inputs.hpp"
#include "toolchain/external/cmake_commands.hpp"
#include "toolchain/external/folder_image.hpp"

namespace warpcheck {
namespace {

// Returns whether an entry of a build folder serves only to build. A test's data may have any extension.
bool is_scaffolding(const fs::path& path) {
  static const RE2 name(
      R"(/(CMakeFiles|Testing/Temporary|\.cmake|[^/]*-subbuild|Makefile|CMakeCache\.txt|cmake_install\.cmake|compile_commands\.json|\.ninja_\w*|[^/]*\.ninja)$)",
      RE2::Latin1);
  if (RE2::PartialMatch(path.native(), name)) return true;
  if (path.extension() != ".o" && path.extension() != ".a") return false;
  std::string start(4, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == "\177ELF" || start == "!<ar";
}

// A folder or a file of the build machine, and its place in the product.
struct Root {
  std::string path;
  fs::path packed;
};

class Packer {
 public:
  Packer(Product product, ExternalBuild build, const Case& instance, const Compilers& compilers)
      : product_(std::move(product)), build_(std::move(build)), instance_(instance), compilers_(compilers) {
    if (!instance.program->cmake) return;
    roots_.push_back({build_.source, ExternalBuild::packed_sources});
    // A project may also spell out a path into the checkout itself.
    roots_.push_back({instance.cmake_source(), ExternalBuild::packed_sources});
    for (const fs::path& path : ignored_files(instance.cmake_source()))
      ignored_.insert({path, build_.mirror + path.native()});
    for (const std::string& output : own_paths(compilers.outputs, cache())) {
      if (output.starts_with(roots_.back().path + "/")) ignored_.insert({output, build_.mirror + output});
    }
    const fs::path ctest = build_.ctest;
    const fs::path packed = ExternalBuild::packed_cmake;
    modules_ = {build_.cmake_root,
                packed / fs::path(build_.cmake_root).lexically_relative(ctest.parent_path().parent_path())};
    cmake_ = {ctest.parent_path() / "cmake", packed / "bin/cmake"};
    others_ = {{ctest, packed / "bin/ctest"}, cmake_, modules_};
  }

  Product pack() {
    // This comes first, since listing the tests may leave there what was discovered without the right GPU.
    add(build_.folder, ExternalBuild::packed_build);
    if (instance_.program->cmake) add_tests();
    for (auto& [name, blob] : product_.files) {
      if (!scripts_.contains(name) && !(name.starts_with(ExternalBuild::packed_build) && name.ends_with(".cmake")))
        continue;
      const std::string text = read_file(blob.path);
      if (relocated(text) == text) continue;
      blob = keep_blob(cache(), relocated(text));
      build_.relocated_files.insert(name);
    }
    for (CmakeTest& test : build_.tests) test.for_each_text([&](std::string& text) { text = relocated(text); });
    for (std::string* path : {&build_.folder, &build_.source, &build_.ctest}) *path = relocated(*path);
    build_.library_path = fs::path(ExternalBuild::unpacked_root) / ExternalBuild::packed_libraries;
    build_.environment.clear();
    build_.mirror.clear();
    build_.store_in(product_, cache());
    return std::move(product_);
  }

 private:
  const Cache& cache() const { return compilers_.builds.cache(); }

  [[noreturn]] void refuse_to_travel(const std::string& why) const {
    throw LateInputError(fmt::format("{} cannot travel in a bundle: {}", instance_.name, build_.in_users_terms(why)));
  }

  std::vector<CmakeTest> list_tests() const {
    const TempFolder root;
    write_ctest_root(root.path(), build_.folder, tests_of_build(instance_, build_), CustomCommands::leave_out);
    Command command = ctest_command(instance_, build_, root.path());
    command.words.emplace_back("--show-only=json-v1");
    command.environment.insert(instance_.program->env.begin(), instance_.program->env.end());
    command.environment.try_emplace("LD_LIBRARY_PATH", library_path());
    const Finished ctest = run_command(command, {compilers_.timeout, Capture::Errors::separate, 256 << 20});
    auto tests = read_ctest_list(ctest.output);
    if (!tests) throw HostError("ctest cannot list the project's tests\n" + shorten(trim(ctest.errors), 1000));
    return std::move(*tests);
  }

  void add_tests() {
    add(build_.ctest, others_[0].packed);
    // CMake's programs do not start without this file.
    add(modules_.path + "/Modules/CMake.cmake", modules_.packed / "Modules/CMake.cmake");
    for (const std::string& file : std::vector(test_files_)) {
      static const RE2 inclusion(R"((?m)^\s*include\((.*)\))", RE2::Latin1);
      const std::string text = read_file(file);
      re2::StringPiece rest(text);
      for (std::string included; RE2::FindAndConsume(&rest, inclusion, &included);) add_named_in(included);
    }
    add_named_in(build_.folder + "/CTestCustom.cmake");
    const std::optional<CmakePreset>& preset = instance_.program->cmake->preset;
    for (const std::string& value : preset ? preset->test_environment : std::set<std::string>())
      add_named_in(replace_all(value, "${sourceDir}", build_.source));
    for (CmakeTest& test : list_tests()) {
      if (test.command.empty() || test.is("DISABLED")) continue;
      require_portable(test);
      test.for_each_text([&](const std::string& text) { add_named_in(text); });
      for (const std::string& folder : test.values("WORKING_DIRECTORY"))
        add_relative_in(join(test.command, " "), folder);
    }
  }

  void require_portable(const CmakeTest& test) const {
    const std::string program = fs::path(test.command[0]).filename();
    const auto runs_a_script = [](const std::string& word) { return word.starts_with("-P") || word == "-E"; };
    const std::string tools = BuildFolders{fs::path(build_.folder).parent_path().parent_path()}.tools();
    if (program == "ctest" || program == "nvcc" ||
        (program == "cmake" && std::ranges::none_of(test.command, runs_a_script)) ||
        contains(join(test.command, " "), tools))
      refuse_to_travel(
          fmt::format("the test {} compiles, or runs ctest; leave it out with `exclude_tests`", test.name));
  }

  // Returns the text with its paths pointing into the bundle.
  std::string relocated(std::string text) const {
    for (const auto* roots : {&roots_, &others_}) {
      for (const Root& root : *roots) {
        const RE2 path(fmt::format(R"({}([^\w.-]|$))", RE2::QuoteMeta(root.path)), RE2::Latin1);
        RE2::GlobalReplace(&text, path, (ExternalBuild::unpacked_root / root.packed).native() + "\\1");
      }
    }
    return text;
  }

  void add_named_in(std::string text) {
    if (mentions(text, "cmake") &&
        (text.ends_with("/cmake") || contains(text, cmake_.path) || contains(text, modules_.path))) {
      add(cmake_.path, cmake_.packed);
      add(modules_.path + "/Modules", modules_.packed / "Modules");
    }
    for (const Root& root : roots_) {
      // The build may lie within the sources, so each path is removed once it has been taken.
      const RE2 path(fmt::format(R"({}([^\w.-]|$))", RE2::QuoteMeta(root.path)), RE2::Latin1);
      for (re2::StringPiece next; RE2::PartialMatch(text, path, &next);) {
        const std::size_t end = next.empty() ? text.size() : next.data() - text.data();
        add_named(root, text.substr(end, text.find_first_of("\n\"", end) - end));
        text.erase(end - root.path.size(), root.path.size());
      }
    }
    // A test framework's own script may discover the tests.
    static const RE2 script(R"re(include\("(/[^"]+\.cmake)"\))re", RE2::Latin1);
    re2::StringPiece rest(text);
    for (std::string file; RE2::FindAndConsume(&rest, script, &file);) {
      if (file.starts_with(modules_.path) || !fs::exists(file)) continue;
      others_.push_back({file, "scripts" + file});
      add(file, others_.back().packed);
    }
  }

  // Any word may be a path, so only those count that lead to a file which git does not ignore.
  void add_relative_in(const std::string& text, const fs::path& folder) {
    static const RE2 word(R"(/?([\w.+-][\w./+-]*))", RE2::Latin1);
    re2::StringPiece rest(text);
    for (std::string name; RE2::FindAndConsume(&rest, word, &name);) {
      const fs::path path = (folder / name / "").lexically_normal().parent_path();
      const auto root = std::ranges::find_if(
          roots_, [&](const Root& one) { return (path / "").native().starts_with(one.path + "/"); });
      std::error_code unfit;
      if (root != roots_.end() && fs::exists(path, unfit) && (root == roots_.begin() || !is_ignored(path)))
        add_named(*root, path.native().substr(root->path.size()));
    }
  }

  // `rest` starts with a path below the root, but nothing marks its end, since a name may hold spaces.
  void add_named(const Root& root, std::string rest) {
    constexpr const char* separators = " \t:;,'|&<>()]*?$";
    if (!rest.starts_with('/')) rest.clear();
    std::error_code unfit;
    while (!fs::exists(root.path + rest, unfit) && rest.find_last_of(separators) != std::string::npos)
      rest.resize(rest.find_last_of(separators));
    const fs::path named = fs::path(root.path + rest + "/").lexically_normal().parent_path();
    if (*named.lexically_relative(root.path).begin() == "..")
      refuse_to_travel(fmt::format("a test names {}{}, outside the project", root.path, rest));
    const auto name_of = [&](const fs::path& path) {
      return root.packed.native() + path.native().substr(root.path.size());
    };

    const bool is_small = fs::is_regular_file(named, unfit) && fs::file_size(named) <= largest_script;
    const std::string text = is_small && !scripts_.contains(name_of(named)) ? read_file(named) : "";
    const bool is_text = !text.empty() && text.find('\0') == std::string::npos;
    const bool is_script =
        is_text && (text.starts_with("#!") || any_glob_matches({"*.py", "*.sh", "*.cmake"}, named.native()));
    if (root.packed == ExternalBuild::packed_sources) {
      // A script may import its neighbours, and a path with no file may be the start of several names.
      const fs::path folder = named.parent_path();
      if ((is_script || !fs::exists(named, unfit)) && !is_ignored(folder)) add(folder, name_of(folder));
      if (fs::is_directory(folder, unfit) && named != root.path) build_.folders.insert(name_of(folder));
      add(named, name_of(named));
    }
    if (!is_text || !product_.files.contains(name_of(named))) return;
    scripts_.insert(name_of(named));
    add_named_in(text);
    if (is_script) add_relative_in(text, named.parent_path());
  }

  bool is_ignored(const fs::path& path) const {
    return ignored_.contains(path) ||
           (path != build_.source && path.has_relative_path() && is_ignored(path.parent_path()));
  }

  bool stays_behind(const fs::directory_entry& entry, const fs::path& name) const {
    if (ignored_.contains(entry) || entry.path().filename() == ".git") return true;
    if (entry.is_symlink() && entry.is_directory() && is_below(entry, entry.path().parent_path())) return true;
    if (*name.begin() == ExternalBuild::packed_build && is_scaffolding(entry)) return true;
    return entry.is_directory() &&
           (fs::exists(entry.path() / bundle_mark) ||
            (*name.begin() == ExternalBuild::packed_sources && fs::exists(entry.path() / "CMakeCache.txt")));
  }

  void add(const fs::path& path, const fs::path& name) {
    if (!added_.insert(name).second) return;
    if (fs::is_directory(path)) {
      if (fs::is_symlink(path) && *name.begin() == ExternalBuild::packed_build) ignored_.merge(ignored_files(path));
      build_.folders.insert(name);
      for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
        if (!stays_behind(entry, name)) add(entry, name / entry.path().filename());
      }
    } else if (fs::is_regular_file(path)) {
      product_.files[name] = {digest_of_file(path), path};
      if (path.filename() == "CTestTestfile.cmake") test_files_.push_back(path);
      if (is_host_binary(path)) add_needs_of(path, *name.begin() == ExternalBuild::packed_cmake);
    }
  }

  std::string library_path() const {
    return search_path({build_.library_path, environment_variable("LD_LIBRARY_PATH").value_or("")});
  }

  void add_needs_of(const fs::path& binary, bool is_of_cmake) {
    const std::string name = binary.filename();
    for (const Root& root : roots_) {
      if (const std::string path = is_of_cmake ? "" : baked_path(binary, root.path); !path.empty())
        refuse_to_travel(
            fmt::format("{} has the path {} compiled in; pass it as an argument of add_test() instead", name, path));
    }
    if (needed_libraries(binary).empty()) return;

    static const RE2 needed(R"((?m)^\s*(\S+) => (.*)$)", RE2::Latin1);
    const Finished loader = run_command({{"ldd", binary}, {}, {{"LD_LIBRARY_PATH", library_path()}}});
    re2::StringPiece rest(loader.output);
    for (std::string library, place; RE2::FindAndConsume(&rest, needed, &library, &place);) {
      if (belongs_to_the_host(fs::path(library).filename())) continue;
      if (place == "not found") refuse_to_travel(fmt::format("{} needs {}, which is not found", name, library));
      place.resize(place.rfind(" (0x"));
      const fs::path packed =
          fs::path(is_of_cmake ? ExternalBuild::packed_cmake : "") / ExternalBuild::packed_libraries / library;
      if (added_.insert(packed).second) product_.files[packed] = {digest_of_file(place), place};
    }
  }

  static constexpr std::uintmax_t largest_script = 16 << 20;

  Product product_;
  ExternalBuild build_;
  const Case& instance_;
  const Compilers& compilers_;
  std::vector<Root> roots_{{build_.folder, ExternalBuild::packed_build}};  // and then the sources
  std::vector<Root> others_;
  Root cmake_;
  Root modules_;
  std::set<fs::path> added_;
  std::set<fs::path> ignored_;
  std::set<std::string> scripts_;  // the texts that tests name, whose paths must follow them
  std::vector<std::string> test_files_;
};

}  // namespace

void require_portable_command(const Case& instance) {
  const Program& program = *instance.program;
  if (program.jit)
    throw InputError(instance.name + " cannot travel in a bundle, because `jit` needs the toolkits themselves");
  if (!program.command) return;
  if (program.command->mentions("ctest"))
    throw InputError(instance.name + " cannot travel in a bundle, because it runs ctest; use `cmake` under `program`");
  if (!program.folder.empty() && (!program.build || program.command->mentions("WARPCHECK_CASE_DIR")))
    throw InputError(instance.name +
                     " cannot travel in a bundle until `data` lists the files and folders that its command reads");
}

Product packed_external_build(Product product, const ExternalBuild& build, const Case& instance,
                              const Compilers& compilers) {
  return Packer(std::move(product), build, instance, compilers).pack();
}

}  // namespace warpcheck
