#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/config.hpp"

namespace warpcheck {

// Reads `file`; if that is empty, warpcheck.yaml in the working folder or else the defaults.
Config load_config(const std::filesystem::path& file);

// The instances that `wanted` names (files, folders, case or instance names, globs; empty for all of the config's) and
// that the selection's tags choose: files in order of name, instances in order of their parameters.
// Throws one InputError that lists the mistakes of every file, a line each.
std::vector<Case> load_cases(const Config& config, const std::vector<std::string>& wanted,
                             const Selection& selection = {});

// Every instance of one file, named after `name`. A bundle reads its cases so.
std::vector<Case> load_case_file(const Config& config, const std::filesystem::path& file, const std::string& name);

// Whether a name or glob chooses an instance: `a/b` chooses `a/b[n=1]`, and so do `a`, `a/*` and
// `a/b[n=1]::Suite.Test`.
bool name_chooses(const std::string& wanted, const std::string& instance);

bool tags_choose(const Selection& selection, const Case& instance);

}  // namespace warpcheck
