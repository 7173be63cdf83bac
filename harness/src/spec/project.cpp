#include "spec/project.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "model/test_id.hpp"
#include "spec/defaults.hpp"
#include "spec/discovery.hpp"
#include "spec/fields.hpp"
#include "spec/test_names.hpp"
#include "spec/wanted_names.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Returns whether `wanted` might select an instance of the case. Only reading the case file can tell for sure.
bool may_choose(const std::string& wanted, const std::string& case_name) {
  const std::size_t wildcard = wanted.find_first_of("*?");
  if (wildcard != std::string::npos && case_name.starts_with(std::string_view(wanted).substr(0, wildcard))) return true;
  return is_within(wanted, case_name) || name_chooses(wanted, case_name);
}

// A case file to read, the instances that are wanted from it, and the result of reading it.
struct Reading {
  CaseFile file;
  bool whole = false;
  std::vector<std::string> names;
  std::vector<Case> instances;
  std::string mistakes;
};

class Loader {
 public:
  explicit Loader(const Config& config) : config_(config) {}

  void want_all() {
    wants_all_ = true;
    for (const fs::path& folder : config_.cases) {
      const std::vector<CaseFile> files = find_case_files(config_, folder);
      for (const CaseFile& file : files) reading_of(file).whole = true;
      if (!files.empty()) continue;
      mistakes_.push_back(
          fmt::format("there are no cases in {}; name some, or run 'warpcheck init'", shown_path(folder)));
    }
  }

  void want(const std::string& wanted) {
    std::error_code error;
    if (is_config_file(config_, wanted) && fs::is_regular_file(wanted, error)) {
      if (std::ranges::count(config_.known_files, fs::absolute(wanted).lexically_normal()) == 0)
        load_config(wanted);  // a shell's *.yaml also matches the config, which is only validated
      return;
    }
    if (wanted.ends_with(".cu") && fs::is_regular_file(wanted, error)) {
      throw InputError(
          fmt::format("{} is source, not a case; draft one with: warpcheck init {}", wanted, shell_quote(wanted)));
    }
    const auto files = is_node_id(wanted) ? std::vector<CaseFile>() : find_case_files(config_, wanted);
    for (const CaseFile& file : files) reading_of(file).whole = true;
    if (!files.empty() || want_part_of_file(wanted)) return;
    names_.push_back(wanted);
    for (const CaseFile* file : files_near(wanted)) {
      if (may_choose(wanted, file->name)) reading_of(*file).names.push_back(wanted);
    }
  }

  std::vector<Case> load(const Selection& selection) {
    std::vector<Reading*> order;
    for (auto& [key, reading] : readings_) order.push_back(&reading);
    FileIndex index;
    parallel_for(order.size(), [&](std::size_t n, unsigned) {
      try {
        order[n]->instances = read_case_file(config_, order[n]->file, index);
      } catch (const InputError& error) {
        order[n]->mistakes = error.what();
      }
    });

    for (const Reading* reading : order) review(*reading);
    for (const std::string& wanted : names_) {
      if (!matched_.insert(wanted).second) continue;
      std::error_code error;
      const bool is_folder = fs::is_directory(wanted, error);
      const std::string hint = did_you_mean(wanted, all_names());
      const std::string complaint = is_folder ? "there are no cases in " + wanted
                                              : fmt::format("there is no case, file or folder '{}'{}", wanted, hint);
      // A slip in the name of a case is not worth a build to find out.
      if (takes_tests && !is_folder && hint.empty() && !contains(wanted, ".yaml")) {
        tests.emplace(wanted, complaint);
      } else {
        mistakes_.push_back(complaint);
      }
    }
    if (!mistakes_.empty()) throw InputError(join(mistakes_, "\n"));

    for (const Reading* reading : order) {
      for (const Case& instance : reading->instances) tags.insert(instance.tags.begin(), instance.tags.end());
    }
    if (wants_all_) refuse_idle_known_entries();
    std::vector<Case> chosen;
    chosen.reserve(files_by_instance_.size());
    for (Reading* reading : order) {
      const WantedNames names(reading->names);
      for (Case& instance : reading->instances) {
        if ((reading->whole || !names.choosing(instance.name).empty()) && tags_choose(selection, instance)) {
          if (!reading->whole) choose_tests(names.near(instance.name), instance);
          chosen.push_back(std::move(instance));
        }
      }
    }
    return chosen;
  }

