#include "model/target.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string Arch::text() const { return form == Form::ptx ? virtual_name() : "sm" + virtual_name().substr(7); }

std::string Arch::virtual_name() const {
  return fmt::format("compute_{}{}", number, std::string(suffix != 0 ? 1 : 0, suffix));
}

std::string Target::text() const {
  if (kind != Kind::listed) return kind == Kind::native ? "native" : "default";
  std::vector<std::string> names(archs.size());
  std::ranges::transform(archs, names.begin(), &Arch::text);
  return join(names, "+");
}

Target parse_target(std::string_view text) {
  if (text == "native") return {Target::Kind::native, {}};
  if (text == "default") return {Target::Kind::toolkit_default, {}};
  static const RE2 pattern("(sm|compute)_([1-9][0-9]{1,2})([af]?)");
  Target target{Target::Kind::listed, {}};
  for (const std::string& piece : split(text.empty() ? " " : text, '+')) {
    std::string form;
    std::string suffix;
    int number = 0;
    if (!RE2::FullMatch(std::string(trim(piece)), pattern, &form, &number, &suffix)) {
      throw InputError(fmt::format("'{}' is not a target; write sm_90, compute_80, sm_75+compute_80, native or default",
                                   shorten(text, 80)));
    }
    const Arch arch{form == "sm" ? Arch::Form::machine_code : Arch::Form::ptx, number, suffix[0]};
    if (std::ranges::count(target.archs, arch) > 0) {
      throw InputError(fmt::format("the target '{}' names {} twice", shorten(text, 80), arch.text()));
    }
    target.archs.push_back(arch);
  }
  return target;
}

std::vector<Target> parse_targets(const std::vector<std::string>& words) {
  std::vector<Target> targets(words.size());
  std::ranges::transform(words, targets.begin(), parse_target);
  return targets;
}

}  // namespace warpcheck
