#pragma once

#include <random>
#include <string>

#include "data/generate.hpp"

namespace warpcheck {

// Makes a generator's choices. The standard's distributions differ between libraries, but its engines do not.
class Dice {
 public:
  Dice(std::uint64_t seed, std::uint64_t kernel) : engine_(random_stream(kernel, std::to_string(seed))) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool chance(int percent) { return static_cast<int>(below(100)) < percent; }
  template <class List>
  const typename List::value_type& any_of(const List& list) {
    return list[below(list.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace warpcheck
