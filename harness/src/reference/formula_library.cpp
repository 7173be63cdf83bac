#include "reference/formula_library.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "support/embedded.hpp"
#include "support/text.hpp"
#include "toolchain/compilation.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view reference_label = "reference.source";
constexpr std::array runtime_headers{"reference.hpp", "reference_call.hpp", "small_float.hpp"};

// The data are declared as local variables, because names like y0 and gamma are already taken at file scope.
std::string function_body(const Case& instance, const Formula& formula) {
  const Datum& own = instance.data[formula.datum];
  std::string body = "const int cuda_arch = warpcheck_call->cuda_arch;\n";
  const auto declare = [&](const std::string& name, std::string_view qualifier, std::size_t datum,
                           const std::string& pointer) {
    body += fmt::format(
        "const std::span<{0}{1}> {2}(static_cast<{0}{1}*>(warpcheck_call->{3}), warpcheck_call->counts[{4}]);\n",
        qualifier, instance.data[datum].type_name, name, pointer, datum);
  };
  for (const std::size_t input : formula.inputs)
    declare(instance.data[input].name, "const ", input, fmt::format("data[{}]", input));
  if (formula.role == Formula::Role::check) declare("got", "const ", formula.datum, "got");

  const std::string code = labelled(formula.label, formula.code.text);
  if (formula.form == Formula::Form::whole) {
    declare("self", "", formula.datum, "out");
    return body + "{" + code + "}\n";
  }
  // `1 <= x <= 2` compares a bool with 2, which is true for any x.
  if (formula.gives_truth()) body += "#pragma GCC diagnostic error \"-Wbool-compare\"\n";
  return body + fmt::format(
                    "auto* warpcheck_out = static_cast<{0}*>(warpcheck_call->out);\n"
                    "const std::int64_t warpcheck_last = warpcheck_call->last;\n"
                    "for (std::int64_t i = warpcheck_call->first; i < warpcheck_last; ++i)\n"
                    "*warpcheck_out++ = {1}({2}));\n"
                    "#pragma GCC diagnostic ignored \"-Wbool-compare\"\n",
                    formula.gives_truth() ? "bool" : own.type_name,
                    formula.role == Formula::Role::check ? "(warpcheck::one_condition"
                    : formula.gives_truth()              ? "static_cast<bool>("
                                                         : "static_cast<" + own.type_name + ">(",
                    code);
}

std::string preamble_of(const Case& instance) {
  std::string text = "#include \"warpcheck/reference.hpp\"\n";
  for (const std::string& file : instance.reference.files) text += fmt::format("#include \"{}\"\n", file);
  return instance.reference.source ? text + labelled(reference_label, instance.reference.source->text) : text;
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
    words_ = {compilers.host().path,
              "-std=c++20",
              "-O2",
              "-fPIC",
              "-shared",

              "-fwrapv",
              "-ffp-contract=off",
              "-fno-math-errno",
              "-fno-strict-aliasing",
              "-D_GLIBCXX_ASSERTIONS",
              "-Wl,-z,defs",
              "-s",
              "-pipe",
              "-iquote",
              "."};
  }

  std::vector<Product> build() {
    static const Digest runtime = [] {
      Hasher headers;
      for (const char* header : runtime_headers) headers.add(embedded_file(fmt::format("runtime/{}", header)));
      return headers.digest();
    }();
    const std::vector<std::string>& flags = instances_[0]->reference.flags;
    std::vector<std::string> folders = include_folders_of(flags, compilers_.host().include_folders);
    Hasher common = Hasher().add("formulas 2");
    common.add(runtime).add(compilers_.host().identity).add(words_).add(flags).add(preamble_);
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
    // Split a failed batch in two, so that one case's compile error does not fail the other cases.
    if (made.failure != Cause::none && members.size() > 1) {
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
      text += labelled(
          "warpcheck",
          fmt::format("extern \"C\" void {}(const warpcheck::ReferenceCall* warpcheck_call) {{\n{}}}", name, body));
    }

    const fs::path& folder = recipes_[0].folder;
    const std::vector<std::string>& flags = instances_[0]->reference.flags;
    Compilation compilation(folder, compilers_.timeout);
    for (const char* header : runtime_headers)
      compilation.write(fmt::format("warpcheck/{}", header), embedded_file(fmt::format("runtime/{}", header)));
    std::vector<std::string> words = words_;
    const std::string output(formula_library_file);
    words.insert(words.end(), {compilation.write("formulas.cpp", text), "-o", compilation.scratch(output)});
    words.insert(words.end(), flags.begin(), flags.end());
    compilation.note_inputs(files_named_by(flags, folder, compilers_.host().library_folders));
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

// Bundles store libraries that export these names, so a name must not depend on the code that a particular version of
// warpcheck generates around the formula.
std::string function_name(const Case& instance, const Formula& formula) {
  Hasher meaning;
  meaning.add(formula.label).add(formula.code.text).add(formula.datum).add(instance.data[formula.datum].type_name);
  for (const std::size_t input : formula.inputs)
    meaning.add(input).add(instance.data[input].name).add(instance.data[input].type_name);
  return "warpcheck_" + meaning.digest().hex();
}

bool can_share_library(const Case& a, const Case& b) {
  if ((has_directives(a) || has_directives(b)) && functions_of(a) != functions_of(b)) return false;
  if (!has_own_reference(a) && !has_own_reference(b)) return true;
  return a.folder() == b.folder() && a.reference.flags == b.reference.flags && preamble_of(a) == preamble_of(b);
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
