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
  std::ranges::transform(words, targets.begin(), parse_real_target);
  return targets;
}

const std::vector<std::string>& real_arch_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const int number :
         {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121}) {
      for (const std::string_view suffix : {"", "a", "f"}) {
        if (!suffix.empty() && number < (suffix == "a" ? 90 : 100)) continue;
        for (const char* form : {"sm", "compute"}) all.push_back(fmt::format("{}_{}{}", form, number, suffix));
      }
    }
    return all;
  }();
  return names;
}

Target parse_real_target(std::string_view text) {
  Target target = parse_target(text);
  for (const Arch& arch : target.archs) {
    // A toolkit that is newer than this version of warpcheck may know more architectures of three digits.
    if ((arch.number >= 100 && arch.number < 200) || std::ranges::count(real_arch_names(), arch.text()) > 0) continue;
    throw InputError(
        fmt::format("no GPU has the architecture {}{}", arch.text(), did_you_mean(arch.text(), real_arch_names())));
  }
  return target;
}

}  // namespace warpcheck
