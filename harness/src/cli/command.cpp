#include "cli/command.hpp"

#include "spec/project.hpp"

namespace warpcheck {
namespace {

void add_repeatable(CLI::App& command, const char* flag, std::vector<std::string>& values, const char* kind,
                    const char* help) {
  command.add_option(flag, values, help)->type_name(kind)->allow_extra_args(false)->group("Choosing (repeatable)");
}

}  // namespace

Config CommonOptions::config() const {
  Config loaded = load_config(config_file);
  if (!database.empty()) loaded.database = database;
  return loaded;
}

void add_lane_flags(CLI::App& command, Selection& selection) {
  add_repeatable(command, "--toolkit", selection.toolkits, "TOOLKIT",
                 "A toolkit's name or version or, except in a query, its path");
  add_repeatable(command, "--arch", selection.archs, "TARGET",
                 "sm_90, compute_80, sm_75+compute_80, native or default");
  add_repeatable(command, "--device", selection.devices, "DEVICE",
                 "gpu, cpu, or a GPU's UUID, name (a glob) or, except in a query, index");
  add_repeatable(command, "--exclude-device", selection.excluded_devices, "DEVICE", "Leave out this device");
  add_repeatable(command, "--driver", selection.drivers, "DRIVER",
                 "system, a release such as 595, or the folder of its libraries");
}

void add_selection_flags(CLI::App& command, Selection& selection) {
  add_lane_flags(command, selection);
  add_tag_flags(command, selection);
}

void add_tag_flags(CLI::App& command, Selection& selection) {
  add_repeatable(command, "--tag", selection.tags, "TAG", "Only cases with this tag");
  add_repeatable(command, "--exclude-tag", selection.excluded_tags, "TAG", "Leave out cases with this tag");
}

}  // namespace warpcheck
