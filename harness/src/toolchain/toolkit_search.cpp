#include "toolchain/toolkit_search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "toolchain/toolkit_probe.hpp"

namespace warpcheck {
namespace {

struct Candidate {
  fs::path nvcc;
  ToolkitRequest request;  // with its name and full version filled in
  std::string fault;
};

std::optional<fs::path> nvcc_at(const fs::path& place) {
  std::error_code absent;
  for (const fs::path& path : {place, place / "bin/nvcc", place / "nvcc"}) {
    if (!fs::is_regular_file(path, absent)) continue;
    // nvcc looks for its tools beside the path that started it, so a link to nvcc is resolved. A link to a wrapper is
    // not, because the wrapper may depend on the link's name.
    const fs::path real = fs::canonical(path);
    return real.filename() == "nvcc" ? real : fs::absolute(path);
  }
  return std::nullopt;
}

std::vector<fs::path> usual_places() {
  std::vector<fs::path> places;
  const auto add_folders = [&](const fs::path& parent, std::string_view prefix) {
    const auto first = std::ssize(places);
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(parent, absent)) {
      if (entry.path().filename().native().starts_with(prefix) && entry.is_directory(absent))
        places.push_back(entry.path());
    }
    std::sort(places.begin() + first, places.end());
  };
  if (const auto on_path = find_program("nvcc")) places.push_back(*on_path);
  if (const auto home = environment_variable("CUDA_HOME")) places.emplace_back(*home);
  add_folders("/usr/local", "cuda");
  add_folders("/opt", "cuda");
  if (const auto conda = environment_variable("CONDA_PREFIX")) places.emplace_back(*conda);
  add_folders(environment_variable("WARPCHECK_TOOLKITS").value_or(home_folder() / ".local/share/warpcheck/toolkits"),
              "");
  return places;
}

Candidate candidate_at(const fs::path& nvcc, ToolkitRequest request, const Cache& cache) {
  try {
    request.version = toolkit_version(nvcc, cache);
    return {nvcc, std::move(request), {}};
  } catch (const HostError& error) {
    request.version.clear();
    return {nvcc, std::move(request), error.what()};
  }
}

// Returns the toolkits in the usual places. If a release is installed twice, only the first installation found is kept.
std::vector<Candidate> installed_toolkits(const Cache& cache) {
  std::vector<Candidate> found;
  for (const fs::path& place : usual_places()) {
    const auto nvcc = nvcc_at(place);
    if (!nvcc || std::ranges::count(found, *nvcc, &Candidate::nvcc) > 0) continue;
    Candidate candidate = candidate_at(*nvcc, {}, cache);
    const auto same_release = [&](const Candidate& other) {
      return other.request.version == candidate.request.version;
    };
    if (!candidate.fault.empty() || std::ranges::none_of(found, same_release)) found.push_back(std::move(candidate));
  }
  return found;
}

std::vector<Candidate> candidates_for(const ToolkitRequest& request, const Cache& cache) {
  if (!request.path.empty()) {
    if (const auto nvcc = nvcc_at(request.path)) return {candidate_at(*nvcc, request, cache)};
    return {{{}, request, fmt::format("there is no toolkit at {}", request.path.string())}};
  }
  std::vector<Candidate> matches;
  for (const Candidate& installed : installed_toolkits(cache)) {
    // Any one toolkit will do for a project that brings its own compiler.
    const bool is_own = request.version.starts_with(own_toolkit_prefix) && installed.fault.empty();
    if (is_own) return {{installed.nvcc, {.version = installed.request.version, .name = request.version}, {}}};
    if (!means_toolkit(request.version, "", installed.request.version)) continue;
    matches.push_back({installed.nvcc, request, {}});
    matches.back().request.version = installed.request.version;
  }
  if (matches.empty()) return {{{}, request, fmt::format("toolkit {} is not installed", request.version)}};
  return matches;
}

std::vector<std::string> names_for(const std::vector<Candidate>& candidates) {
  std::vector<std::string> names;
  for (const Candidate& candidate : candidates) {
    const std::string& version = candidate.request.version;
    const bool clashes = std::ranges::any_of(candidates, [&](const Candidate& other) {
      return other.fault.empty() && other.request.name.empty() && other.request.version != version &&
             version_prefix(other.request.version, 2) == version_prefix(version, 2);
    });
    names.push_back(!candidate.request.name.empty() ? candidate.request.name
                                                    : version_prefix(version, clashes ? 3 : 2));
  }
  return names;
}

// Returns which candidates the --toolkit values select. A value that matches no candidate appends new candidates.
std::vector<bool> add_and_mark_wanted(std::vector<Candidate>& candidates, const std::vector<std::string>& wanted,
                                      const Cache& cache) {
  std::vector<bool> marks(candidates.size(), wanted.empty());
  for (const std::string& word : wanted) {
    const std::vector<std::string> names = names_for(candidates);
    const bool is_a_name = std::ranges::count(names, word) > 0;
    const bool is_a_path =
        !is_a_name &&
        (contains(word, "/") || (word.find_first_not_of("0123456789.") != std::string::npos && nvcc_at(word)));
    bool found = false;
    for (std::size_t n = 0; n < candidates.size(); ++n) {
      const bool meant = is_a_path   ? candidates[n].nvcc == nvcc_at(word)
                         : is_a_name ? names[n] == word
                                     : means_toolkit(word, names[n], candidates[n].request.version);
      if (meant) found = marks[n] = true;
    }
    if (found) continue;
    for (Candidate& extra :
         candidates_for(is_a_path ? ToolkitRequest{.path = word} : ToolkitRequest{.version = word}, cache)) {
      candidates.push_back(std::move(extra));
      marks.push_back(true);
    }
  }
  return marks;
}

}  // namespace

