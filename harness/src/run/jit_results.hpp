#pragma once

#include <functional>
#include <vector>

#include "model/result.hpp"
#include "model/toolkit.hpp"

namespace warpcheck {

// Holds back a lane's passes until its toolkit has made some code, since they say nothing of the toolkit otherwise.
class JitResults {
 public:
  // With a null `toolkit`, nothing is held back.
  JitResults(const Toolkit* toolkit, std::function<void(Result)> report)
      : unused_(toolkit), report_(std::move(report)) {}

  void add(Result result);
  void note_code_of_toolkit();
  // Reports what is still held back as skipped.
  void finish();

 private:
  const Toolkit* unused_;
  std::function<void(Result)> report_;
  std::vector<Result> held_;
};

}  // namespace warpcheck
