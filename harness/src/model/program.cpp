#include "model/program.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/text.hpp"

namespace warpcheck {

bool WrittenCommand::mentions(std::string_view word) const {
  return warpcheck::mentions(text + join(words, " "), word);
}

std::vector<std::string> WrittenCommand::to_start(const std::map<std::string, std::string>& variables,
                                                  const std::vector<std::string>& more) const {
  // A list also passes through the shell, as arguments that it never interprets, so that the command's own PATH counts.
  const std::string script = text.empty() ? R"(exec "$@")" : more.empty() ? text : std::string(trim(text)) + R"( "$@")";
  std::vector<std::string> all{"/bin/sh", "-c", script, "sh"};
  for (const std::string& word : words) all.push_back(with_variables(word, variables));
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

bool Program::allows(int error, std::string_view test) const {
  return std::ranges::any_of(allowed_cuda_errors, [&](const AllowedErrors& allowed) {
    return (allowed.tests.empty() || (!test.empty() && any_glob_matches(allowed.tests, test))) &&
           (allowed.errors.empty() || std::ranges::count(allowed.errors, error) > 0);
  });
}

std::string with_variables(const std::string& word, const std::map<std::string, std::string>& variables) {
  std::string result;
  for (std::string_view rest = word; !rest.empty();) {
    const auto named = std::ranges::find_if(variables, [&](const auto& variable) {
      const std::size_t end = 1 + variable.first.size();
      const bool goes_on =
          end < rest.size() && (std::isalnum(static_cast<unsigned char>(rest[end])) != 0 || rest[end] == '_');
      return (rest.starts_with("$" + variable.first) && !goes_on) || rest.starts_with("${" + variable.first + "}");
    });
    result += named == variables.end() ? rest.substr(0, 1) : named->second;
    rest.remove_prefix(named == variables.end() ? 1 : named->first.size() + (rest[1] == '{' ? 3 : 1));
  }
  return result;
}

std::filesystem::path place_of_program_data(const std::filesystem::path& case_folder, const std::string& name) {
  std::filesystem::path place = std::filesystem::path(name).lexically_normal();
  if (!place.has_filename()) place = place.parent_path();
  return place.is_absolute() || *place.begin() == ".." ? canonical(case_folder / name).filename() : place;
}

std::string first_unmatched(const std::multimap<std::string, std::string>& globs_by_name,
                            const std::vector<std::string>& tests) {
  std::set<std::string> matched;
  for (const auto& entry : globs_by_name) {
    if (std::ranges::any_of(tests, [&](const std::string& test) { return glob_match(entry.second, test); }))
      matched.insert(entry.first);
  }
  for (const auto& [name, glob] : globs_by_name) {
    if (!matched.contains(name)) return name;
  }
  return {};
}

std::optional<unsigned> count_or(std::string_view word, std::string_view text) {
  unsigned count = 0;
  const bool is_a_count = std::from_chars(text.begin(), text.end(), count).ptr == text.end() && count > 0;
  return text == word || (is_a_count && count <= largest_count) ? std::optional(count) : std::nullopt;
}

}  // namespace warpcheck
