#pragma once

#include <cstddef>
#include <vector>

namespace warpcheck {

// How likely each commit is to have raised a test's rate of failure, given the tries so far. Neither the rate before it
// nor the rate after it is known. The first "commit" stands for a cause that all commits have, such as the driver.
class Belief {
 public:
  // For each commit, whether it has each other one among its ancestors, counting itself.
  using Ancestry = std::vector<std::vector<bool>>;

  explicit Belief(const Ancestry& ancestry);

  void observe(std::size_t commit, bool has_failed);
  std::vector<double> probabilities() const;
  // Returns how much a try of each commit is expected to tell about the cause.
  std::vector<double> information() const;

 private:
  const Ancestry& ancestry_;
  std::vector<std::vector<double>> weights_;  // by cause and pair of rates; they add up to 1
};

}  // namespace warpcheck
