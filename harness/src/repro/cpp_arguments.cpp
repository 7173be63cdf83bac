#include "repro/cpp_arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "data/literal.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string tensor_map_text(const TensorMap& map, const Datum& buffer) {
  static const std::map<ElementType, std::string> floating{{ElementType::f16, "FLOAT16"},
                                                           {ElementType::bf16, "BFLOAT16"},
                                                           {ElementType::f32, "FLOAT32"},
                                                           {ElementType::f64, "FLOAT64"}};
  return fmt::format(
      "rig::tensor_map({}.data, CU_TENSOR_MAP_DATA_TYPE_{}, {{{}}}, {{{}}}, CU_TENSOR_MAP_SWIZZLE_{})",
      cpp_name(buffer),
      floating.contains(buffer.type) ? floating.at(buffer.type) : fmt::format("UINT{}", 8 * size_of(buffer.type)),
      fmt::join(buffer.shape.rbegin(), buffer.shape.rend(), ", "), fmt::join(map.box.rbegin(), map.box.rend(), ", "),
      map.swizzle == 0 ? "NONE" : fmt::format("{}B", map.swizzle));
}

std::string texture_text(Texture texture, const Datum& buffer) {
  texture.size.resize(3);
  const char* kind = is_floating(buffer.type) ? "Float" : name_of(buffer.type).starts_with('u') ? "Unsigned" : "Signed";
  return fmt::format(
      "rig::texture({}.data, cudaChannelFormatKind{}, /*channels*/ {}, {{{}}}, /*array*/ {}, cudaAddressMode{}, "
      "cudaFilterMode{}, cudaReadMode{}, /*normalized*/ {})",
      cpp_name(buffer), kind, texture.channels, fmt::join(texture.size, ", "), texture.is_array,
      std::array{"Wrap", "Clamp", "Mirror", "Border"}.at(static_cast<std::size_t>(texture.address)),
      texture.interpolates ? "Linear" : "Point",
      texture.reads_floats && !is_floating(buffer.type) ? "NormalizedFloat" : "ElementType",
      texture.has_normalized_coordinates);
}

}  // namespace

std::string cpp_name(const Datum& datum) { return "d_" + replace_all(datum.name, ".", "_"); }

std::string CppArguments::address_of(const DatumPlace& place) const {
  const Datum& buffer = data_[place.datum];
  return cpp_name(buffer) + ".data" +
         (place.offset == 0 ? "" : fmt::format(" + {}", place.offset / size_of(buffer.type)));
}

CppValue CppArguments::value_of(const Argument& argument) {
  if (argument.kind == Argument::Kind::null) return {"void*", "static_cast<void*>(nullptr)"};
  if (argument.kind == Argument::Kind::typed)
    return cpp_value(argument.type, parse_value(argument.type, argument.text));
  if (argument.kind == Argument::Kind::structure) {
    std::string members;
    for (std::size_t n = 0; n < argument.fields.size(); ++n)
      members += fmt::format(" {} field{};", value_of(argument.fields[n]).type, n);
    return {fmt::format("struct {{{} }}", members), ""};
  }
  const auto buffer = std::ranges::find(data_, argument.text, &Datum::name);
  if (argument.kind == Argument::Kind::buffer)
    return {"void*",
            address_of({static_cast<std::size_t>(buffer - data_.begin()), argument.offset * buffer->item_bytes()})};
  parts_.insert(argument.kind == Argument::Kind::texture ? "textures" : "tensor maps");
  return argument.kind == Argument::Kind::texture
             ? CppValue{"cudaTextureObject_t", texture_text(argument.texture, *buffer)}
             : CppValue{"CUtensorMap", tensor_map_text(argument.tensor_map, *buffer)};
}

void CppArguments::assign(const std::string& name, const Argument& argument, std::vector<std::string>& statements) {
  if (argument.kind != Argument::Kind::structure)
    statements.push_back(fmt::format("{} = {};", name, value_of(argument).literal));
  for (std::size_t n = 0; n < argument.fields.size(); ++n)
    assign(fmt::format("{}.field{}", name, n), argument.fields[n], statements);
}

std::string CppArguments::expression(Argument argument, const Parameter& parameter,
                                     std::vector<std::string>& statements) {
  if (argument.kind == Argument::Kind::number) {
    argument.kind = Argument::Kind::typed;
    argument.type = element_type_named(parameter.type).value();
  }
  const CppValue value = value_of(argument);
  if (argument.kind == Argument::Kind::structure) {
    std::string name = fmt::format("struct{}", ++structs_);
    statements.push_back(
        fmt::format("{0} {1};\nrig::fill(&{1}, sizeof {1}, rig::scratch_poison());", value.type, name));
    assign(name, argument, statements);
    return name;
  }
  if (argument.kind == Argument::Kind::tensor_map && parameter.size != tensor_map_bytes)
    return fmt::format("rig::buffer(\"map\", std::vector<CUtensorMap>{{{}}}, {{0}}).data", value.literal);
  const bool has_its_type = argument.kind != Argument::Kind::typed || value.type == "float" || value.type == "double";
  return has_its_type ? value.literal : fmt::format("{}{{{}}}", value.type, value.literal);
}

}  // namespace warpcheck