  bool takes_tests = false;
  std::map<std::string, std::string> tests;  // the names that can only be those of tests, and what to say otherwise
  std::set<std::string> tags;                // of every case that load() read

 private:
  // Finds or adds the file's Reading. Two paths to the same file share a Reading if they give the same case name.
  Reading& reading_of(const CaseFile& file) {
    const auto [first, last] = readings_.equal_range(file.name);
    std::error_code error;
    const auto same = std::find_if(
        first, last, [&](const auto& entry) { return fs::equivalent(entry.second.file.path, file.path, error); });
    return (same != last ? same : readings_.emplace(file.name, Reading{file}))->second;
  }

  const std::vector<CaseFile>& configured_files() {
    if (!configured_) {
      configured_.emplace();
      for (const fs::path& folder : config_.cases) {
        if (config_.cases.size() > 1 && !fs::exists(folder))
          mistakes_.push_back(
              fmt::format("there is no folder {}, which the config's `cases` names", shown_path(folder)));
        std::ranges::move(find_case_files(config_, folder), std::back_inserter(*configured_));
      }
      // Within a project the shipped cases stay out, since one of them could pass in place of a case that has gone.
      if (config_.file.empty() &&
          std::ranges::none_of(config_.cases, [](const fs::path& it) { return fs::exists(it); }))
        configured_ = find_case_files(config_, own_executable().parent_path() / "../share/warpcheck/cases");
      std::ranges::stable_sort(*configured_, {}, &CaseFile::name);
    }
    return *configured_;
  }

  // Returns a few files, among which are all that may_choose() accepts: those whose name begins like `wanted`, and
  // those with whose name `wanted` begins.
  std::vector<const CaseFile*> files_near(const std::string& wanted) {
    const std::vector<CaseFile>& files = configured_files();
    std::string start = wanted.substr(0, wanted.find_first_of("*?"));
    while (start.ends_with('/')) start.pop_back();
    std::vector<const CaseFile*> near;
    for (auto at = std::ranges::lower_bound(files, start, {}, &CaseFile::name);
         at != files.end() && at->name.starts_with(start); ++at)
      near.push_back(&*at);
    for (std::size_t end = wanted.find_first_of("[:"); end < start.size(); end = wanted.find_first_of("[:", end + 1)) {
      for (const CaseFile& file : std::ranges::equal_range(files, wanted.substr(0, end), {}, &CaseFile::name))
        near.push_back(&file);
    }
    return near;
  }

  // Handles a name such as "path/to/case.yaml[n=1]". Returns false if `wanted` does not have this form.
  bool want_part_of_file(const std::string& wanted) {
    for (const std::string_view extension : {".yaml", ".yml"}) {
      const std::size_t at = wanted.find(extension);
      if (at == std::string::npos) continue;
      const std::string path = wanted.substr(0, at + extension.size());
      std::error_code error;
      if (!is_within(wanted, path) || !fs::is_regular_file(path, error)) continue;
      const CaseFile file = find_case_files(config_, path).front();
      reading_of(file).names.push_back(names_.emplace_back(file.name + wanted.substr(path.size())));
      return true;
    }
    return false;
  }

  void review(const Reading& reading) {
    if (!reading.mistakes.empty()) mistakes_.push_back(reading.mistakes);
    if (!reading.mistakes.empty()) matched_.insert(reading.names.begin(), reading.names.end());
    const WantedNames names(reading.names);
    for (const Case& instance : reading.instances) {
      for (std::string& name : names.choosing(instance.name)) matched_.insert(std::move(name));
    }
    for (const Case& instance : reading.instances) {
      const auto [other, fresh] = files_by_instance_.emplace(instance.name, &reading.file.path);
      if (fresh) continue;
      mistakes_.push_back(fmt::format("{}:1:1: the name '{}' is also that of a case in {}", shown_path(instance.file),
                                      instance.name, shown_path(*other->second)));
      return;
    }
  }

