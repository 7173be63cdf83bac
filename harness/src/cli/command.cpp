#include "cli/command.hpp"

#include "spec/project.hpp"

namespace warpcheck {

Config CommonOptions::config() const {
  Config loaded = load_config(config_file);
  if (!database.empty()) loaded.database = database;
  return loaded;
}

void add_selection_flags(CLI::App& command, Selection& selection) {
  const auto repeatable = [&](const char* flag, std::vector<std::string>& values, const char* kind, const char* help) {
    command.add_option(flag, values, help)->type_name(kind)->allow_extra_args(false)->group("Choosing (repeatable)");
  };
  repeatable("--toolkit", selection.toolkits, "TOOLKIT", "A toolkit's name, version or path");
  repeatable("--arch", selection.archs, "TARGET", "sm_90, compute_80, sm_75+compute_80, native or default");
  repeatable("--device", selection.devices, "DEVICE", "gpu, cpu, or a GPU's index, UUID or name (a glob)");
  repeatable("--exclude-device", selection.excluded_devices, "DEVICE", "Leave out this device");
  repeatable("--tag", selection.tags, "TAG", "Only cases with this tag");
  repeatable("--exclude-tag", selection.excluded_tags, "TAG", "Leave out cases with this tag");
}

}  // namespace warpcheck
