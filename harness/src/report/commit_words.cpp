#include "report/commit_words.hpp"

#include <fmt/format.h>

#include <map>

#include "support/process.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string short_commit(std::string revision) {
  return revision.find_first_not_of("0123456789abcdef") >= 40 && revision.size() >= 40 ? revision.erase(10, 30)
                                                                                       : revision;
}

const std::vector<std::string>& commit_lines(const std::string& good, const std::string& bad) {
  constexpr std::size_t most = 10;
  // Hundreds of tests may have broken in one range.
  static std::map<std::string, std::vector<std::string>> known;
  const auto [entry, is_new] = known.try_emplace(replace_all(good + ".." + bad, "-dirty", ""));
  auto& [range, lines] = *entry;
  if (!is_new || !find_program("git")) return lines;
  const Finished git = run_command({{"git", "log", "--no-show-signature", "--abbrev=10", "--format=%h %<(100,trunc)%s",
                                     "--end-of-options", range, "--"}},
                                   {Seconds(10), Capture::Errors::separate, 64 << 20});
  if (!git.success() || git.output.empty()) return lines;
  for (const std::string& line : split(trim(git.output), '\n')) lines.emplace_back(trim(line));
  if (const std::size_t all = lines.size(); all > most) {
    lines.resize(most);
    lines.back() = fmt::format("and {} more", with_commas(all - most + 1));
  }
  return lines;
}

std::string difference_words(const std::vector<Difference>& changed) {
  std::vector<std::string> words;
  for (const auto& [field, before, after] : changed) {
    const std::string values = fmt::format("{} → {}", short_commit(before), short_commit(after));
    words.push_back(field == name_of(Factor::packages) ? values
                    : field.ends_with("_hash")         ? std::string(field)
                                                       : fmt::format("{} {}", field, values));
  }
  return join(words, ", ");
}

JsonRow difference_fields(const std::vector<Difference>& changed) {
  JsonRow row{{"changed", JsonRow::array()}, {"changes", JsonRow::array()}};
  for (const auto& [field, before, after] : changed) {
    if (row["changed"].empty() || row["changed"].back() != field) row["changed"].push_back(field);
    row["changes"].push_back({{"field", field}, {"from", before}, {"to", after}});
  }
  return row;
}

}  // namespace warpcheck
