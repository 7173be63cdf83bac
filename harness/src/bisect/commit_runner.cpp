#include "bisect/commit_runner.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "bisect/python_environment.hpp"
#include "history/record/record_reader.hpp"
#include "model/exit_code.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Prints the folders from which Python imports, with those of the projects that `pip install -e` has installed. The
// folder of a project that was installed as a copy has "copy " before it.
constexpr const char* list_pythons_folders = R"(
import importlib.metadata, json, sys, urllib.parse
print(*sys.path[1:], sep="\n")
for package in importlib.metadata.distributions():
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if "dir_info" in origin:
        folder = urllib.parse.unquote(urllib.parse.urlparse(origin["url"]).path)
        print(folder if origin["dir_info"].get("editable") else "copy " + folder)
)";

}  // namespace

CommitRunner::CommitRunner(const Repository& repository, const Config& config, const std::vector<Case>& cases,
                           const Cache& cache)
    : repository_(repository), config_file_(config.file) {
  const fs::path& top = repository.top();
  for (std::uint64_t number = 0; !lock_; ++number) {
    folder_ = cache.folder_of(Hasher().add("bisect").add(top.native()).add(number).digest());
    lock_ = FolderLock::if_free(folder_);
  }
  checkout_ = folder_ / "checkout" / top.filename();
  fs::remove_all(checkout_);

  // A project may have taken up warpcheck after the good commit, or keep its cases out of git.
  if (!config.file.empty()) {
    if (!is_below(top, config.file))
      throw InputError(fmt::format("{} lies outside {}, so it would lead to today's cases at every commit",
                                   config.file.native(), top.native()));
    refuse_users_files(config.file);
    lend(config.file);
    for (const fs::path& entry : fs::directory_iterator(config.file.parent_path())) {
      if (is_python_environment(entry)) lend(entry);
    }
  }
  std::set<fs::path> seen;
  for (const Case& instance : cases) {
    if (seen.insert(instance.file).second) {
      refuse_users_files(instance.file);
      if (instance.is_external() || !repository.tracks(instance.file)) lend(instance.file);
    }
    for (const fs::path& file : instance.own_files) {
      if (seen.insert(file).second && !repository.tracks(file)) lend(file);
    }
  }
  follow_variables();
  if (std::ranges::any_of(cases, &Case::is_external)) follow_pythons_path();
}

CommitRunner::~CommitRunner() {
  std::error_code left_to_prune;
  fs::remove_all(folder_, left_to_prune);
}

fs::path CommitRunner::own_copy_of(const fs::path& path) const {
  // A link to a file is itself a file of the checkout.
  const fs::path whole = fs::weakly_canonical(path.parent_path()) / path.filename();
  const fs::path inner = whole.lexically_relative(repository_.top());
  return *inner.begin() == ".." ? path : (checkout_ / inner).lexically_normal();
}

void CommitRunner::lend(const fs::path& path) {
  if (own_copy_of(path) != path) lent_.push_back(path);
}

void CommitRunner::refuse_users_files(const fs::path& yaml) const {
  const std::string text = read_file(yaml);
  const RE2 form(fmt::format(R"((?m)^[^#\n]*?({}(?:/[^\s"':,\]}}]*)?)(?:$|[\s"':,\]}}]))",
                             RE2::QuoteMeta(repository_.top().native())));
  re2::StringPiece rest(text);
  for (std::string path; RE2::FindAndConsume(&rest, form, &path);) {
    if (repository_.tracks(path))
      throw InputError(
          fmt::format("{} names {} by its absolute path, so every commit would test today's files; write "
                      "a relative path",
                      yaml.native(), path));
  }
}

// PATH and its kind would otherwise lead to the user's own files.
void CommitRunner::follow_variables() {
  const auto is_in_clone = [&](const fs::path& path) {
    const auto lends_it = [&](const fs::path& lent) { return is_below(lent, path); };
    return path.is_absolute() && is_below(repository_.top(), path) &&
           (std::ranges::any_of(lent_, lends_it) || repository_.tracks(path));
  };
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    std::vector<std::string> paths = split(environment_variable(name.c_str()).value_or(""), ':');
    if (name.starts_with("GIT_") || std::ranges::none_of(paths, is_in_clone)) continue;
    for (std::string& path : paths) path = is_in_clone(path) ? own_copy_of(path).native() : path;
    environment_[name] = join(paths, ":");
  }
}

