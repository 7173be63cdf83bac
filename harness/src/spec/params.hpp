#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "spec/yaml.hpp"

namespace warpcheck {

// One combination of a case's parameters. It points into the document that they were read from.
struct Binding {
  std::string suffix;  // "[n=1,fn=sinf]", or empty
  std::map<std::string, const Yaml*, std::less<>> values;
};

// The axes of a case's `params`.
class Params {
 public:
  Params() = default;
  explicit Params(const Yaml& node);

  std::size_t combinations() const { return combinations_; }
  // Returns the combination with this index. The last axis varies fastest.
  Binding binding(std::size_t index) const;
  std::vector<std::string> names() const;
  // Returns every value of the named parameter, or an empty list if there is no such parameter.
  std::vector<std::string> values_of(const std::string& name) const;

 private:
  struct Axis {
    std::vector<std::string> names;
    std::vector<std::vector<const Yaml*>> rows;
  };

  static Axis read_axis(const YamlEntry& entry);

  std::vector<Axis> axes_;
  std::size_t combinations_ = 1;
};

// Returns a value as it appears in an instance's name or inside other text. A list's items are joined by commas.
std::string parameter_text(const Yaml& value);

// Returns the document without `params` and `x-` keys, and with each $name replaced. Subtracts the result's weight from
// `allowance`, and throws a Mistake if the allowance is exceeded.
Yaml substitute(const Yaml& document, const Binding& binding, std::size_t& allowance);

}  // namespace warpcheck
