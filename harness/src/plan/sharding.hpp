#pragma once

#include <map>
#include <string>

#include "model/run_part.hpp"

namespace warpcheck {

// Says which tests belong to a shard. The answer depends on nothing but a test's name and the times that all shards
// were given, so that shards agree even if their hosts find different tests.
class Sharding {
 public:
  Sharding() = default;
  // `seconds` is by case_name.
  Sharding(Shard shard, const std::map<std::string, double>& seconds);

  const Shard& shard() const { return shard_; }
  bool is_whole() const { return shard_.count == 1; }
  bool holds(const std::string& case_name) const;

 private:
  Shard shard_;
  std::map<std::string, unsigned> balanced_;
};

}  // namespace warpcheck
