#include "report/style.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "support/system.hpp"

namespace warpcheck {

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && environment_variable("TERM") != "dumb"; }

Style::Style(std::FILE* stream) : colourful_(is_terminal(stream) && !environment_variable("NO_COLOR")) {}

std::string Style::in_colour_of(Status status, std::string_view text) const {
  switch (status) {
    case Status::pass: return paint("32", text);
    case Status::fail: return paint("1;31", text);
    case Status::error: return paint("1;35", text);
    case Status::flaky:
    case Status::xfail:
    case Status::xpass: return paint("33", text);
    case Status::built:
    case Status::skip: break;
  }
  return dim(text);
}

std::string Style::paint(std::string_view code, std::string_view text) const {
  return colourful_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

}  // namespace warpcheck
