#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bisect/repository.hpp"
#include "model/case.hpp"
#include "model/config.hpp"
#include "model/result.hpp"
#include "model/run_part.hpp"
#include "support/cache.hpp"

namespace warpcheck {

struct CommitRun {
  std::vector<Result> results;
  std::string complaint;    // what was said besides the results
  bool is_refused = false;  // the commit lacks the test, a submodule or a sound case
  Packages packages;
};

// Runs warpcheck on any commit, in a checkout and with a history of its own. The checkout has the same path each time,
// so the compiler cache serves every commit and every later bisection.
class CommitRunner {
 public:
  // Throws an InputError if the cases would test the user's own files, whatever the commit.
  CommitRunner(const Repository& repository, const Config& config, const std::vector<Case>& cases, const Cache& cache);
  CommitRunner(const CommitRunner&) = delete;
  CommitRunner& operator=(const CommitRunner&) = delete;
  ~CommitRunner();

  // `words` are the command, what it is to run, and its flags.
  CommitRun run(const std::string& commit, std::vector<std::string> words) const;
  // Returns a digest of the files that commits get from the user's checkout.
  Digest lent_files() const;
  // Returns a folder of the user's checkout that pip has installed as a copy, or else an empty string.
  const std::string& installed_copy() const { return installed_copy_; }

 private:
  fs::path own_copy_of(const fs::path& path) const;
  void lend(const fs::path& path);
  void refuse_users_files(const fs::path& yaml) const;
  void follow_variables();
  void follow_pythons_path();

  const Repository& repository_;
  const fs::path config_file_;
  fs::path folder_;
  std::optional<FolderLock> lock_;
  fs::path checkout_;
  std::vector<fs::path> lent_;  // a commit that lacks one of these gets today's
  std::string installed_copy_;
  Environment environment_ = without_git_variables();
};

}  // namespace warpcheck
