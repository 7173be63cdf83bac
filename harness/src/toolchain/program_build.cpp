#include "toolchain/program_build.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/flag.hpp"
#include "support/embedded.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "toolchain/executable.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

constexpr const char* object_file = "object.o";

// A case's single list of flags is split in two, because nvcc rejects archives when it compiles, and when it links it
// would read object files as the language that `-x` names.
struct ProgramFlags {
  std::vector<std::string> compiling;
  std::vector<std::string> linking;
};

ProgramFlags sort_program_flags(const Case& instance) {
  std::vector<Flag> compiling = parse_flags(instance.sources.flags);
  std::vector<Flag> linking = compiling;
  std::erase_if(compiling,
                [](const Flag& flag) { return flag.kind == Flag::Kind::file && is_linker_input(flag.value); });
  std::erase_if(linking, [](const Flag& flag) { return flag.kind == Flag::Kind::language; });
  ProgramFlags sorted;
  sorted.compiling = words_of(compiling);
  sorted.linking = words_of(linking);
  // Only the device linker can join hand-written PTX to the rest.
  const bool has_ptx =
      std::ranges::any_of(instance.sources.files, [](const std::string& file) { return file.ends_with(".ptx"); });
  for (std::vector<std::string>* words : {&sorted.compiling, &sorted.linking}) {
    if (has_ptx && !asks_for_separate_compilation(*words)) words->emplace_back("-rdc=true");
    words->insert(words->end(), {"-Xptxas", "-v", "--no-compress"});
  }
  return sorted;
}

class ProgramBuilder {
 public:
  ProgramBuilder(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers)
      : instance_(instance),
        toolkit_(toolkit),
        target_(target),
        compilers_(compilers),
        flags_(sort_program_flags(instance)) {}

  // Compiles one file to an object. An empty `file` means the case's inline `source`.
  Product compile(const std::string& file) const {
    const std::string text = file.empty() ? instance_.sources.source->text : "";
    const std::string_view prelude = instance_.program->reports == Program::Reports::benchmark
                                         ? embedded_file("runtime/benchmark_repetitions.h")
                                         : "";
    const Hasher key = Hasher().add("object 2").add(file).add(text).add(flags_.compiling).add(prelude);
    return compilers_.builds.find_or_build(
        nvcc_recipe(file.empty() ? "the source" : file, key, instance_, toolkit_, target_), [&] {
          Compilation compilation(instance_.folder(), compilers_.timeout, toolkit_.missing_stages);
          std::vector<std::string> words = nvcc_command(toolkit_, target_, flags_.compiling);
          words.insert(words.end(), {file.ends_with(".ptx") ? "-dc" : "-c", "-o", compilation.scratch(object_file)});
          if (!prelude.empty()) words.insert(words.end(), {"-include", compilation.write("prelude.h", prelude)});
          if (file.empty()) {
            add_generated_unit(words, compilation, labelled(inline_label, text));
          } else {
            // nvcc hands these files to the host compiler, but with a macro that makes libraries expect CUDA C++.
            if (!file.ends_with(".cu") && !file.ends_with(".ptx") && !has_flag(words, Flag::Kind::language))
              words.emplace_back("-Xcompiler=-U__NVCC__");
            words.push_back(file);
          }
          if (file.ends_with(".ptx")) {
            std::erase(words, "-rdc=true");  // -dc implies it
            compilation.note_inputs({file});
            compilation.run(std::move(words));
          } else {
            compilation.compile(std::move(words));
          }
          return compilation.finish({object_file});
        });
  }

