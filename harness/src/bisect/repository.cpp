#include "bisect/repository.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

Finished try_git(const fs::path& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "--literal-pathspecs"});
  Environment environment = without_git_variables();
  environment["GIT_TERMINAL_PROMPT"] = "0";
  return run_command({words, folder, environment}, {Seconds(3600), Capture::Errors::separate, 256 << 20});
}

std::string git(const fs::path& folder, const std::vector<std::string>& words) {
  const Finished finished = try_git(folder, words);
  if (!finished.success()) throw HostError(fmt::format("git {}: {}", shell_command(words), trim(finished.errors)));
  return std::string(trim(finished.output));
}

bool has_commit(const fs::path& checkout, const std::string& commit) {
  return fs::exists(checkout / ".git") && try_git(checkout, {"cat-file", "-e", commit}).success();
}

// A clone that shares the objects costs nothing, and unlike a worktree it leaves no entry in the user's repository.
std::string check_out_from(const fs::path& source, const std::string& commit, const fs::path& folder) {
  if (!has_commit(folder, commit)) {
    fs::remove_all(folder);
    git(source, {"clone", "--shared", "--no-checkout", "--origin=origin", ".", folder});
    // A shallow repository shares nothing, and its clone has only the branches.
    git(folder, {"fetch", "--update-shallow", "--no-recurse-submodules", "origin", commit});
    // The addresses of submodules may be relative to this one.
    if (const Finished upstream = try_git(source, {"remote", "get-url", "origin"}); upstream.success())
      git(folder, {"remote", "set-url", "origin", std::string(trim(upstream.output))});
    // A partial clone gets the files of old commits from there.
    if (try_git(source, {"config", "remote.origin.promisor"}).success())
      git(folder, {"config", "remote.origin.promisor", "true"});
  }
  git(folder, {"checkout", "--force", "--detach", "--no-recurse-submodules", commit});
  git(folder, {"clean", "-ffdx"});

  for (const std::string& entry : split(git(folder, {"ls-files", "--stage", "-z"}), '\0')) {
    if (!entry.starts_with("160000 ")) continue;
    const std::string wanted = split(entry, ' ').at(1);
    const std::string path = entry.substr(entry.find('\t') + 1);
    if (has_commit(source / path, wanted)) {
      if (std::string fault = check_out_from(source / path, wanted, folder / path); !fault.empty()) return fault;
      continue;
    }
    const Finished update = try_git(folder, {"submodule", "update", "--init", "--recursive", "--force", "--", path});
    // The user does without a submodule whose folder is empty.
    if (!update.success() && !(fs::is_directory(source / path) && fs::is_empty(source / path)))
      return fmt::format("the submodule {} cannot be had: {}", path, trim(update.errors));
  }
  return "";
}

}  // namespace

Environment without_git_variables() {
  Environment environment;
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"})
    environment[name] = std::nullopt;
  return environment;
}

Repository::Repository(const fs::path& folder) {
  if (!find_program("git")) throw HostError("bisect needs git, which is not on PATH");
  const Finished found = try_git(folder, {"rev-parse", "--show-toplevel"});
  if (!found.success())
    throw InputError(fmt::format("bisect needs the case to be in a git checkout, and git says of {}:\n{}",
                                 folder.native(), trim(found.errors)));
  top_ = fs::canonical(first_line(found.output));
}

std::string Repository::advice_if_shallow() const {
  return git(top_, {"rev-parse", "--is-shallow-repository"}) == "true"
             ? "this clone is shallow, so run `git fetch --unshallow`"
             : "";
}

std::string Repository::commit_named(const std::string& revision, const std::string& origin) const {
  if (!revision.starts_with('-')) {
    const Finished found = try_git(top_, {"rev-parse", "--verify", "--quiet", revision + "^{commit}"});
    if (found.success()) return std::string(trim(found.output));
  }
  const std::string advice = advice_if_shallow();
  throw InputError(fmt::format("'{}' ({}) is no commit of {}; {}", revision, origin, top_.native(),
                               advice.empty() ? "fetch it, or name the range with --good and --bad" : advice));
}

bool Repository::is_ancestor(const std::string& older, const std::string& newer) const {
  return try_git(top_, {"merge-base", "--is-ancestor", "--", older, newer}).success();
}

std::vector<Commit> Repository::commits_between(const std::string& good, const std::string& bad) const {
  if (!is_ancestor(good, bad)) {
    const std::string base(trim(try_git(top_, {"merge-base", good, bad}).output));
    const std::string advice = base == bad     ? "it is the newer of the two"
                               : !base.empty() ? fmt::format("they parted at {0:.12}, so try --good {0:.12}", base)
                                               : advice_if_shallow();
    throw InputError(fmt::format("the good commit {:.12} is not an ancestor of the bad commit {:.12}; {}", good, bad,
                                 advice.empty() ? "they have nothing in common" : advice));
  }
  std::vector<Commit> commits;
  for (const std::string& line :
       split(git(top_, {"rev-list", "--topo-order", "--reverse", "--parents", good + ".." + bad, "--"}), '\n')) {
    const std::vector<std::string> ids = split(trim(line), ' ');
    if (const std::string advice = ids.size() == 1 ? advice_if_shallow() : ""; !advice.empty())
      throw InputError(fmt::format("the parents of {:.12} are missing; {}", ids[0], advice));
    commits.push_back({ids[0], {ids.begin() + 1, ids.end()}});
  }
  return commits;
}

std::string Repository::subject_of(const std::string& commit) const {
  return git(top_, {"log", "-1", "--no-show-signature", "--format=%s", commit, "--"});
}

bool Repository::tracks(const fs::path& path) const {
  return !try_git(top_, {"ls-files", "--recurse-submodules", "--", fs::weakly_canonical(path)}).output.empty();
}

std::string Repository::check_out(const std::string& commit, const fs::path& folder) const {
  return check_out_from(top_, commit, folder);
}

}  // namespace warpcheck
