#include "toolchain/nvcc.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {

std::vector<std::string> target_flags(const Target& target) {
  std::vector<std::string> words;
  // -gencode is used because -arch would add PTX to the machine code.
  for (const Arch& arch : target.archs)
    words.insert(words.end(), {"-gencode", fmt::format("arch={},code={}", arch.virtual_name(), arch.text())});
  return words;
}

std::vector<std::string> nvcc_command(const Toolkit& toolkit, const Target& target,
                                      const std::vector<std::string>& flags) {
  std::vector<std::string> words{toolkit.nvcc, "-Wno-deprecated-gpu-targets"};
  words.insert(words.end(), toolkit.flags.begin(), toolkit.flags.end());
  std::ranges::move(target_flags(target), std::back_inserter(words));
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

void add_generated_unit(std::vector<std::string>& words, Compilation& compilation, std::string_view text) {
  // An #include searches the generated unit's folder first, so the unit needs a name that no file of a case has.
  words.insert(words.end(), {"-Xcompiler=-iquote.", compilation.write("warpcheck-unit.cu", text)});
}

Recipe nvcc_recipe(std::string_view what, Hasher key, const Case& instance, const Toolkit& toolkit,
                   const Target& target) {
  key.add(toolkit.identity).add(target.text()).add(instance.sources.flags);
  // The folder is left out of the key if the case reads no file relative to it, so that cases in different folders can
  // share a build.
  const Sources& sources = instance.sources;
  const auto is_absolute = [](const std::string& file) { return file.starts_with('/'); };
  const bool names_all_outright =
      !sources.source && sources.flags.empty() && std::ranges::all_of(sources.files, is_absolute);
  if (!instance.own_files.empty() && !names_all_outright) key.add(instance.folder().native());
  std::vector<std::string> own_folders{"."};
  own_folders.insert(own_folders.end(), toolkit.include_folders.begin(), toolkit.include_folders.end());
  own_folders.insert(own_folders.end(), toolkit.host_compiler.include_folders.begin(),
                     toolkit.host_compiler.include_folders.end());
  return {key.digest(), instance.folder(),
          include_folders_of(nvcc_command(toolkit, target, instance.sources.flags), own_folders),
          instance.sources.source ? instance.sources.source->text : "",
          fmt::format("{} of {} for {} with toolkit {}", what, instance.name, target.text(), toolkit.name)};
}

std::string build_failure_text(const std::string& log, const Case& instance) {
  std::vector<std::string> lines = split(log, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return trim(line).empty() || line.starts_with("ptxas info") || contains(line, "bytes stack frame") ||
           contains(line, "detected in the compilation of");
  });
  // Keep the start and the end of a long log, which are the most informative parts.
  constexpr std::ptrdiff_t first_lines = 12;
  constexpr std::ptrdiff_t last_lines = 3;
  if (std::ssize(lines) > first_lines + last_lines + 1)
    lines.insert(lines.erase(lines.begin() + first_lines, lines.end() - last_lines), "[...]");
  const std::string text = shorten(join(lines, "\n"), 3000);
  return instance.sources.source ? point_at_yaml(text, std::string(inline_label), instance.sources.source->at) : text;
}

}  // namespace warpcheck
