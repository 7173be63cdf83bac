#include "model/driver_word.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {

std::string driver_word(const std::string& text, const std::filesystem::path& as_folder) {
  if (text == system_driver || (is_version(text) && version_prefix(text, 1).size() >= 3)) return text;
  if (!contains(text, "/") && (text.empty() || !std::filesystem::is_directory(as_folder))) {
    throw InputError(fmt::format("'{}' is no driver; write system, a release such as 595, or a folder such as ./compat",
                                 shorten(text, 60)));
  }
  return (std::filesystem::absolute(as_folder) / "").lexically_normal().parent_path();
}

bool means_driver(const std::string& word, const std::string& driver_name, const std::string& release) {
  return word == word_for_driver(driver_name) || (release + '.').starts_with(word + '.');
}

}  // namespace warpcheck
