#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// Returns whether a name or glob chooses an instance. For example, `a/b[n=1]` is chosen by `a/b`, `a`, `a/*` and
// `a/b[n=1]::Suite.Test`.
bool name_chooses(const std::string& wanted, const std::string& instance);

// The names and globs of a command line, indexed so that ten thousand of them need not be held against each instance.
class WantedNames {
 public:
  explicit WantedNames(const std::vector<std::string>& names);

  // Returns the names that choose the instance.
  std::vector<std::string> choosing(const std::string& instance) const;
  // Returns a few names, among which are all that choose the instance or one of its tests.
  std::vector<std::string> near(const std::string& instance) const;

 private:
  std::multimap<std::string, std::string, std::less<>> by_beginning_;
  std::vector<std::string> globs_;
};

// Returns whether `inner` names `outer` itself, one of its instances or one of its tests.
bool is_within(std::string_view inner, std::string_view outer);

}  // namespace warpcheck
