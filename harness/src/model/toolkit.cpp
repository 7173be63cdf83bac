#include "model/toolkit.hpp"

namespace warpcheck {

std::vector<Arch> archs_of(const Target& target, const Toolkit& toolkit) {
  if (target.kind == Target::Kind::listed) return target.archs;
  return {{Arch::Form::machine_code, toolkit.default_arch}, {Arch::Form::ptx, toolkit.default_arch}};
}

std::vector<std::string> Toolkit::runtime_library_folders() const {
  std::vector<std::string> folders = library_folders;
  std::erase_if(folders, [](const std::string& folder) { return folder.ends_with("stubs"); });
  return folders;
}

}  // namespace warpcheck
