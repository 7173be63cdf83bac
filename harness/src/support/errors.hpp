#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace warpcheck {

// A place in a user's file. Lines and columns count from 1.
struct Position {
  std::string file;
  int line = 1;
  int column = 1;

  std::string text() const;
};

// Reports bad usage, or a mistake in a file that the user gave. The exit code is 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Position& at, std::string_view what);
};

// Reports a mistake that shows only after a build, such as the name of a test that a program lacks. It ends the run,
// where any other exception ends a lane.
class LateInputError : public InputError {
 public:
  using InputError::InputError;
};

// Reports a failure of the machine, such as a full disk or a broken driver. It is never blamed on a case and never
// cached. It gives a lane the result error/host, or ends the process with exit code 3.
class HostError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws a HostError that reads "what: the text of errno".
[[noreturn]] void throw_errno(std::string_view what);

}  // namespace warpcheck
