#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "support/files.hpp"

namespace warpcheck {

// Lays out a case's sources for a reproducer. One unit is pasted into the reproducer as text, and the other files are
// copied with their relative paths preserved.
class SourceTree {
 public:
  explicit SourceTree(const Case& instance);

  // Returns the text of the unit that mentions the most of the case's kernels and symbols. Empty if there is only PTX.
  const std::string& text() const { return text_; }
  // Returns whether host code appended to text() can name each kernel and symbol, and link with the other units.
  bool text_has_everything() const { return has_everything_; }
  bool has_main() const;
  std::vector<std::string> other_units() const;
  std::vector<std::string> flags() const;
  // Returns C++ that includes or defines the functions that a `check` can call.
  std::string reference() const;
  // Returns the path, inside the reproducer's folder, of a file that the case names.
  std::string place_of(const fs::path& file) const;

  // Copies the files that are not pasted. Throws an InputError if the folder already has a file of the same name.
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
  fs::path root_;  // the source folder that maps to the reproducer's folder
};

}  // namespace warpcheck
