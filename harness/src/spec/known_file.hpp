#pragma once

#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "model/config.hpp"
#include "model/result.hpp"
#include "spec/conditions.hpp"

namespace warpcheck {

// Reads a file that holds a list of `known` entries. One that does not exist yet holds none.
std::vector<WrittenKnownFailure> read_known_file(const std::filesystem::path& file);

// The file of `known` entries that `warpcheck accept` keeps.
class AcceptedFailures {
 public:
  // Takes the config's first file of entries that is not written by hand. Throws an InputError if there is none.
  explicit AcceptedFailures(const Config& config);

  // These two take all the chosen results of one run, and return how many lanes they added or dropped.
  std::size_t accept(const std::vector<Result>& results, const std::string& why);
  std::size_t drop_passing(const std::vector<Result>& results);
  // Drops the entries of instances that are not among these.
  std::size_t drop_all_but(const std::set<std::string>& instances);

  // Returns the passing results that an entry covers, because no key tells them from a failure.
  std::vector<const Result*> covered_passes(const std::vector<Result>& results) const;
  const std::filesystem::path& file() const { return file_; }
  // Writes the lanes as few entries, which cover no other lane.
  void save() const;

 private:
  struct Lane {
    std::string case_name;
    std::string why;
    Cause cause = Cause::mismatch;
    std::array<std::string, 4> where;  // the toolkit, arch, driver and device; each is empty if it does not apply

    bool covers(const Result& result) const;
    auto operator<=>(const Lane&) const = default;
  };

  std::filesystem::path file_;
  std::set<Lane> lanes_;
};

}  // namespace warpcheck
