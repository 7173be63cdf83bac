#include "reference/formula_library.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <map>

#include "cpu/translation/cpu_preprocessor.hpp"
#include "cpu/translation/cpu_source.hpp"
#include "model/flag.hpp"
#include "support/embedded.hpp"
#include "support/memo.hpp"
#include "support/text.hpp"
#include "toolchain/compilation.hpp"
#include "toolchain/executable.hpp"

namespace warpcheck {
namespace {

constexpr std::array runtime_headers{"runtime/reference.hpp", "runtime/reference_call.hpp", "runtime/small_float.hpp"};

// With hidden symbols and a section for each function, the linker drops unused functions along with what they call.
const std::vector<std::string> reference_code_flags{"-O2",
                                                    "-fPIC",
                                                    "-fwrapv",
                                                    "-ffp-contract=off",
                                                    "-fno-math-errno",
                                                    "-fno-strict-aliasing",
                                                    "-fvisibility=hidden",
                                                    "-ffunction-sections",
                                                    "-fdata-sections",
                                                    "-iquote",
                                                    "."};

// A reference that is translated from CUDA or C also gets the kernel's include folders and macros.
CpuFlags translation_flags_of(const Case& instance) {
  if (!instance.has_translated_reference()) return {};
  std::vector<std::string> flags = instance.sources.flags;
  flags.insert(flags.end(), instance.reference.flags.begin(), instance.reference.flags.end());
  CpuFlags translated{"-std=gnu++20", translate_nvcc_flags(flags).preprocessor};
  translated.preprocessor.emplace_back("-D_GLIBCXX_ASSERTIONS");
  return translated;
}

bool has_own_reference(const Case& instance) {
  return instance.reference.source || !instance.reference.files.empty() || !instance.reference.flags.empty();
}

// A macro or a pragma in a formula would affect the formulas of other cases in the same library.
bool has_directives(const Case& instance) {
  return std::ranges::any_of(formulas_of(instance),
                             [](const Formula& formula) { return contains(formula.code.text, "#"); });
}

// Maps the name of each generated function to its body.
using Functions = std::map<std::string, std::string>;

Functions functions_of(const Case& instance) {
  Functions functions;
  for (const Formula& formula : formulas_of(instance))
    functions[function_name(instance, formula)] = function_body(instance, formula);
  return functions;
}

class LibraryBatch {
 public:
  LibraryBatch(std::span<const Case* const> instances, Compilers& compilers)
      : instances_(instances),
        compilers_(compilers),
        preamble_(preamble_of(*instances[0])),
        products_(instances.size()) {
    // _GLIBCXX_ASSERTIONS turns an index past the end of a span into an error instead of a garbage value.
    words_ = {compilers.host().path, "-std=c++20",        "-shared", "-D_GLIBCXX_ASSERTIONS",
              "-Wl,-z,defs",         "-Wl,--gc-sections", "-s",      "-pipe"};
    words_.insert(words_.end(), reference_code_flags.begin(), reference_code_flags.end());
  }

  std::vector<Product> build() {
    const std::vector<std::string>& flags = instances_[0]->reference.flags;
    const std::vector<std::string> translation = translation_flags_of(*instances_[0]).preprocessor;
    std::vector<std::string> folders =
        include_folders_of(translation.empty() ? flags : translation, compilers_.host().include_folders);
    Hasher common = Hasher().add("formulas 2");
    common.add(cpu_runtime_digest())
        .add(compilers_.host().identity)
        .add(words_)
        .add(flags)
        .add(translation)
        .add(preamble_);
    const Case& first = *instances_[0];
    if (has_own_reference(first)) folders.emplace_back(".");
    if (has_own_reference(first) && !first.own_files.empty()) common.add(first.folder().native());

    std::vector<std::size_t> missing;
    for (const Case* instance : instances_) {
      Hasher key = common;
      for (const Formula& formula : formulas_of(*instance)) key.add(function_name(*instance, formula));
      recipes_.push_back({key.digest(), has_own_reference(first) ? first.folder() : "/", folders, preamble_,
                          "the reference of " + instance->name});
      auto product = compilers_.builds.find(recipes_.back());
      if (product) products_[recipes_.size() - 1] = std::move(*product);
      if (!product) missing.push_back(recipes_.size() - 1);
    }
    if (!missing.empty()) compile(missing);
    return std::move(products_);
  }

 private:
  void compile(std::span<const std::size_t> members) {
    const WallTime started = WallTime::clock::now();
    const BuildOutput made = compile_together(members);
    const auto has_large_data = [&](std::size_t member) {
      return std::ranges::any_of(instances_[member]->data,
                                 [](const Datum& datum) { return datum.bytes() >= least_bytes_on_demand; });
    };
    const auto reads_the_machine = [&] {
      return may_read_the_machine(
          keep_blob(compilers_.builds.cache(), made.files.at(std::string(formula_library_file))));
    };
    // One case's compile error must not fail the others, nor its reading of files make them store their large values.
    if (members.size() > 1 &&
        (made.failure != Cause::none || (std::ranges::any_of(members, has_large_data) && reads_the_machine()))) {
      compile(members.first(members.size() / 2));
      compile(members.subspan(members.size() / 2));
      return;
    }
    std::vector<const Recipe*> recipes;
    for (const std::size_t member : members) recipes.push_back(&recipes_[member]);
    std::vector<Product> products = compilers_.builds.store(recipes, made, started);
    for (std::size_t n = 0; n < members.size(); ++n) products_[members[n]] = std::move(products[n]);
  }

