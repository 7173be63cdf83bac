#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"
#include "model/run_part.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace warpcheck {

// Reads a record or an export one line at a time. A bad line throws an InputError that gives the line's position.
class RecordReader {
 public:
  enum class Line {
    result,
    part,
    cut_off,  // a last line that its writer did not finish; result() has the fields before the cut
    end,
  };

  // JSON takes up to six bytes for each byte of a result's output.
  static constexpr std::size_t longest_line = 8 * largest_kept_output;

  // "-" is standard input.
  explicit RecordReader(const fs::path& file);
  // Parses `lines`, which the caller has already read from `file`. The path is used only in messages.
  RecordReader(const fs::path& file, std::string lines) : position_{file.string(), 0}, buffer_(std::move(lines)) {}

  Line next();
  const Result& result() const { return result_; }
  const RunPart& part() const { return part_; }
  const Position& position() const { return position_; }
  // Returns the keys in result lines that this version does not know and has ignored.
  const std::set<std::string>& unknown_keys() const { return unknown_keys_; }

 private:
  bool read_line();
  bool read_more();
  Line parse_line();
  void normalise_start(std::string& started);

  FileDescriptor file_;
  Position position_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::string_view line_;
  bool line_ended_ = true;
  std::string scratch_;

  Result result_;
  RunPart part_;
  std::set<std::string> unknown_keys_;
  std::string last_start_;
};

}  // namespace warpcheck
