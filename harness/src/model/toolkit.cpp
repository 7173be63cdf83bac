#include "model/toolkit.hpp"

namespace warpcheck {

std::vector<Arch> archs_of(const Target& target, const Toolkit& toolkit) {
  if (target.kind == Target::Kind::listed) return target.archs;
  return {{Arch::Form::machine_code, toolkit.default_arch}, {Arch::Form::ptx, toolkit.default_arch}};
}

}  // namespace warpcheck
