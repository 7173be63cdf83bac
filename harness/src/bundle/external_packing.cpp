#include "bundle/external_packing.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "bundle/bundle_index.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "toolchain/executable.hpp"
#include "toolchain/external/external_build.hpp"

namespace warpcheck {
namespace {

// Returns whether an entry of a build folder serves only to build. A test's data may have any extension.
bool is_scaffolding(const fs::path& path) {
  static const RE2 name(
      R"(/(CMakeFiles|Testing/Temporary|\.cmake|[^/]*-subbuild|Makefile|CMakeCache\.txt|warpcheck-witness\.h|\.ninja_\w*|build\.ninja)$)",
      RE2::Latin1);
  if (RE2::PartialMatch(path.native(), name)) return true;
  if (path.extension() != ".o" && path.extension() != ".a") return false;
  std::string start(4, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == "\177ELF" || start == "!<ar";
}

class Packer {
 public:
  Packer(Product product, const Case& instance, const Toolkit& toolkit, const Cache& cache)
      : product_(std::move(product)),
        instance_(instance),
        toolkit_(toolkit),
        cache_(cache),
        build_(ExternalBuild::of(product_)) {
    roots_.emplace_back(build_.folder, ExternalBuild::packed_build);
    if (const auto& cmake = instance.program->cmake)
      roots_.emplace_back(fs::canonical(instance.folder() / cmake->source), ExternalBuild::packed_sources);
  }

  Product pack() {
    const FolderLock lock(build_.folder, FolderLock::Kind::shared);
    const std::string custom = try_read_file(fs::path(build_.folder) / "CTestCustom.cmake").value_or("");
    if (const std::string path = baked_path_in(custom); !path.empty() && instance_.program->cmake)
      refuse_to_travel("its CTestCustom.cmake holds the path " + path);
    add(build_.folder, ExternalBuild::packed_build);
    for (CmakeTest& test : build_.tests) {
      if (!test.command.empty() && !test.is("DISABLED")) require_portable(test);
      test.for_each_text([&](std::string& text) { relocate(text); });
    }
    build_.folder = fs::path(ExternalBuild::unpacked_root) / ExternalBuild::packed_build;
    build_.library_path = fs::path(ExternalBuild::unpacked_root) / ExternalBuild::packed_libraries;
    build_.environment.clear();
    build_.store_in(product_, cache_);
    return std::move(product_);
  }

 private:
  [[noreturn]] void refuse_to_travel(const std::string& why) const {
    throw LateInputError(fmt::format("{} cannot travel in a bundle: {}", instance_.name, why));
  }

  void require_portable(const CmakeTest& test) const {
    const fs::path program = test.command[0];
    const std::string advice = "; leave it out with `exclude_tests`";
    std::error_code unrelated;
    if (program.filename() == "cmake" || program.filename() == "ctest" ||
        fs::equivalent(program, toolkit_.nvcc, unrelated))
      refuse_to_travel(fmt::format("the test {} runs {}{}", test.name, program.filename().string(), advice));
    for (const std::string& word : test.command) {
      if (!word.starts_with('/') || !fs::is_regular_file(word, unrelated) || is_host_binary(word)) continue;
      const std::string text = read_file(word);
      if (const std::string path = baked_path_in(text);
          !path.empty() && (text.starts_with("#!") || word.ends_with(".py") || word.ends_with(".sh")))
        refuse_to_travel(fmt::format("the script of the test {} holds the path {}{}", test.name, path, advice));
    }
  }

  // Returns a path into the build or the sources. Those of source files are passed over, as __FILE__ gives them.
  std::string baked_path_in(std::string_view text) const {
    static const RE2 source_file(R"(\.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx|inl|inc|ipp|tpp)\b)", RE2::Latin1);
    for (const auto& root : roots_) {
      const RE2 path(fmt::format(R"(({}(?:/[^\x00\n]*)?)(?:[^\w.-]|$))", RE2::QuoteMeta(root.first)), RE2::Latin1);
      re2::StringPiece rest(text.data(), text.size());
      for (std::string found; RE2::FindAndConsume(&rest, path, &found);) {
        if (!RE2::PartialMatch(found.substr(root.first.size()), source_file)) return shorten(found, 200);
      }
    }
    return {};
  }

  // Carries the sources that the text names, and makes its paths point into the bundle.
  void relocate(std::string& text) {
    for (const auto& [root, packed] : roots_) {
      const RE2 path(fmt::format(R"({}(/[^:;]*|$|[:;]))", RE2::QuoteMeta(root)), RE2::Latin1);
      re2::StringPiece rest(text);
      for (std::string below; packed == ExternalBuild::packed_sources && RE2::FindAndConsume(&rest, path, &below);) {
        const fs::path relative = below.starts_with('/') ? fs::path("." + below).lexically_normal() : ".";
        if (*relative.begin() == "..")
          refuse_to_travel(fmt::format("a test names {}{}, outside the project", root, below));
        // A script may import its neighbours, and a path with no file may be the start of several names.
        const bool is_alone = fs::exists(root / relative) && relative.extension() != ".py";
        const fs::path carried = is_alone ? relative : relative.parent_path();
        add(root / carried, (packed / carried).lexically_normal());
      }
      text = replace_all(text, root, (fs::path(ExternalBuild::unpacked_root) / packed).native());
    }
  }

  void add(const fs::path& path, const fs::path& name) {
    if (!added_.insert(name).second) return;
    if (fs::is_directory(path)) {
      for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
        const bool is_foreign =
            entry.is_directory() &&
            (entry.path().filename() == ".git" || fs::exists(entry.path() / bundle_mark) ||
             is_below(entry, cache_.root()) ||
             (*name.begin() == ExternalBuild::packed_sources && fs::exists(entry.path() / "CMakeCache.txt")));
        const bool is_a_loop = entry.is_symlink() && entry.is_directory() && is_below(entry, path);
        const bool is_needless = *name.begin() == ExternalBuild::packed_build && is_scaffolding(entry);
        if (!is_needless && !is_foreign && !is_a_loop) add(entry, name / entry.path().filename());
      }
    } else if (fs::is_regular_file(path)) {
      product_.files[name] = {digest_of_file(path), path};
      if (is_host_binary(path)) add_needs_of(path);
    }
  }

  void add_needs_of(const fs::path& binary) {
    const std::string name = binary.filename();
    if (const std::string path = baked_path_in(section_contents(binary, ".rodata")); !path.empty())
      refuse_to_travel(
          fmt::format("{} has the path {} compiled in; pass it as an argument of add_test() instead", name, path));
    if (needed_libraries(binary).empty()) return;

    static const RE2 needed(R"((?m)^\s*(\S+) => (.*)$)", RE2::Latin1);
    const std::string path = build_.library_path + ":" + environment_variable("LD_LIBRARY_PATH").value_or("");
    const Finished loader = run_command({{"ldd", binary}, {}, {{"LD_LIBRARY_PATH", path}}});
    re2::StringPiece rest(loader.output);
    for (std::string library, place; RE2::FindAndConsume(&rest, needed, &library, &place);) {
      if (belongs_to_the_host(fs::path(library).filename())) continue;
      if (place == "not found") refuse_to_travel(fmt::format("{} needs {}, which is not found", name, library));
      place.resize(place.rfind(" (0x"));
      const fs::path packed = fs::path(ExternalBuild::packed_libraries) / library;
      if (added_.insert(packed).second) product_.files[packed] = {digest_of_file(place), place};
    }
  }

  Product product_;
  const Case& instance_;
  const Toolkit& toolkit_;
  const Cache& cache_;
  ExternalBuild build_;
  std::vector<std::pair<std::string, fs::path>> roots_;  // each with its folder in the product
  std::set<fs::path> added_;
};

}  // namespace

void require_portable_command(const Case& instance) {
  const Program& program = *instance.program;
  if (!program.command) return;
  if (program.command->mentions("ctest"))
    throw InputError(instance.name + " cannot travel in a bundle, because it runs ctest; use `cmake` under `program`");
  if (!program.folder.empty() && (!program.build || program.command->mentions("WARPCHECK_CASE_DIR")))
    throw InputError(instance.name +
                     " cannot travel in a bundle until `data` lists the files and folders that its command reads");
}

Product packed_external_build(Product product, const Case& instance, const Toolkit& toolkit, const Cache& cache) {
  return Packer(std::move(product), instance, toolkit, cache).pack();
}

}  // namespace warpcheck