bool means_toolkit(const std::string& wanted, const std::string& name, const std::string& version) {
  return wanted == name || wanted == version || version.starts_with(wanted + ".");
}

ToolkitChoice choose_toolkits(const std::vector<ToolkitRequest>& configured, const std::vector<std::string>& wanted,
                              BuildCache& builds) {
  std::vector<Candidate> candidates =
      configured.empty() ? installed_toolkits(builds.cache()) : std::vector<Candidate>();
  for (const ToolkitRequest& request : configured) {
    std::ranges::move(candidates_for(request, builds.cache()), std::back_inserter(candidates));
  }
  const std::vector<bool> marks = add_and_mark_wanted(candidates, wanted, builds.cache());
  const std::vector<std::string> names = names_for(candidates);

  std::vector<Toolkit> inspected(candidates.size());
  parallel_for(candidates.size(), [&](std::size_t n, unsigned) {
    if (!marks[n] || !candidates[n].fault.empty()) return;
    try {
      inspected[n] = inspect_toolkit(candidates[n].nvcc, candidates[n].request, builds);
      inspected[n].name = names[n];
      inspected[n].is_named = !configured.empty() || !wanted.empty();
    } catch (const HostError& error) {
      candidates[n].fault = error.what();
    }
  });

  ToolkitChoice choice;
  for (std::size_t n = 0; n < candidates.size(); ++n) {
    if (!marks[n]) continue;
    const auto twin = std::ranges::find(choice.toolkits, names[n], &Toolkit::name);
    if (!candidates[n].fault.empty()) {
      choice.gaps.push_back(candidates[n].fault);
    } else if (twin == choice.toolkits.end()) {
      choice.toolkits.push_back(std::move(inspected[n]));
    } else if (twin->identity != inspected[n].identity) {
      throw InputError(fmt::format("{} and {} would both be called {}; give each a name under `toolkits`",
                                   twin->nvcc.string(), candidates[n].nvcc.string(), names[n]));
    }
  }
  std::ranges::stable_sort(choice.toolkits, VersionLess(), &Toolkit::version);
  return choice;
}

ToolkitChoice every_toolkit(const std::vector<ToolkitRequest>& configured, BuildCache& builds) {
  ToolkitChoice all;
  for (const auto& requests : {configured, std::vector<ToolkitRequest>()}) {
    ToolkitChoice choice = choose_toolkits(requests, {}, builds);
    for (Toolkit& toolkit : choice.toolkits) {
      if (std::ranges::count(all.toolkits, toolkit.version, &Toolkit::version) == 0)
        all.toolkits.push_back(std::move(toolkit));
    }
    for (std::string& gap : choice.gaps) {
      if (std::ranges::count(all.gaps, gap) == 0) all.gaps.push_back(std::move(gap));
    }
  }
  std::ranges::sort(all.toolkits, VersionLess(), &Toolkit::version);
  return all;
}

}  // namespace warpcheck
