#pragma once

#include "support/process.hpp"

namespace warpcheck {

// Follows how full a GPU is. NVML cannot tell processes apart inside a container, so this is about the whole card. A
// process of its own asks, since a sick driver may never answer.
class MemoryGauge {
 public:
  explicit MemoryGauge(const std::string& gpu);

  // Returns the part that is now taken of the most memory that has been free, or 0 if that is unknown.
  double taken() const;

 private:
  TempFolder folder_;
  FileDescriptor reading_;
  Child child_;
};

// The body of that process, which keeps its latest reading at the start of its standard output.
int serve_as_gauge(const std::string& gpu);

}  // namespace warpcheck
