#include "toolchain/input_fingerprints.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/files.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {
namespace {

std::vector<std::string> probed_names_in(const std::string& text) {
  static const RE2 probe(R"(__has_include\s*\(\s*[<"]([^>"]+))", RE2::Latin1);
  std::vector<std::string> names;
  re2::StringPiece rest(text);
  for (std::string name; RE2::FindAndConsume(&rest, probe, &name);) names.push_back(name);
  return names;
}

// Returns whether the file lies in one of the recipe's include folders that are below `root`.
bool is_in_absolute_folder(const Recipe& recipe, const std::string& file, std::string_view root) {
  return std::ranges::any_of(recipe.include_folders, [&](const std::string& folder) {
    return folder.starts_with(root) && file.starts_with(folder);
  });
}

}  // namespace

std::string located(const Recipe& recipe, const std::string& path) {
  return path.starts_with('/') ? path : recipe.folder.native() + "/" + path;
}

bool embeds_files(std::string_view source) {
  static const RE2 directive(R"re(\.incbin\b|\.include\s*\\?")re", RE2::Latin1);
  return RE2::PartialMatch(source, directive);
}

std::optional<BuildInputs> InputFingerprints::store(const Recipe& recipe, const std::vector<std::string>& files) {
  InputList shared;
  InputList own{{}, probed_names_in(recipe.generated_text)};
  for (const std::string& file : files) {
    InputList& list = is_in_absolute_folder(recipe, file, "/") ? shared : own;
    const std::string path = located(recipe, file);
    const auto& names = probed_names_.get(path, [&] {
      static const RE2 library(R"(\.(a|so[.\d]*)$)", RE2::Latin1);  // may be huge
      const std::string text = RE2::PartialMatch(path, library) ? "" : try_read_file(path).value_or("");
      return embeds_files(text) ? std::nullopt : std::optional(probed_names_in(text));
    });
    if (!names) return std::nullopt;
    list.files.push_back(file);
    list.probed_names.insert(list.probed_names.end(), names->begin(), names->end());
  }
  const std::string stored = archived(shared);
  const Digest key = digest_of(stored);
  if (!cache_.read(key)) cache_.write(key, stored);
  return BuildInputs{key, std::move(own)};
}

InputFingerprints::Summary InputFingerprints::summarise(const Recipe& recipe, const InputList& list) {
  Summary summary{.names = {list.probed_names.begin(), list.probed_names.end()}};
  Hasher contents;
  for (const std::string& file : list.files) {
    contents.add(digests_.digest(located(recipe, file)));
    for (const std::string& folder : recipe.include_folders) {
      if (file.starts_with(folder + "/")) summary.names.insert(file.substr(folder.size() + 1));
    }
    if (!file.starts_with('/')) summary.names.insert(file);
    if (!is_in_absolute_folder(recipe, file, "/usr/")) summary.folders.insert(fs::path(file).parent_path());
  }
  summary.contents = contents.digest();
  return summary;
}

Digest InputFingerprints::names_present(const std::string& folder, const Summary& summary) {
  Hasher present;
  for (const std::string& name : summary.names) {
    if (digests_.exists(folder, name)) present.add(name);
  }
  return present.digest();
}

std::optional<Digest> InputFingerprints::fingerprint(const Recipe& recipe, const BuildInputs& inputs) {
  // The list is looked for before the memo is asked, because a list that is missing now may be stored later in this
  // run.
  const Digest question = Hasher().add(inputs.shared_list).add(recipe.include_folders).digest();
  const auto stored =
      shared_summaries_.has(question) ? std::optional<std::string>("") : cache_.read(inputs.shared_list);
  if (!stored) return std::nullopt;
  const Summary& shared =
      shared_summaries_.get(question, [&] { return summarise(recipe, unarchived<InputList>(*stored)); });
  const Summary own = summarise(recipe, inputs.own);

  std::set<std::string_view> folders(recipe.include_folders.begin(), recipe.include_folders.end());
  for (const Summary* summary : {&shared, &own}) folders.insert(summary->folders.begin(), summary->folders.end());
  Hasher state;
  state.add(shared.contents).add(own.contents);
  for (const std::string& folder : recipe.include_folders) state.add(digests_.links(located(recipe, folder)));
  for (const std::string_view folder : folders) {
    const std::string place = located(recipe, std::string(folder));
    state.add(folder).add(names_present(place, own));
    state.add(shared_names_present_.get({&shared, place}, [&] { return names_present(place, shared); }));
  }
  return state.digest();
}

std::vector<std::string> InputFingerprints::files_of(const BuildInputs& inputs) const {
  std::vector<std::string> files = inputs.own.files;
  if (auto stored = cache_.read(inputs.shared_list))
    std::ranges::move(unarchived<InputList>(std::move(*stored)).files, std::back_inserter(files));
  return files;
}

}  // namespace warpcheck