  void refuse_idle_known_entries() const {
    if (!config_.case_defaults) return;
    std::vector<std::string> names;
    for (const auto& [name, file] : files_by_instance_) names.push_back(name);
    for (const WrittenKnownFailure& known : config_.case_defaults->known) {
      Mistakes mistakes(known.file);
      for (const std::string& word : known.cases) {
        if (files_by_instance_.contains(word) || std::ranges::any_of(names, [&](const std::string& name) {
              return tests_chosen_by({word}, name).has_value();
            }))
          continue;
        mistakes.add({known.place_of_cases, fmt::format("there is no case '{}'{}", word, did_you_mean(word, names))});
      }
      mistakes.raise();
    }
  }

  std::vector<std::string> all_names() {
    std::vector<std::string> names;
    for (const auto& [name, reading] : readings_) {
      for (const Case& instance : reading.instances) names.push_back(instance.name);
    }
    for (const CaseFile& file : configured_files()) {
      names.push_back(file.name);
      names.push_back(shown_path(file.path));
    }
    return names;
  }

  const Config& config_;
  bool wants_all_ = false;
  std::optional<std::vector<CaseFile>> configured_;
  std::multimap<std::string, Reading> readings_;
  std::vector<std::string> names_;
  std::unordered_set<std::string> matched_;
  std::unordered_map<std::string, const fs::path*> files_by_instance_;
  std::vector<std::string> mistakes_;
};

// Has each suite look for these tests, unless it is chosen whole.
void add_suites_for(const std::map<std::string, std::string>& tests, const Config& config, const Selection& selection,
                    std::vector<Case>& cases) {
  std::vector<Case> suites;
  try {
    suites = load_cases(config, {}, selection);
  } catch (const InputError&) {
    throw InputError(tests.begin()->second);
  }
  std::erase_if(suites, std::not_fn(&Case::has_tests));
  if (suites.empty()) throw InputError(tests.begin()->second);
  const bool has_pytest = std::ranges::any_of(suites, runs_pytest);
  for (const Case& suite : suites) {
    for (const auto& [test, complaint] : tests) {
      auto own = std::ranges::find(cases, suite.name, &Case::name);
      const bool is_whole = own != cases.end() && own->program->chosen_tests.empty();
      if (is_whole || (has_pytest && is_node_id(test) && !runs_pytest(suite))) continue;
      if (own == cases.end()) own = cases.insert(own, suite);
      choose_own_test(test, *own);
      own->program->may_lack_chosen_tests = suites.size() > 1;
    }
  }
}

}  // namespace

std::vector<Case> load_cases(const Config& config, const std::vector<std::string>& wanted, const Selection& selection,
                             NameKinds names) {
  Loader loader(config);
  loader.takes_tests = names == NameKinds::of_cases_or_tests;
  if (wanted.empty()) loader.want_all();
  for (const std::string& name : wanted) loader.want(name);
  std::vector<Case> cases = loader.load(selection);
  if (!loader.tests.empty()) add_suites_for(loader.tests, config, selection, cases);
  for (const auto* asked : {&selection.tags, &selection.excluded_tags}) {
    for (const std::string& tag : *asked) {
      // The tag may belong to cases that were not named.
      if (!loader.tags.contains(tag) && !wanted.empty() &&
          std::ranges::all_of(config.cases, [](const fs::path& folder) { return fs::exists(folder); })) {
        for (const Case& instance : load_cases(config, {}))
          loader.tags.insert(instance.tags.begin(), instance.tags.end());
      }
      require_tag(tag, loader.tags);
    }
  }
  return cases;
}

void require_tag(const std::string& tag, const std::set<std::string>& tags) {
  if (!tags.contains(tag))
    throw InputError(fmt::format("no case has the tag '{}'{}", tag, did_you_mean(tag, {tags.begin(), tags.end()})));
}

std::vector<Case> load_case_file(const Config& config, const fs::path& file, const std::string& name) {
  FileIndex index;
  return read_case_file(config, {name, fs::absolute(file).lexically_normal()}, index);
}

bool tags_choose(const Selection& selection, const Case& instance) {
  const auto has_any = [&](const std::vector<std::string>& tags) {
    return std::ranges::find_first_of(instance.tags, tags) != instance.tags.end();
  };
  return (selection.tags.empty() || has_any(selection.tags)) && !has_any(selection.excluded_tags);
}

}  // namespace warpcheck
