#include "support/timestamp.hpp"

#include <fmt/chrono.h>
#include <re2/re2.h>

namespace warpcheck {

std::optional<std::chrono::sys_seconds> parse_timestamp(std::string_view text) {
  using namespace std::chrono;
  static const RE2 form(R"((\d{4})-(\d\d)-(\d\d)[Tt ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.\d+)?)"
                        R"((?:[Zz]|([+-])([01]\d|2[0-3]):?([0-5]\d))?)");
  int y = 0;
  unsigned m = 0;
  unsigned d = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::string sign;
  std::string offset_hours;
  std::string offset_minutes;
  if (!RE2::FullMatch(std::string(text), form, &y, &m, &d, &hour, &minute, &second, &sign, &offset_hours,
                      &offset_minutes)) {
    return std::nullopt;
  }
  const year_month_day date{year(y), month(m), day(d)};
  if (!date.ok()) return std::nullopt;
  const minutes offset(sign.empty() ? 0 : 60 * std::stoi(offset_hours) + std::stoi(offset_minutes));
  return sys_days(date) + hours(hour) + minutes(minute) + seconds(second) - (sign == "-" ? -offset : offset);
}

std::string timestamp_text(std::chrono::sys_seconds time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time.time_since_epoch().count()));
}

}  // namespace warpcheck
