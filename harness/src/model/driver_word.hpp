#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpcheck {

// A driver is chosen by a word: `system` for the machine's own, a release such as 595, or the folder of its libraries.
inline constexpr std::string_view system_driver = "system";

// Returns the word in the form that results store. `as_folder` is what the text means if it is a path. Throws an
// InputError, without a position, if the text is none of the three.
std::string driver_word(const std::string& text, const std::filesystem::path& as_folder);

inline std::string word_for_driver(const std::string& driver_name) {
  return driver_name.empty() ? std::string(system_driver) : driver_name;
}

// Returns whether the word is the driver's name, or the start of its release.
bool means_driver(const std::string& word, const std::string& driver_name, const std::string& release);

}  // namespace warpcheck
