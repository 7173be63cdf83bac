#include "draft/draft_parameter.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "spec/data.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::vector<DraftField> draft_fields(const std::string& type, const WrittenSource& source) {
  std::vector<DraftField> fields;
  for (const WrittenField& field : source.fields_of(type)) {
    std::optional<DraftNumbers> numbers = DraftNumbers::of(field.type);
    if (!numbers) return {};
    numbers->lanes *= std::max<std::int64_t>(field.length, 1);
    fields.push_back({field.name, *numbers});
  }
  return fields;
}

// The way in which the code samples a texture tells its texels and its axes.
void describe_texture(DraftParameter& texture, const std::string& code, const WrittenSource& source) {
  const std::string call = R"(\btex([123])D(fetch)? < ([\w ]+) > \( )";
  std::string fetch;
  std::string texel = "float";
  texture.texture_axes = 2;
  for (const std::string& pattern : {call + RE2::QuoteMeta(texture.name) + " ", call}) {
    if (RE2::PartialMatch(code, RE2(pattern, RE2::Latin1), &texture.texture_axes, &fetch, &texel)) break;
  }
  if (!fetch.empty()) texture.texture_axes = 0;
  texture.kind = DraftParameter::Kind::texture;
  texture.numbers = DraftNumbers::of(source.without_alias(texel)).value_or(DraftNumbers{"float"});
}

DraftParameter describe_parameter(const Parameter& compiled, const std::string& declaration,
                                  const WrittenKernel& written, const WrittenSource& source) {
  using enum DraftParameter::Kind;
  static const RE2 noise(R"(\b(const|volatile|restrict|__restrict|__restrict__|__grid_constant__|struct)\b|std::|\*)");
  static const RE2 declarator(R"(\s*(.*[\s*])(\w+)\s*(\[[\w ]*\])?\s*(?:=.*)?)");
  DraftParameter parameter{.typed_by_compiler = !compiled.type.empty(), .size = compiled.size};
  std::string brackets;
  RE2::FullMatch(declaration, declarator, &parameter.type, &parameter.name, &brackets);
  parameter.type = parameter.typed_by_compiler ? compiled.type : parameter.type + (brackets.empty() ? "" : "*");
  const auto stars = compiled.size == sizeof(void*) && !contains(parameter.type, "<")
                         ? std::ranges::count(parameter.type, '*')
                     : parameter.type.ends_with('*') ? 1
                                                     : 0;
  parameter.kind = stars == 0 ? value : stars == 1 ? buffer : pointers;
  parameter.is_written = stars > 0 && !contains(parameter.type.substr(0, parameter.type.find('*')), "const");
  RE2::GlobalReplace(&parameter.type, noise, "");
  parameter.type = source.without_alias(std::string(trim(parameter.type)));
  parameter.numbers = DraftNumbers::of(parameter.type);
  if (!parameter.numbers) parameter.fields = draft_fields(parameter.type, source);
  if (mentions(declaration, "cudaTextureObject_t") && stars == 0) describe_texture(parameter, written.code, source);
  if (parameter.type.starts_with("CUtensorMap"))
    parameter = {tensor_map, parameter.name, parameter.type, DraftNumbers{"__half"}};
  return parameter;
}

}  // namespace

std::optional<DraftNumbers> DraftNumbers::of(const std::string& type) {
  static const RE2 vector(R"((u?)(char|short|int|long|longlong|float|double|__half|__nv_bfloat16)([1-4])\w*)");
  DraftNumbers numbers{type == "uint" ? "unsigned" : type == "uchar" ? "unsigned char" : type};
  if (std::string sign;
      !element_type_named(type) && RE2::FullMatch(type, vector, &sign, &numbers.scalar, &numbers.lanes)) {
    // CUDA's char4 is signed even where the host's char is not.
    const bool needs_signed = numbers.scalar == "char" && !std::is_signed_v<char>;
    sign = !sign.empty() ? "unsigned " : needs_signed ? "signed " : "";
    numbers.scalar = sign + replace_all(numbers.scalar, "longlong", "long long");
  }
  return element_type_named(numbers.scalar) ? std::optional(numbers) : std::nullopt;
}

std::vector<DraftParameter> describe_parameters(const KernelInfo& kernel, const WrittenKernel& written,
                                                const WrittenSource& source) {
  std::vector<DraftParameter> parameters;
  std::set<std::string> taken;
  for (std::size_t n = 0; n < kernel.parameters.size(); ++n) {
    std::string& name =
        parameters.emplace_back(describe_parameter(kernel.parameters[n], written.declarations[n], written, source))
            .name;
    if (!is_identifier(name)) name = fmt::format("arg{}", n);
    while (is_reserved_name(name) || read_number(name) || !taken.insert(name).second) name += '_';
  }
  return parameters;
}

}  // namespace warpcheck
