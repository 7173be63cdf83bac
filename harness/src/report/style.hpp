#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "model/result.hpp"

namespace warpcheck {

// Colours text for a stream, if that is a terminal and NO_COLOR is not set.
class Style {
 public:
  explicit Style(std::FILE* stream);

  std::string bold(std::string_view text) const { return paint("1", text); }
  std::string dim(std::string_view text) const { return paint("2", text); }
  std::string in_colour_of(Status status, std::string_view text) const;

 private:
  std::string paint(std::string_view code, std::string_view text) const;

  bool colourful_;
};

bool is_terminal(std::FILE* stream);

}  // namespace warpcheck
