#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "history/store/import.hpp"
#include "model/config.hpp"
#include "model/result.hpp"
#include "suites/junit_report.hpp"
#include "support/hash.hpp"

namespace warpcheck {

// Imports JUnit reports of another CI, each as one part of the same run.
class JunitImport {
 public:
  // `lane` holds what the reports cannot tell, such as the toolkit and the device. Without a `run`, dated reports make
  // the same run each time that they are imported.
  JunitImport(const std::vector<std::string>& files, Result lane, const Config& config, RunOrder order);

  // Imports one of the files. If it is refused, this marks the run as incomplete and throws an InputError.
  ImportSummary add(const std::string& file) const;

 private:
  struct Report {
    std::optional<Digest> digest;  // none if the file cannot be read
    std::optional<JunitReport> junit;
  };

  ImportSummary store(const std::string& file, const Result& lane, const TestAttempts& tests,
                      const std::string& gap) const;

  Result lane_;
  const Config& config_;
  RunOrder order_;
  std::map<std::string, Report> reports_;
  bool has_tests_ = false;
  bool has_a_run_ = false;  // a mistyped file name alone must not become the latest run
};

}  // namespace warpcheck
