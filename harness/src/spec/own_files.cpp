#include "spec/own_files.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "model/flag.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// `#include MACRO` is not expanded. Instead, every macro that is the name of a header counts as included.
void add_header_named_by_macro(std::string_view definition, std::vector<Include>& found) {
  static const RE2 header(R"re(["<]([^"<>]+\.(?:h|hh|hpp|cuh|cu|inc|inl))\\?[">]\s*$)re", RE2::Latin1);
  if (std::string name; RE2::PartialMatch(definition, header, &name)) found.push_back({name, true});
}

// Adds the archives, objects and libraries that the flags name by a path relative to the case.
void add_linker_inputs(const std::vector<std::string>& flags, const fs::path& folder, std::vector<fs::path>& files) {
  if (flags.empty()) return;
  std::vector<std::string> words =
      split(replace_all(replace_all(join(flags, ","), "-Xlinker=", ""), "-Xlinker,", ""), ',');
  std::erase(words, "-Wl");
  std::vector<std::string> names = flag_values(words, {Flag::Kind::file});
  for (const std::string& place : flag_values(words, {Flag::Kind::library_folder})) {
    for (const std::string& library : flag_values(words, {Flag::Kind::library})) {
      for (const std::string& file :
           {library.substr(library.starts_with(':') ? 1 : 0), "lib" + library + ".so", "lib" + library + ".a"})
        names.push_back(fs::path(place) / file);
    }
  }
  for (const std::string& name : names) {
    std::error_code unusable;
    if (!name.starts_with('/') && is_linker_input(name) && fs::is_regular_file(folder / name, unusable))
      files.push_back((folder / name).lexically_normal());
  }
}

// Ignores #if directives. An extra header is harmless: it only makes case_hash change more often.
std::vector<Include> scan_includes(std::string_view text) {
  std::vector<Include> found;
  for (std::size_t hash = 0; (hash = text.find('#')) != std::string_view::npos;) {
    const std::string_view line = first_line(text.substr(hash + 1));
    text.remove_prefix(hash + 1 + line.size());
    if (trim(line).starts_with("define")) add_header_named_by_macro(line, found);
    if (!trim(line).starts_with("include")) continue;
    const std::string_view operand = trim(trim(line).substr(std::string_view("include").size()));
    const bool quoted = operand.starts_with('"');
    const std::size_t end = operand.find(quoted ? '"' : '>', 1);
    if ((quoted || operand.starts_with('<')) && end != std::string_view::npos) {
      found.push_back({std::string(operand.substr(1, end - 1)), quoted});
    }
  }
  return found;
}

// Collects files without duplicates, in the order in which they are found.
class HeaderSearch {
 public:
  HeaderSearch(const fs::path& case_folder, const std::vector<std::string>& include_folders)
      : case_folder_(case_folder) {
    for (const std::string& folder : include_folders) folders_.push_back(case_folder / folder);
  }

  const std::vector<fs::path>& found() const { return found_; }

  bool add(const fs::path& path) {
    fs::path file = path.lexically_normal();
    std::error_code error;
    if (seen_.contains(file)) return true;
    if (!fs::is_regular_file(file, error)) return false;
    seen_.insert(file);
    found_.push_back(std::move(file));
    return true;
  }

  void follow(const Include& include, const fs::path& includer_folder) {
    if (include.quoted && (add(includer_folder / include.name) || add(case_folder_ / include.name))) return;
    for (const fs::path& folder : folders_) {
      if (add(folder / include.name)) return;
    }
  }

 private:
  fs::path case_folder_;
  std::vector<fs::path> folders_;
  std::vector<fs::path> found_;
  std::set<std::string> seen_;
};

void add_program_data(const fs::path& path, std::vector<fs::path>& files) {
  if (!fs::is_directory(path)) return files.push_back(path);
  std::set<fs::path> inside;
  for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) inside.insert(entry.path());
  }
  files.insert(files.end(), inside.begin(), inside.end());
}

}  // namespace

