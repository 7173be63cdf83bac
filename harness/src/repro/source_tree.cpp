#include "repro/source_tree.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/flag.hpp"
#include "spec/flags.hpp"
#include "spec/own_files.hpp"
#include "suites/stage.hpp"
#include "support/text.hpp"
#include "toolchain/kernel_names.hpp"

namespace warpcheck {
namespace {

bool defines_main(const std::string& text) {
  static const RE2 definition(R"(\bint\s+main\s*\()", RE2::Latin1);
  return RE2::PartialMatch(text, definition);
}

std::vector<std::string> names_used_by(const Case& instance) {
  std::vector<std::string> names;
  for (const Launch& launch : instance.launches) names.push_back(bare_name(launch.kernel));
  for (const Datum& datum : instance.data) {
    if (datum.space == Datum::Space::symbol) names.push_back(bare_name(datum.name));
  }
  if (instance.program) names.emplace_back("main");
  return names;
}

}  // namespace

SourceTree::SourceTree(const Case& instance)
    : case_(instance), has_checks_(std::ranges::any_of(instance.data, [](const Datum& datum) {
        return datum.expect.kind == Expectation::Kind::check;
      })) {
  choose_unit();
  find_files();
}

bool SourceTree::has_main() const { return defines_main(text_); }

void SourceTree::choose_unit() {
  const std::vector<std::string> names = names_used_by(case_);
  const auto names_in = [&](const std::string& text) {
    return std::ranges::count_if(names, [&](const std::string& name) { return mentions(text, name); });
  };
  if (case_.sources.source) text_ = case_.sources.source->text;
  bool has_ptx = false;
  int mains = static_cast<int>(has_main());
  for (const std::string& file : case_.sources.files) {
    has_ptx = has_ptx || file.ends_with(".ptx");
    // In a program, nvcc gives a .cpp file to the host compiler alone.
    if (file.ends_with(".ptx") || (case_.program && !file.ends_with(".cu"))) continue;
    std::string text = read_file(case_.folder() / file);
    mains += static_cast<int>(defines_main(text));
    if (!text_.empty() && names_in(text) <= names_in(text_)) continue;
    text_ = std::move(text);
    pasted_file_ = file;
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  // A lone unit is assumed to have every name, since a name may come from a header or from token pasting.
  has_everything_ = !has_ptx && mains == static_cast<int>(has_main()) &&
                    (other_units().empty() || names_in(text_) == std::ssize(names));
}

void SourceTree::find_files() {
  Case sources = case_;
  sources.data.clear();
  sources.program.reset();
  if (!has_checks_) sources.reference = {};
  files_ = FileIndex().own_files(sources);
  for (fs::path& file : files_) file = file.lexically_normal();
  const fs::path pasted = (case_.folder() / pasted_file_.value_or("")).lexically_normal();
  std::erase(files_, pasted);

  std::vector<fs::path> spanned = files_;
  if (pasted_file_ && !files_.empty()) spanned.push_back(pasted);
  root_ = case_.folder().lexically_normal();
  for (const fs::path& file : spanned) {
    while (*file.lexically_relative(root_).begin() == "..") root_ = root_.parent_path();
  }
}

std::string SourceTree::place_of(const fs::path& file) const {
  return (case_.folder() / file).lexically_normal().lexically_relative(root_).lexically_normal();
}

std::vector<std::string> SourceTree::other_units() const {
  std::vector<std::string> units;
  if (case_.sources.source && pasted_file_) units.emplace_back("inline.cu");
  for (const std::string& file : case_.sources.files) {
    if (file != pasted_file_) units.push_back(place_of(file));
  }
  return units;
}

std::vector<std::string> SourceTree::flags() const {
  std::vector<std::string> flags = case_.sources.flags;
  if (has_checks_) {
    // Take only the reference's -I and -D flags. Its other flags are meant for the host compiler.
    for (const Flag& flag : parse_flags(case_.reference.flags)) {
      if (flag.is({Flag::Kind::include_folder, Flag::Kind::define}))
        flags.insert(flags.end(), flag.words.begin(), flag.words.end());
    }
    if (!has_flag(flags, Flag::Kind::dialect)) flags.emplace_back("-std=c++20");
  }
  if (files_.empty()) return flags;

  flags = rebase_flags(flags, case_.folder(), root_);
  for (std::string& flag : flags) flag = root_ == "/" ? flag : replace_all(flag, (root_ / "").native(), "./");
  // Add -I for the pasted file's original folder and the case's folder, so that its #includes still resolve.
  std::vector<std::string> first;
  for (const fs::path& folder : {fs::path(pasted_file_.value_or("")).parent_path(), fs::path()}) {
    const std::string flag = "-I" + place_of(folder);
    if (flag != "-I." && std::ranges::count(first, flag) == 0) first.push_back(flag);
  }
  flags.insert(flags.begin(), first.begin(), first.end());
  return flags;
}

std::string SourceTree::reference() const {
  std::string text;
  for (const std::string& file : case_.reference.files) {
    if (std::ranges::count(case_.sources.files, file) == 0) text += fmt::format("#include \"{}\"\n", place_of(file));
  }
  return std::string(
      trim(case_.reference.source && !case_.reference_is_own_source ? text + case_.reference.source->text : text));
}

void SourceTree::copy_files(const fs::path& folder) const {
  if (case_.sources.source && pasted_file_) write_file(folder / "inline.cu", case_.sources.source->text);
  for (const fs::path& file : files_) {
    const fs::path copy = folder / place_of(file);
    if (fs::exists(copy))
      throw InputError(fmt::format("{} has a name that the reproducer needs for itself; rename it", file.string()));
    make_folders(copy.parent_path());
    warpcheck::copy_files(file, copy);
  }
  if (case_.program) copy_program_data(case_, folder);
}

}  // namespace warpcheck
