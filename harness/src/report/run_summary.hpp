#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "history/store/runs.hpp"
#include "report/result_words.hpp"
#include "report/style.hpp"
#include "support/version.hpp"

namespace warpcheck {

// The summary that a run prints at its end: groups of similar results, and a toolkit × device × driver grid.
class RunSummary {
 public:
  explicit RunSummary(Rerun rerun) : rerun_(std::move(rerun)) {}

  void add(const Result& result);
  std::string text(const Style& style) const;

 private:
  using Names = std::set<std::string, VersionLess>;
  struct Group {
    Result example;
    std::uint64_t results = 0;
    Names cases;
    Names toolkits;
    bool has_no_toolkit = false;  // in some lane on a GPU
    Names archs;
    std::set<std::string> devices;
    Names drivers;
  };

  std::string group_text(const Group& group, const Style& style) const;
  void note_duration(const Result& result);
  std::string slowest_text(const Style& style) const;
  std::string grid_text(const Style& style) const;

  Rerun rerun_;
  std::map<std::tuple<int, Cause, std::string>, Group> groups_;
  using Column = std::pair<std::string, std::string>;                        // a device, and a driver's release
  std::map<std::string, std::map<Column, StatusCounts>, VersionLess> grid_;  // by toolkit
  std::set<Column> columns_;
  std::vector<std::pair<double, std::string>> slowest_;  // milliseconds and names, slowest first
  bool has_named_driver_ = false;
  std::map<std::string, std::string> device_names_;
};

// "NVIDIA H100 GPU-8f2c01ab", "cpu"
std::string device_words(const std::string& id, const std::string& name);

}  // namespace warpcheck