  Product link(const std::vector<Product>& objects) const {
    Hasher key = Hasher().add("program 2").add(flags_.linking);
    for (const Product& object : objects) key.add(object.files.at(object_file).digest);
    return compilers_.builds.find_or_build(nvcc_recipe("the link", key, instance_, toolkit_, target_), [&] {
      Compilation compilation(instance_.folder(), compilers_.timeout, toolkit_.missing_stages);
      std::vector<std::string> words;
      for (const Product& object : objects) {
        words.push_back(compilation.scratch(fmt::format("object-{}.o", words.size())));
        fs::create_symlink(fs::absolute(object.files.at(object_file).path), words.back());
      }
      words.insert(words.end(), flags_.linking.begin(), flags_.linking.end());
      words.insert(words.end(), {"-o", compilation.scratch(std::string(program_file))});
      compilation.note_inputs(files_named_by(link_inputs(), instance_.folder(), default_library_folders()));
      compilation.link(nvcc_command(toolkit_, target_, words), toolkit_.host_compiler);
      return compilation.finish({std::string(program_file)});
    });
  }

  void add_libraries(Product& product, const fs::path& user) const {
    for (const std::string& name : needed_libraries(user)) {
      if (belongs_to_the_host(name) || contains(name, "/")) continue;
      for (const fs::path& file : library_and_plugins(name)) {
        const Blob blob{compilers_.builds.digests().digest(file), file};
        if (product.files.emplace(library_folder / file.filename(), blob).second) add_libraries(product, file);
      }
    }
  }

 private:
  // Returns the link flags, plus the libraries that nvcc links implicitly.
  std::vector<std::string> link_inputs() const {
    std::vector<std::string> words = toolkit_.flags;
    words.insert(words.end(), flags_.linking.begin(), flags_.linking.end());
    words.emplace_back("-lcudart_static,cudart,cudadevrt");
    return words;
  }

  std::vector<std::string> default_library_folders() const {
    std::vector<std::string> folders = toolkit_.library_folders;
    const std::vector<std::string>& system = toolkit_.host_compiler.library_folders;
    folders.insert(folders.end(), system.begin(), system.end());
    return folders;
  }

  // Returns the path at which the linker found the library, and the plugins beside it that it loads at run time
  // (libnvrtc loads libnvrtc-builtins, for example).
  std::vector<fs::path> library_and_plugins(const std::string& name) const {
    for (const std::string& candidate : files_named_by(link_inputs(), instance_.folder(), default_library_folders())) {
      const fs::path folder = (instance_.folder() / candidate).parent_path();
      if (folder.filename() == "stubs" || !compilers_.builds.digests().exists(folder, name)) continue;
      std::vector<fs::path> files{folder / name};
      const std::string stem = name.substr(0, name.find(".so"));
      if (stem != "libnvrtc" && stem != "libcudnn") return files;
      for (const auto& file : fs::directory_iterator(folder)) {
        const std::string other = file.path().filename();
        if (glob_match(stem + "-*.so.*", other) || glob_match(stem + "_*.so.*", other)) files.push_back(file);
      }
      return files;
    }
    return {};
  }

  const Case& instance_;
  const Toolkit& toolkit_;
  const Target& target_;
  Compilers& compilers_;
  ProgramFlags flags_;
};

}  // namespace

Product build_program(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers,
                      unsigned threads) {
  const ProgramBuilder builder(instance, toolkit, target, compilers);
  std::vector<std::string> files = instance.sources.files;
  if (instance.sources.source) files.insert(files.begin(), "");
  std::vector<Product> objects(files.size());
  parallel_for(files.size(), [&](std::size_t n, unsigned) { objects[n] = builder.compile(files[n]); }, threads);
  if (const auto failed = std::ranges::find_if_not(objects, &Product::built); failed != objects.end()) return *failed;

  Product product = builder.link(objects);
  if (!product.built()) return product;
  for (const Product& object : objects) product.log += object.log;
  builder.add_libraries(product, product.files.at(std::string(program_file)).path);
  return product;
}

std::vector<CompiledCode> read_program_code(const Product& product, const std::vector<Arch>& archs) {
  std::vector<CodeObject> objects =
      read_images(section_contents(product.files.at(std::string(program_file)).path, ".nv_fatbin"));
  for (CodeObject& object : objects) {
    std::erase_if(object.kernels, [&](const KernelInfo& kernel) {
      return object.form == Arch::Form::machine_code && !contains(product.log, "'" + kernel.symbol + "'");
    });
  }
  return code_by_arch(objects, archs, {}, product.log);
}

}  // namespace warpcheck
