#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "spec/project.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {

using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// A temporary project, which is the working folder while it lives.
class Scratch : public testing::Test {
 protected:
  Scratch() { fs::current_path(folder_.path()); }
  ~Scratch() override { fs::current_path(previous_); }

  static void write(const fs::path& name, std::string_view text) { write_file(fs::absolute(name), text); }

  static std::vector<Case> instances_of(std::string_view yaml) {
    write("cases/c.yaml", yaml);
    return load_cases(load_config({}), {"c"});
  }

  static Case case_of(std::string_view yaml) { return instances_of(yaml).at(0); }

  static Names names_of(const std::vector<Case>& instances) {
    Names names;
    for (const Case& instance : instances) names.push_back(instance.name);
    return names;
  }

  template <class Load>
  static std::string refusal(Load load) {
    try {
      load();
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  // Less the file's name.
  static std::string mistakes_in(std::string_view yaml) {
    return replace_all(refusal([&] { instances_of(yaml); }), "cases/c.yaml:", "");
  }

  // `§` stands just before the one mistake.
  static void expect_mistake(const std::string& marked, const std::string& message) {
    const std::string before = marked.substr(0, marked.find("§"));
    const std::string place = std::to_string(std::ranges::count(before, '\n') + 1) + ":" +
                              std::to_string(before.size() - before.rfind('\n')) + ": ";
    EXPECT_THAT(mistakes_in(replace_all(marked, "§", "")),
                testing::AllOf(StartsWith(place), HasSubstr(message), testing::Not(HasSubstr("\n"))))
        << marked;
  }

 private:
  fs::path previous_ = fs::current_path();
  TempFolder folder_;
};

// A sound kernel case, to which a test adds keys.
inline const std::string small_case =
    "source: k\nbuffers: {y: {type: int, count: 4}}\nlaunch: {kernel: k, args: [y]}\n";

}  // namespace warpcheck
