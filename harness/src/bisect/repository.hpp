#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bisect/search.hpp"
#include "support/process.hpp"

namespace warpcheck {

// Unsets the variables by which a hook or a CI job would point git at the user's checkout, wherever it runs.
Environment without_git_variables();

// The user's checkout, which is only ever read.
class Repository {
 public:
  // Throws an InputError if the folder is in no git checkout.
  explicit Repository(const fs::path& folder);

  const fs::path& top() const { return top_; }
  // Returns the commit's whole id. `origin` says, for the error, where the revision is from.
  std::string commit_named(const std::string& revision, const std::string& origin) const;
  bool is_ancestor(const std::string& older, const std::string& newer) const;
  // Returns the commits that `bad` has and `good` lacks, each after its parents.
  std::vector<Commit> commits_between(const std::string& good, const std::string& bad) const;
  std::string subject_of(const std::string& commit) const;
  // Returns whether git tracks the file, or any file in the folder.
  bool tracks(const fs::path& path) const;

  // Makes `folder` a clone that holds exactly the commit, with its submodules. Returns why a submodule cannot be had,
  // or else an empty string.
  std::string check_out(const std::string& commit, const fs::path& folder) const;

 private:
  std::string advice_if_shallow() const;

  fs::path top_;
};

}  // namespace warpcheck