// Python would otherwise import the user's own files, by way of PYTHONPATH or an editable install.
void CommitRunner::follow_pythons_path() {
  std::vector<std::string> pythons;
  for (const fs::path& path : lent_) {
    if (is_python_environment(path)) pythons.push_back(path / "bin/python");
  }
  if (find_program("python3")) pythons.emplace_back("python3");
  std::vector<std::string> folders;
  for (const std::string& python : pythons) {
    const Finished asked =
        run_command({{python, "-c", list_pythons_folders}, folder_}, {.errors = Capture::Errors::separate});
    for (const std::string& line : split(asked.output, '\n')) {
      if (line.starts_with('/') && repository_.tracks(line)) folders.push_back(own_copy_of(line));
      if (line.starts_with("copy ") && repository_.tracks(line.substr(5))) installed_copy_ = line.substr(5);
    }
  }
  if (folders.empty()) return;
  folders.push_back(environment_variable("PYTHONPATH").value_or(""));
  environment_["PYTHONPATH"] = search_path(folders);
}

Digest CommitRunner::lent_files() const {
  Hasher all;
  for (const fs::path& file : lent_) {
    if (fs::is_regular_file(file)) all.add(digest_of_file(file));
  }
  return all.digest();
}

CommitRun CommitRunner::run(const std::string& commit, std::vector<std::string> words) const {
  if (std::string fault = repository_.check_out(commit, checkout_); !fault.empty()) return {{}, std::move(fault), true};
  for (const fs::path& path : lent_) {
    const fs::path copy = own_copy_of(path);
    if (fs::exists(fs::symlink_status(copy))) continue;
    make_folders(copy.parent_path());
    is_python_environment(path) ? overlay_python_environment(path, copy)
    : fs::is_directory(path)    ? fs::create_symlink(path, copy)
                                : copy_files(path, copy);
  }
  const fs::path here = fs::current_path();
  const fs::path working_folder = is_below(repository_.top(), here) ? own_copy_of(here) : checkout_;
  make_folders(working_folder);

  const TempFolder outputs(folder_);
  const fs::path record = outputs / "record.jsonl";
  if (words.at(1).starts_with('/')) words[1] = own_copy_of(words[1]);
  // It would be taken for a flag, whereas a glob is not.
  if (words[1].starts_with('-')) words[1][0] = '?';
  words.insert(words.begin(), own_executable());
  words.insert(words.end(), {"--json", "--db", outputs / "history.db", "--record", record, "--revision", commit});
  if (!config_file_.empty()) words.insert(words.end(), {"--config", own_copy_of(config_file_)});
  // The run has its own limits on each build and test.
  const Finished child = run_command({words, working_folder, environment_}, {Seconds(1e8), Capture::Errors::separate});
  if (!child.errors.empty()) log_verbose("run", trim(child.errors));

  const auto in_users_terms = [&](std::string_view text) {
    return replace_all(std::string(text), checkout_.native(), repository_.top().native());
  };
  CommitRun run{.complaint = child.errors.empty() ? "the run " + child.exit.text() : in_users_terms(trim(child.errors)),
                .is_refused = child.exit.code == static_cast<int>(ExitCode::bad_input)};
  if (!fs::exists(record) || child.exit.signal != 0) return run;
  RecordReader reader(record);
  for (RecordReader::Line line{}; (line = reader.next()) != RecordReader::Line::end;) {
    if (line != RecordReader::Line::result) continue;
    run.results.push_back(reader.result());
    run.results.back().detail = in_users_terms(reader.result().detail);
  }
  for (const auto& [instance, by_toolkit] : reader.part().packages) {
    for (const auto& [toolkit, packages] : by_toolkit) run.packages.insert(packages.begin(), packages.end());
  }
  return run;
}

}  // namespace warpcheck
