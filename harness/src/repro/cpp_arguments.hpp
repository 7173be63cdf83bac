#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/datum.hpp"
#include "model/kernel.hpp"
#include "model/launch.hpp"
#include "repro/cpp_values.hpp"

namespace warpcheck {

// Returns the name of the datum's rig::Array in a reproducer.
std::string cpp_name(const Datum& datum);

// Writes kernel arguments as C++.
class CppArguments {
 public:
  // `parts` collects the sections of rig.cu that the arguments need.
  CppArguments(const std::vector<Datum>& data, std::set<std::string>& parts) : data_(data), parts_(parts) {}

  // Returns an expression of exactly the parameter's size, since the launch copies its bytes. Adds what has to be
  // declared first to `statements`.
  std::string expression(Argument argument, const Parameter& parameter, std::vector<std::string>& statements);

  std::string address_of(const DatumPlace& place) const;

 private:
  // A struct has no literal. Its fields are assigned one by one, so that its padding keeps the poison.
  CppValue value_of(const Argument& argument);
  void assign(const std::string& name, const Argument& argument, std::vector<std::string>& statements);

  const std::vector<Datum>& data_;
  std::set<std::string>& parts_;
  int structs_ = 0;
};

}  // namespace warpcheck
