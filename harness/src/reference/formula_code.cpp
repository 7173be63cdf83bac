#include "reference/formula_code.hpp"

#include <fmt/format.h>

#include "support/hash.hpp"
#include "toolchain/compilation.hpp"

namespace warpcheck {
namespace {

// The data are declared as local variables, because names like y0 and gamma are already taken at file scope.
std::string declaration_of(const std::string& name, const Case& instance, std::size_t datum, const std::string& pointer,
                           const Formula& formula) {
  const std::string alias = fmt::format("using warpcheck_{}_type = {};\n", name, instance.data[datum].type_name);
  if (formula.form == Formula::Form::run) {
    return alias +
           fmt::format("const {2} {0}{{static_cast<warpcheck_{0}_type*>(const_cast<void*>(warpcheck_call->{1}))}};\n",
                       name, pointer,
                       instance.data[datum].fields.empty()
                           ? "auto"
                           : fmt::format("warpcheck::StructPointer<warpcheck_{}_type>", name));
  }
  return alias + fmt::format(
                     "const std::span<{1}warpcheck_{0}_type> "
                     "{0}(static_cast<{1}warpcheck_{0}_type*>(warpcheck_call->{2}), warpcheck_call->counts[{3}]);\n",
                     name, name == "self" ? "" : "const ", pointer, datum);
}

}  // namespace

std::string preamble_of(const Case& instance) {
  std::string text = "#undef __CUDA_ARCH__\n#include \"runtime/reference.hpp\"\n";
  for (const std::string& file : instance.reference.files) {
    const std::string include = fmt::format("#include \"{}\"\n", file);
    text += file.ends_with(".c") ? "#define restrict __restrict__\n#define _Bool bool\nextern \"C\" {\n" + include +
                                       "}\n#undef restrict\n"
                                 : include;
  }
  return instance.reference.source ? text + labelled(reference_label, instance.reference.source->text) : text;
}

// Bundles store libraries that export these names, so a name must not depend on the code that a particular version of
// warpcheck generates around the formula.
std::string function_name(const Case& instance, const Formula& formula) {
  Hasher meaning;
  meaning.add(formula.label).add(formula.code.text);
  if (formula.form != Formula::Form::run) meaning.add(formula.datum).add(instance.data[formula.datum].type_name);
  for (const std::size_t input : formula.inputs)
    meaning.add(input).add(instance.data[input].name).add(instance.data[input].type_name);
  return "warpcheck_" + meaning.digest().hex();
}

std::string function_body(const Case& instance, const Formula& formula) {
  std::string body = "const int cuda_arch = warpcheck_call->cuda_arch;\n";
  for (const std::size_t input : formula.inputs)
    body += declaration_of(instance.data[input].name, instance, input, fmt::format("data[{}]", input), formula);
  if (formula.role == Formula::Role::check) body += declaration_of("got", instance, formula.datum, "got", formula);
  if (formula.form == Formula::Form::whole) body += declaration_of("self", instance, formula.datum, "out", formula);
  const std::string code = labelled(formula.label, formula.code.text);
  if (formula.form != Formula::Form::element)
    return body + "{" + code + (formula.form == Formula::Form::run ? ";}\n" : "}\n");
  const Datum& own = instance.data[formula.datum];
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

}  // namespace warpcheck
