#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/config.hpp"

namespace warpcheck {

// Whether a name may be that of a test without its case.
enum class NameKinds { of_cases, of_cases_or_tests };

// Reads the config in `file`. If `file` is empty, reads the nearest warpcheck.yaml or warpcheck.yml in or above the
// working folder, and returns the defaults if there is none.
Config load_config(const std::filesystem::path& file);

// Returns the instances that both `wanted` and the selection's tags choose, ordered by case name and then by
// parameters. `wanted` holds files, folders, case or instance names and globs; if empty, it means all the config's
// cases. Throws one InputError that lists the mistakes of every file, one on each line.
std::vector<Case> load_cases(const Config& config, const std::vector<std::string>& wanted,
                             const Selection& selection = {}, NameKinds names = NameKinds::of_cases);

// Returns every instance of one file, using `name` as the case's name. Bundles read their cases in this way.
std::vector<Case> load_case_file(const Config& config, const std::filesystem::path& file, const std::string& name);

bool tags_choose(const Selection& selection, const Case& instance);

// Throws an InputError if the tag is none of these, since it could choose nothing.
void require_tag(const std::string& tag, const std::set<std::string>& tags);

}  // namespace warpcheck
