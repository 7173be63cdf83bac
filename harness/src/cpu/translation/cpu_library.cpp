#include "cpu/translation/cpu_library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "cpu/translation/cpu_flags.hpp"
#include "cpu/translation/cpu_preprocessor.hpp"
#include "cpu/translation/cpu_source.hpp"
#include "support/archive.hpp"
#include "support/build_info.hpp"
#include "support/text.hpp"
#include "toolchain/compilation.hpp"

namespace warpcheck {
namespace {

// Lists what a library contains, so that a cached library can be used without parsing its source again.
struct CpuManifest {
  std::map<std::string, std::string> obstacles;  // why each kernel or variable needs a GPU; empty if it does not
  std::vector<std::string> constants;
};
WARPCHECK_ARCHIVED(CpuManifest, obstacles, constants)

// A library with every kernel is tried first, because all cases with the same source can share it. If it does not
// compile, a library with only the kernels that one case names still may.
enum class Breadth { every_kernel, named_only };

// These flags make integers wrap as on a GPU, and keep the compiler from fusing a multiply and an add. They also give
// uninitialised local variables the same value in every run.
const std::vector<std::string> cpu_code_flags{"-O2",
                                              "-ffp-contract=off",
                                              "-fno-math-errno",
                                              "-fwrapv",
                                              "-fno-strict-aliasing",
                                              "-ftrivial-auto-var-init=pattern",
                                              "-fstack-clash-protection",
                                              "-fpermissive",
                                              "-w",
                                              "-Wno-narrowing",
                                              "-fPIC",
                                              "-shared",
                                              "-fvisibility=hidden",
                                              "-Wl,-z,defs"};

Product refused(std::string why) { return {.failure = Cause::needs_gpu, .log = std::move(why)}; }

// Explains a failed build by its first error. If that error is in one of warpcheck's own headers or is only the
// linker's summary, the log is quoted instead, because its other lines point to the case's code.
std::string refusal_from_log(const std::string& log) {
  const std::vector<std::string> lines = split(log, '\n');
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line, "error: ") || contains(line, "undefined reference");
  });
  const bool says_enough = error != lines.end() && !error->starts_with("collect2") && !error->starts_with("runtime/");
  return shorten(says_enough ? *error : trim(log), 1000) + " (the CPU run does not support this)";
}

class CpuBuild {
 public:
  CpuBuild(const Case& instance, Compilers& compilers, CpuFlags flags, const std::vector<std::string>& extra_flags)
      : case_(instance), compilers_(compilers), flags_(std::move(flags)), extra_flags_(extra_flags) {
    if (const auto& source = case_.sources.source) {
      inline_unit_ = fmt::format("#line {} {}\n{}\n", source->at.line, quote_for_cpp(source->at.file), source->text);
    }
    // Only .cu files can hold kernels, because nvcc passes other sources to the host compiler.
    std::ranges::copy_if(case_.sources.files, std::back_inserter(files_),
                         [](const std::string& file) { return file.ends_with(".cu"); });
  }

  Product get(const CpuExports& wanted, Breadth breadth) const {
    Hasher key;
    key.add("cpu library").add(warpcheck_version()).add(cpu_runtime_digest()).add(compilers_.host().identity);
    key.add(case_.folder().native()).add(inline_unit_).add(files_).add(case_.sources.flags).add(extra_flags_);
    key.add(flags_.preprocessor).add(cpu_code_flags).add(static_cast<std::uint64_t>(breadth));
    for (const auto* names : {&wanted.kernels, &wanted.variables}) key.add(std::vector(names->begin(), names->end()));

    std::vector<std::string> folders = include_folders_of(flags_.preprocessor, compilers_.host().include_folders);
    folders.emplace_back(".");
    return compilers_.builds.find_or_build(
        {key.digest(), case_.folder(), folders, inline_unit_, "the CPU build of " + case_.name},
        [&] { return build(wanted, breadth); });
  }

 private:
  BuildOutput build(const CpuExports& wanted, Breadth breadth) const {
    return compile_for_host({case_.folder(), files_, inline_unit_, flags_}, compilers_,
                            [&](Compilation& compilation, std::vector<std::string> texts) {
                              return compile(compilation, CpuSource(std::move(texts), compilation.scratch("runtime/")),
                                             wanted, breadth);
                            });
  }