  BuildOutput compile_together(std::span<const std::size_t> members) {
    Functions functions;
    for (const std::size_t member : members) functions.merge(functions_of(*instances_[member]));
    std::string text = preamble_;
    for (const auto& [name, body] : functions) {
      text += labelled("warpcheck", fmt::format("extern \"C\" __attribute__((visibility(\"default\"))) void {}(const "
                                                "warpcheck::ReferenceCall* warpcheck_call) {{\n{}}}",
                                                name, body));
    }

    const Case& first = *instances_[0];
    if (!first.has_translated_reference()) {
      Compilation compilation(recipes_[0].folder, compilers_.timeout);
      for (const char* header : runtime_headers) compilation.write(header, embedded_file(header));
      return link_library(compilation, {compilation.write("formulas.cpp", text)}, first.reference.flags);
    }
    const CudaUnits units{recipes_[0].folder, {}, text, translation_flags_of(first)};
    return compile_for_host(units, compilers_, [&](Compilation& compilation, std::vector<std::string> texts) {
      std::vector<std::string_view> roots;
      for (const auto& function : functions) roots.push_back(function.first);
      const CpuSource source(std::move(texts), compilation.scratch("runtime/"), CpuSource::Side::host);
      std::vector<std::string> inputs{compilation.write("formulas.cpp", source.keep_only(roots).at(0)), "-fpermissive",
                                      "-Wno-narrowing"};
      for (const std::string& file : first.reference.files) {
        if (!file.ends_with(".c")) continue;
        inputs.push_back(compilation.scratch(fmt::format("c{}.o", inputs.size())));
        if (!compile_as_c(compilation, file, inputs.back(), units.flags)) return compilation.finish({});
      }
      // The preprocessor has already read any file that a flag includes.
      std::vector<Flag> flags = parse_flags(first.reference.flags);
      std::erase_if(flags, [](const Flag& flag) { return flag.is({Flag::Kind::forced_include, Flag::Kind::define}); });
      return link_library(compilation, inputs, words_of(flags));
    });
  }

  bool compile_as_c(Compilation& compilation, const std::string& file, const std::string& object,
                    const CpuFlags& flags) const {
    std::vector<std::string> words{compilers_.host().path, "-x", "c", "-c", file, "-o", object};
    for (const auto* more : {&reference_code_flags, &flags.preprocessor})
      words.insert(words.end(), more->begin(), more->end());
    return compilation.compile(std::move(words));
  }

  BuildOutput link_library(Compilation& compilation, const std::vector<std::string>& inputs,
                           const std::vector<std::string>& flags) const {
    const std::string output(formula_library_file);
    std::vector<std::string> words = words_;
    words.insert(words.end(), {"-o", compilation.scratch(output)});
    for (const auto* more : {&inputs, &flags}) words.insert(words.end(), more->begin(), more->end());
    compilation.note_inputs(files_named_by(flags, recipes_[0].folder, compilers_.host().library_folders));
    // With no flags of the user's, the link takes only the compiler's own libraries.
    flags.empty() ? compilation.compile(std::move(words)) : compilation.link(std::move(words), compilers_.host(), true);
    return compilation.finish({output});
  }

  std::span<const Case* const> instances_;
  Compilers& compilers_;
  std::string preamble_;
  std::vector<std::string> words_;
  std::vector<Recipe> recipes_;
  std::vector<Product> products_;
};

}  // namespace

bool may_read_the_machine(const Blob& library) {
  static const RE2 reader(
      R"(^_*(f?open(at)?|freopen|popen|dlopen|system|syscall|exec\w+|(secure_)?getenv|opendir)(64)?(_2)?$|filebuf|fstream|filesystem)");
  static const RE2 of_the_compiler(R"((ld-linux.*|lib(c|m|mvec|gcc_s|stdc\+\+|gomp|quadmath|pthread))\.so.*)");
  static Memo<Digest, bool> answers;
  return answers.get(library.digest, [&] {
    return std::ranges::any_of(imported_symbols(library.path),
                               [](const std::string& name) { return RE2::PartialMatch(name, reader); }) ||
           !std::ranges::all_of(needed_libraries(library.path),
                                [](const std::string& name) { return RE2::FullMatch(name, of_the_compiler); });
  });
}

bool can_share_library(const Case& a, const Case& b) {
  if ((has_directives(a) || has_directives(b)) && functions_of(a) != functions_of(b)) return false;
  if (!has_own_reference(a) && !has_own_reference(b)) return true;
  return a.folder() == b.folder() && a.reference.flags == b.reference.flags && preamble_of(a) == preamble_of(b) &&
         translation_flags_of(a).preprocessor == translation_flags_of(b).preprocessor;
}

std::vector<Product> build_formula_libraries(std::span<const Case* const> instances, Compilers& compilers) {
  return LibraryBatch(instances, compilers).build();
}

std::string formula_failure_text(const std::string& log, const Case& instance) {
  std::vector<std::string> lines = split(log, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return contains(line, "warpcheck_") || contains(line, "In file included from") || trim(line).starts_with("from ");
  });
  std::string text = shorten(trim(join(lines, "\n")), 2000);
  for (const Formula& formula : formulas_of(instance)) text = point_at_yaml(text, formula.label, formula.code.at);
  if (instance.reference.source)
    text = point_at_yaml(text, std::string(reference_label), instance.reference.source->at);
  return "the reference does not compile\n" + text;
}

}  // namespace warpcheck
