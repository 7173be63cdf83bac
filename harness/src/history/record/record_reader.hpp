#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <sstream>
#include <string>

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
  RecordReader(const fs::path& file, std::string lines)
      : source_(std::make_unique<std::stringbuf>(std::move(lines))), position_{file.string(), 0} {}

  Line next();
  const Result& result() const { return result_; }
  const RunPart& part() const { return part_; }
  const Position& position() const { return position_; }
  // Returns the keys in result lines that this version does not know and has ignored.
  const std::set<std::string>& unknown_keys() const { return unknown_keys_; }

 private:
  bool read_line();
  Line parse_line();
  void normalise_start(std::string& started);

  std::unique_ptr<std::streambuf> source_;
  std::unique_ptr<std::istream> input_ = std::make_unique<std::istream>(source_.get());
  Position position_;
  using Buffer = std::array<char, longest_line + 1>;
  std::unique_ptr<Buffer> buffer_ = std::make_unique_for_overwrite<Buffer>();  // only the pages in use cost memory
  std::string_view line_;
  std::string scratch_;

  Result result_;
  RunPart part_;
  std::set<std::string> unknown_keys_;
  std::string last_start_;
};

}  // namespace warpcheck