  BuildOutput compile(Compilation& compilation, const CpuSource& source, CpuExports exports, Breadth breadth) const {
    if (breadth == Breadth::every_kernel) {
      CpuExports plain = source.plain_exports();
      exports.kernels.merge(plain.kernels);
      exports.variables.merge(plain.variables);
    }
    CpuManifest manifest;
    for (auto* names : {&exports.kernels, &exports.variables}) {
      for (const std::string& name : *names) manifest.obstacles[name] = source.obstacle(name).value_or("");
      std::erase_if(*names, [&](const std::string& name) { return !manifest.obstacles[name].empty(); });
    }
    std::ranges::copy_if(exports.variables, std::back_inserter(manifest.constants),
                         [&](const std::string& name) { return source.is_constant(name); });
    compilation.write("manifest", archived(manifest));

    std::vector<std::string> words{compilers_.host().path, flags_.dialect, "-o",
                                   compilation.scratch(std::string(cpu_library_file)),
                                   "-Wl,--version-script=" + compilation.scratch("runtime/cpu/exports.map")};
    words.insert(words.end(), cpu_code_flags.begin(), cpu_code_flags.end());
    if (breadth == Breadth::named_only) words.emplace_back("-g1");  // so that the linker's errors have lines
    words.insert(words.end(), extra_flags_.begin(), extra_flags_.end());
    for (const std::string& text : source.translate(exports)) {
      words.push_back(compilation.write(fmt::format("unit{}.cpp", words.size()), text));
    }
    compilation.run(std::move(words));
    return compilation.finish({std::string(cpu_library_file), "manifest"});
  }

  const Case& case_;
  Compilers& compilers_;
  CpuFlags flags_;
  const std::vector<std::string>& extra_flags_;
  std::string inline_unit_;
  std::vector<std::string> files_;
};

std::optional<std::string> refusal_by_form(const Case& instance) {
  const std::vector<std::string>& files = instance.sources.files;
  const auto has_file = [&](std::string_view extension) {
    return std::ranges::any_of(files, [&](const std::string& file) { return file.ends_with(extension); });
  };
  if (has_file(".ptx") || !(instance.sources.source || has_file(".cu"))) return "a PTX file needs a GPU";
  for (const Launch& launch : instance.launches) {
    if (launch.cooperative) return "a cooperative launch needs a GPU";
    if (launch.cluster) return "a launch in clusters needs a GPU";
    if (std::ranges::any_of(flat_arguments(launch), &Argument::is_view)) return "a texture or a tensor map needs a GPU";
  }
  return std::nullopt;
}

CpuExports exports_used_by(const Case& instance) {
  CpuExports used;
  for (const Launch& launch : instance.launches) used.kernels.insert(launch.kernel);
  for (const Datum& datum : instance.data) {
    if (datum.space == Datum::Space::symbol) used.variables.insert(datum.name);
  }
  return used;
}

// Returns `product` if it can run this case, or a refusal if the case needs a GPU. Returns nothing if the build failed
// or did not cover every name in `used`.
std::optional<Product> library_for(const Case& instance, const CpuExports& used, const Product& product) {
  if (!product.built()) return std::nullopt;
  const auto manifest = unarchived<CpuManifest>(read_blob(product.files.at("manifest")));
  for (const auto* names : {&used.kernels, &used.variables}) {
    for (const std::string& name : *names) {
      const auto obstacle = manifest.obstacles.find(name);
      if (obstacle == manifest.obstacles.end()) return std::nullopt;
      if (!obstacle->second.empty()) return refused(obstacle->second);
    }
  }
  for (const Datum& datum : instance.data) {
    if (datum.space == Datum::Space::symbol && datum.initial.kind != ValueSource::Kind::none &&
        std::ranges::count(manifest.constants, datum.name) != 0) {
      return refused(fmt::format("setting the const variable '{}' needs a GPU", datum.name));
    }
  }
  return product;
}

}  // namespace

Product build_cpu_library(const Case& instance, Compilers& compilers, const std::vector<std::string>& extra_flags,
                          const MacroFlags& macros) {
  CpuFlags flags = translate_nvcc_flags(instance.sources.flags);
  flags.preprocessor.insert(flags.preprocessor.end(), macros.begin(), macros.end());
  if (const auto refusal = flags.refusal ? flags.refusal : refusal_by_form(instance)) return refused(*refusal);

  const CpuBuild build(instance, compilers, std::move(flags), extra_flags);
  const CpuExports used = exports_used_by(instance);
  const std::vector<std::string>& instantiations = *instance.instantiations;
  const Product wide = build.get({.kernels = {instantiations.begin(), instantiations.end()}}, Breadth::every_kernel);
  if (auto library = library_for(instance, used, wide)) return std::move(*library);

  const Product narrow = build.get(used, Breadth::named_only);
  return library_for(instance, used, narrow).value_or(refused(refusal_from_log(narrow.log)));
}

}  // namespace warpcheck
