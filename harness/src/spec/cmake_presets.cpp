#include "spec/cmake_presets.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "spec/fields.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using Json = nlohmann::json;

class PresetFiles {
 public:
  explicit PresetFiles(fs::path source) : source_(std::move(source)) { read(source_ / "CMakePresets.json"); }

  void read(const fs::path& file) {
    if (std::ranges::count(files, file) > 0 || !fs::exists(file)) return;
    files.push_back(file);
    const fs::path own_folder = file.parent_path().lexically_relative(source_);
    const Json all = Json::parse(replace_all(read_file(file), "${fileDir}", "${sourceDir}/" + own_folder.native()),
                                 nullptr, true, true);
    version_ = std::max(version_, all.value("version", 0));
    for (const char* kind : {"configure", "build", "test", "workflow"}) {
      for (const Json& preset : all.value(kind + std::string("Presets"), Json::array()))
        presets_[kind].push_back(preset);
    }
    for (const Json& name : all.value("include", Json::array())) {
      const std::string path = with_variables(name, {{"sourceDir", source_}});
      read((file.parent_path() / path).lexically_normal());
    }
  }

  std::vector<std::string> names(const char* kind) {
    std::vector<std::string> names;
    for (const Json& preset : presets_[kind]) {
      if (!preset.value("hidden", false)) names.push_back(preset.at("name"));
    }
    return names;
  }

  bool has(const char* kind, const std::string& name) { return std::ranges::count(names(kind), name) > 0; }

  // Returns a field that the preset sets or inherits, or null.
  Json field(const char* kind, const std::string& name, const char* pointer, std::size_t depth = 0) {
    const std::vector<Json>& presets = presets_[kind];
    const auto preset = std::ranges::find_if(presets, [&](const Json& other) { return other.at("name") == name; });
    if (preset == presets.end() || depth > presets.size()) return {};
    if (preset->contains(Json::json_pointer(pointer))) return preset->at(Json::json_pointer(pointer));
    // Iterating over a single name visits that name.
    for (const Json& parent : preset->value("inherits", Json::array())) {
      if (Json value = field(kind, parent, pointer, depth + 1); !value.is_null()) return value;
    }
    return {};
  }

  void add_environment(const char* kind, const std::string& name, std::set<std::string>& values,
                       std::size_t depth = 0) {
    for (const Json& preset : depth <= presets_[kind].size() ? presets_[kind] : std::vector<Json>()) {
      if (preset.at("name") != name) continue;
      for (const Json& value : preset.value("environment", Json::object())) values.insert(value.is_null() ? "" : value);
      for (const Json& parent : preset.value("inherits", Json::array()))
        add_environment(kind, parent, values, depth + 1);
    }
  }

  CmakePreset find(const std::string& name) {
    std::map<std::string, std::string> steps;
    for (const Json& step : field("workflow", name, "/steps")) steps.emplace(step.at("type"), step.at("name"));
    for (const char* kind : {"test", "build"}) {
      if (steps.contains(kind) || !has(kind, name)) continue;
      const std::string configure = field(kind, name, "/configurePreset");
      if (steps.emplace("configure", configure).first->second == configure) steps[kind] = name;
    }
    if (has("configure", name)) steps.emplace("configure", name);
    for (const char* kind : {"test", "build"}) {
      if (has(kind, steps["configure"])) steps.emplace(kind, steps["configure"]);
    }

    CmakePreset preset{steps["configure"], steps["build"], steps["test"], files};
    Json merged{{"version", version_}};
    for (const char* kind : {"configure", "build", "test"}) merged[kind + std::string("Presets")] = presets_[kind];
    preset.merged_files = merged.dump();
    for (const char* kind : {"configure", "test"}) add_environment(kind, steps[kind], preset.test_environment);
    for (const char* kind : {"build", "test"}) {
      if (const Json type = field(kind, steps[kind], "/configuration"); !type.is_null()) preset.configuration = type;
    }
    for (const Json& option : field("build", preset.build, "/nativeToolOptions")) preset.tool_options.push_back(option);
    preset.sets_compiler = !field("configure", preset.configure, "/cacheVariables/CMAKE_CUDA_COMPILER").is_null();
    preset.sets_architectures =
        !field("configure", preset.configure, "/cacheVariables/CMAKE_CUDA_ARCHITECTURES").is_null();
    preset.sets_timeout = !field("test", preset.test, "/execution/timeout").is_null();
    return preset;
  }

  std::vector<fs::path> files;

 private:
  fs::path source_;
  int version_ = 3;
  std::map<std::string, std::vector<Json>> presets_;
};

}  // namespace

CmakePreset read_cmake_preset(const Yaml& node, const fs::path& source) try {
  const std::string& name = as_filled_text(node);
  PresetFiles presets(source);
  // A user's own presets stay out of a bundle unless the case needs them.
  if (presets.find(name).configure.empty()) presets.read(source / "CMakeUserPresets.json");
  CmakePreset preset = presets.find(name);
  if (!preset.configure.empty()) return preset;
  std::vector<std::string> names;
  for (const char* kind : {"test", "build", "configure", "workflow"})
    std::ranges::move(presets.names(kind), std::back_inserter(names));
  refuse(node, fmt::format("{} has no preset '{}'{}", shown_path(source / "CMakePresets.json"), shorten(name, 60),
                           did_you_mean(name, names)));
} catch (const Json::exception& error) {
  refuse(node, fmt::format("the project's presets cannot be read: {}", shorten(error.what(), 200)));
}

std::vector<std::string> preset_names(const fs::path& source) try {
  PresetFiles presets(source);
  return presets.names(presets.names("test").empty() ? "configure" : "test");
} catch (const Json::exception&) {
  return {};
}

}  // namespace warpcheck
