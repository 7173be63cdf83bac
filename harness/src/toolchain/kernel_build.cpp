#include "toolchain/kernel_build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/flag.hpp"
#include "support/text.hpp"
#include "toolchain/image.hpp"
#include "toolchain/kernel_names.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

struct TranslationUnit {
  std::string file;      // empty for the case's inline `source`
  std::string appended;  // the lines that instantiate templates
};

// Returns the case's translation units. Each template kernel is instantiated in the first unit that seems to define it,
// or else in the first that may include its definition.
std::vector<TranslationUnit> units_of(const Case& instance) {
  std::vector<TranslationUnit> units;
  std::vector<std::string> texts;
  if (instance.sources.source) {
    units.emplace_back();
    texts.push_back(instance.sources.source->text);
  }
  for (const std::string& file : instance.sources.files) {
    units.push_back({file, {}});
    texts.push_back(file.ends_with(".ptx") ? "" : try_read_file(instance.folder() / file).value_or(""));
  }
  for (std::size_t n = 0; n < instance.instantiations->size(); ++n) {
    const std::string& kernel = (*instance.instantiations)[n];
    const std::string name = bare_name(kernel);
    const auto likelihood = [&](const std::string& text) {
      return (mentions(text, name) ? 2 + 2 * static_cast<int>(mentions(text, "__global__")) : 0) +
             static_cast<int>(contains(text, "#include"));
    };
    const auto home = units.size() == 1 ? texts.begin() : std::ranges::max_element(texts, {}, likelihood);
    std::string& appended = units.at(home - texts.begin()).appended;
    if (appended.empty()) appended = labelled("launched kernels", marker_declaration);
    appended += instantiation_line(n, kernel);
  }
  return units;
}

bool compile_unit(Compilation& compilation, std::vector<std::string> words, const Case& instance,
                  const TranslationUnit& unit, const std::string& output) {
  words.insert(words.end(), {"-Xptxas", "-v", "-o", compilation.scratch(output)});
  if (unit.file.ends_with(".ptx")) {
    words.push_back(unit.file);
    compilation.note_inputs({unit.file});
    return compilation.run(std::move(words));
  }
  if (unit.file.empty() || !unit.appended.empty()) {
    const std::string text = unit.file.empty() ? labelled(inline_label, instance.sources.source->text)
                                               : fmt::format("#include \"{}\"\n", unit.file);
    add_generated_unit(words, compilation, text + unit.appended);
  } else {
    words.insert(words.end(), {"-x", "cu", unit.file});
  }
  const bool one_pass = output == image_file && std::ranges::count(words, "-cubin") > 0 &&
                        !environment_variable("NVCC_APPEND_FLAGS") && !environment_variable("NVCC_PREPEND_FLAGS");
  return compilation.compile(std::move(words),
                             one_pass ? Compilation::Lister::nvccs_preprocessor : Compilation::Lister::compiler);
}

BuildOutput compile_kernels(const Case& instance, const Toolkit& toolkit, const Target& target, Seconds timeout) {
  const std::vector<TranslationUnit> units = units_of(instance);
  const std::vector<Arch> archs = archs_of(target, toolkit);
  const bool has_ptx = std::ranges::count(archs, Arch::Form::ptx, &Arch::form) > 0;
  const bool has_machine_code = std::ranges::count(archs, Arch::Form::machine_code, &Arch::form) > 0;
  const std::string kind = makes_a_cubin(archs) ? "cubin" : "fatbin";

  std::vector<std::string> words = nvcc_command(toolkit, target, instance.sources.flags);
  const bool separately = units.size() > 1 || asks_for_separate_compilation(words);
  if (!asks_for_separate_compilation(words) && separately) words.emplace_back("-rdc=true");
  words.push_back("-" + kind);
  if (kind == "fatbin") words.emplace_back("--no-compress");

  Compilation compilation(instance.folder(), timeout, toolkit.missing_stages);
  compilation.note_inputs(files_named_by({words.begin() + 1, words.end()}, instance.folder(),
                                         separately ? toolkit.library_folders : std::vector<std::string>()));
  if (!separately) {
    compile_unit(compilation, words, instance, units.at(0), std::string(image_file));
    return compilation.finish({std::string(image_file)});
  }

  std::vector<std::string> outputs;
  for (const TranslationUnit& unit : units) {
    outputs.push_back(fmt::format("{}{}.{}", piece_prefix, outputs.size(), kind));
    if (!compile_unit(compilation, words, instance, unit, outputs.back())) return compilation.finish({});
  }
  const std::vector<std::string> runtimes = files_named_by({"-lcudadevrt"}, instance.folder(), toolkit.library_folders);
  compilation.note_inputs(runtimes);
  const bool calls_runtime = std::ranges::any_of(
      outputs, [&](const std::string& piece) { return contains(read_file(compilation.scratch(piece)), "__cudaCDP"); });
  if (has_machine_code) {
    for (const std::string& piece : outputs) words.push_back(compilation.scratch(piece));
    outputs.emplace_back(image_file);
    words.insert(words.end(), {"-dlink", "-o", compilation.scratch(outputs.back())});
    compilation.run(std::move(words));
  }
  BuildOutput made = compilation.finish(outputs);
  const auto runtime = std::ranges::find_if(runtimes, [](const std::string& file) { return fs::exists(file); });
  if (has_ptx && calls_runtime && runtime != runtimes.end())
    made.files[std::string(device_runtime_file)] = read_file(*runtime);
  return made;
}

Hasher hash_of_device_code(const Case& instance) {
  Hasher key;
  key.add("kernels 1").add(instance.sources.source ? instance.sources.source->text : "");
  return key.add(instance.sources.files).add(*instance.instantiations);
}

}  // namespace

Digest kernel_build_key(const Case& instance) {
  return hash_of_device_code(instance).add(instance.sources.flags).add(instance.folder().native()).digest();
}

Product build_kernels(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers) {
  return compilers.builds.find_or_build(
      nvcc_recipe("the kernels", hash_of_device_code(instance), instance, toolkit, target), [&] {
        BuildOutput made = compile_kernels(instance, toolkit, target, compilers.timeout);
        // Parse each image now, so that a truncated image throws before it can be cached.
        for (const auto& [name, contents] : made.files) {
          if (name != device_runtime_file) read_image(contents);
        }
        return made;
      });
}

}  // namespace warpcheck
