#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "support/files.hpp"

namespace warpcheck {

// A case's sources as a reproducer's folder holds them: one unit as text to paste, and the other files at their
// places relative to each other.
class SourceTree {
 public:
  explicit SourceTree(const Case& instance);

  // That of the unit that holds the most of what the case launches. Empty if there is only PTX.
  const std::string& text() const { return text_; }
  // Whether host code below that text can name each kernel and symbol, and link with the other units.
  bool text_has_everything() const { return has_everything_; }
  bool has_main() const;
  std::vector<std::string> other_units() const;
  std::vector<std::string> flags() const;
  // C++ that brings in what a `check` can call.
  std::string reference() const;
  // Of a file that the case names.
  std::string place_of(const fs::path& file) const;

  // Throws an InputError if the folder has a file of the same name.
  void copy_files(const fs::path& folder) const;

 private:
  void choose_unit();
  void find_files();

  const Case& case_;
  bool has_checks_;
  std::string text_;
  std::optional<std::string> pasted_file_;
  bool has_everything_ = false;
  std::vector<fs::path> files_;
  fs::path root_;  // what the reproducer's folder stands for
};

}  // namespace warpcheck
