#pragma once

#include <string>
#include <string_view>

namespace warpcheck {

// The diagnostic log goes to standard error once --verbose has turned it on. Any thread may write to it.
void start_verbose_log();
bool is_verbose();
void log_verbose(std::string_view topic, std::string_view text);
// This goes there in any case.
void log_notice(std::string_view text);
void log_notice_once(const std::string& text);

}  // namespace warpcheck