const std::vector<Include>& FileIndex::includes(const fs::path& file) {
  return includes_.get(file, [&] { return scan_includes(read_file(file)); });
}

Digest FileIndex::digest(const fs::path& file) {
  return digests_.get(file, [&] { return digest_of_file(file); });
}

void FileIndex::add_sources(const Sources& sources, const fs::path& folder, std::vector<fs::path>& files) {
  // An absolute -isystem folder is taken to be the machine's, like the toolkit's own headers.
  std::vector<std::string> folders = flag_values(sources.flags, {Flag::Kind::system_folder});
  std::erase_if(folders, [](const std::string& path) { return path.starts_with('/'); });
  std::ranges::move(flag_values(sources.flags, {Flag::Kind::quote_folder, Flag::Kind::include_folder}),
                    std::inserter(folders, folders.begin()));
  add_linker_inputs(sources.flags, folder, files);
  std::vector<Include> direct = scan_includes(sources.source ? std::string_view(sources.source->text) : "");
  for (const std::string& name : flag_values(sources.flags, {Flag::Kind::forced_include}))
    direct.push_back({name, true});
  for (const std::string& definition : flag_values(sources.flags, {Flag::Kind::define}))
    add_header_named_by_macro(definition, direct);
  for (const std::string& name : flag_values(sources.flags, {Flag::Kind::file})) {
    if (!is_linker_input(name)) direct.push_back({name, true});
  }
  if (direct.empty() && sources.files.empty()) return;

  Hasher key;
  key.add(folder.native()).add(folders).add(sources.files);
  for (const Include& include : direct) key.add(include.name).add(include.quoted ? 1 : 0);
  const std::vector<fs::path> closure = closures_.get(key.digest(), [&] {
    HeaderSearch search(folder, folders);
    for (const std::string& name : sources.files) search.add(folder / name);
    for (const Include& include : direct) search.follow(include, folder);
    for (std::size_t next = 0; next < search.found().size(); ++next) {
      const fs::path file = search.found()[next];
      for (const Include& include : includes(file)) search.follow(include, file.parent_path());
    }
    return search.found();
  });
  files.insert(files.end(), closure.begin(), closure.end());
}

MacroNames FileIndex::compiler_macros(const Sources& sources, const fs::path& folder) {
  MacroNames names = compiler_macros_in((sources.source ? sources.source->text : "") + "\n" + join(sources.flags, " "));
  std::vector<fs::path> files;
  add_sources(sources, folder, files);
  for (const fs::path& file : files)
    names.merge(MacroNames(macros_.get(file, [&] { return compiler_macros_in(read_file(file)); })));
  return names;
}

std::vector<fs::path> FileIndex::own_files(const Case& instance) {
  std::vector<fs::path> files;
  const fs::path folder = instance.folder();
  add_sources(instance.sources, folder, files);
  Sources reference = instance.reference;
  if (instance.has_translated_reference())
    reference.flags.insert(reference.flags.end(), instance.sources.flags.begin(), instance.sources.flags.end());
  add_sources(reference, folder, files);
  for (const Datum& datum : instance.data) {
    for (const ValueSource* source : {&datum.initial, &datum.expect.values}) {
      if (source->kind == ValueSource::Kind::file && (!datum.expect.is_golden || fs::exists(source->file)))
        files.push_back(source->file);
    }
  }
  if (instance.program) {
    if (const auto& cmake = instance.program->cmake) {
      for (const std::string& part : {std::string(), cmake->folder})
        files.push_back((folder / cmake->source / part / "CMakeLists.txt").lexically_normal());
      for (const fs::path& file : cmake->preset ? cmake->preset->files : std::vector<fs::path>())
        files.push_back((folder / cmake->source / file.lexically_relative(instance.cmake_source())).lexically_normal());
    }
    for (const std::string& name : instance.program->data) add_program_data((folder / name).lexically_normal(), files);
  }
  std::set<std::string> seen;
  std::erase_if(files, [&](const fs::path& file) { return !seen.insert(file).second; });
  return files;
}

}  // namespace warpcheck
