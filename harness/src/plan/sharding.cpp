#include "plan/sharding.hpp"

#include <algorithm>
#include <vector>

#include "support/hash.hpp"

namespace warpcheck {

Sharding::Sharding(Shard shard, const std::map<std::string, double>& seconds) : shard_(std::move(shard)) {
  std::multimap<double, std::string, std::greater<>> longest_first;
  for (const auto& [name, time] : seconds) longest_first.emplace(time, name);
  std::vector<double> loads(shard_.count);
  Hasher all;
  for (const auto& [time, name] : longest_first) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += time;
    balanced_[name] = static_cast<unsigned>(lightest - loads.begin()) + 1;
    all.add(name).add(balanced_[name]);
  }
  if (!seconds.empty()) shard_.times = all.digest().short_hex();
}

bool Sharding::holds(const std::string& case_name) const {
  const auto known = balanced_.find(case_name);
  return shard_.number == (known != balanced_.end() ? known->second : digest_of(case_name).low % shard_.count + 1);
}

}  // namespace warpcheck
