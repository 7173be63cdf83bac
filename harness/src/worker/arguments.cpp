#include "worker/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "data/literal.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string_view unqualified(std::string_view type) {
  for (const std::string_view qualifier : {" restrict", " volatile", " const", " volatile"}) {
    if (type.ends_with(qualifier)) type.remove_suffix(qualifier.size());
  }
  return type;
}

struct Field {
  std::string bytes;
  std::size_t alignment;
};

class Binder {
 public:
  Binder(const std::vector<Datum>& data, const std::vector<DeviceAddress>& addresses, const ViewMaker& make_view,
         std::uint32_t padding)
      : data_(data), addresses_(addresses), make_view_(make_view), padding_(padding) {}

  std::string bind(const Argument& argument, const Parameter& parameter) const {
    const std::string_view type = unqualified(parameter.type);
    const auto scalar = element_type_named(type);
    const bool is_pointer = type.ends_with('*') || contains(type, "(*)");
    const auto refuse = [&](std::string_view given) {
      return InputError(fmt::format("the kernel takes {}, not {}", type, given));
    };
    switch (argument.kind) {
      case Argument::Kind::number:
        if (scalar) return parse_value(*scalar, argument.text);
        if (is_pointer) throw refuse("a number");
        throw InputError(
            fmt::format("the kernel's signature does not give {0} a type; write it like {{int: {0}}}", argument.text));
      case Argument::Kind::typed:
        if (is_pointer || (scalar && *scalar != argument.type)) throw refuse(name_of(argument.type));
        break;
      case Argument::Kind::structure:
        if (is_pointer || scalar) throw refuse("a struct");
        break;
      case Argument::Kind::null:
      case Argument::Kind::buffer:
        if (scalar) throw refuse("a pointer");
        if (argument.kind == Argument::Kind::buffer && type.ends_with('*')) {
          const std::string misfit = misfit_of(data_[index_of(argument.text)], type);
          if (!misfit.empty()) throw refuse(misfit);
        }
        break;
      case Argument::Kind::texture:
        if (!type.empty() && scalar != ElementType::u64) throw refuse("a texture");
        break;
      case Argument::Kind::tensor_map:
        if (scalar || (is_pointer && !contains(type, "CUtensorMap") && !type.starts_with("void")))
          throw refuse("a tensor map");
        if (parameter.size == sizeof(DeviceAddress)) return view_of(argument, true);
        break;
    }
    std::string bytes = field_of(argument).bytes;
    if (bytes.size() != parameter.size) {
      throw InputError(fmt::format("the kernel takes {}{}, not {}", type.empty() ? "" : std::string(type) + " of ",
                                   counted(parameter.size, "byte"), bytes.size()));
    }
    return bytes;
  }

 private:
  std::size_t index_of(const std::string& name) const {
    const auto found = std::ranges::find(data_, name, &Datum::name);
    if (found == data_.end()) throw InputError("there is no buffer " + name);
    return found - data_.begin();
  }

  // Describes the buffer if a pointer of this type cannot point to it, and returns an empty string if it can.
  std::string misfit_of(const Datum& buffer, std::string_view pointer) const {
    const std::string_view target = unqualified(pointer.substr(0, pointer.size() - 1));
    const auto element = element_type_named(target);
    if (!buffer.pointers.empty()) {
      if (!target.ends_with('*')) return target == "void" ? "" : "a list of pointers";
      for (const DatumPlace& place : buffer.pointers) {
        if (std::string misfit = misfit_of(data_[place.datum], target); !misfit.empty())
          return "a pointer to " + misfit;
      }
      return {};
    }
    const bool fits = !element || (buffer.fields.empty() ? *element == buffer.type : size_of(*element) == 1);
    return fits ? "" : fmt::format("{}, which holds {}", buffer.name, buffer.type_name);
  }

  std::string view_of(const Argument& view, bool as_pointer) const {
    if (make_view_) return make_view_(view, index_of(view.text), as_pointer);
    std::string zeros(view.kind == Argument::Kind::texture || as_pointer ? sizeof(DeviceAddress) : tensor_map_bytes,
                      '\0');
    return zeros;
  }

  Field field_of(const Argument& argument) const {
    if (argument.kind == Argument::Kind::structure) return laid_out(argument.fields);
    if (argument.kind == Argument::Kind::typed)
      return {parse_literal(argument.type, argument.text), size_of(argument.type)};
    if (argument.is_view()) return {view_of(argument, false), sizeof(DeviceAddress)};
    Field pointer{std::string(sizeof(DeviceAddress), '\0'), sizeof(DeviceAddress)};
    if (argument.kind == Argument::Kind::buffer) {
      const std::size_t index = index_of(argument.text);
      const DeviceAddress address = addresses_[index] + argument.offset * data_[index].item_bytes();
      std::memcpy(pointer.bytes.data(), &address, sizeof address);
    }
    return pointer;
  }

  Field laid_out(const std::vector<Argument>& fields) const {
    Field whole{"", 1};
    const auto pad_to = [&](std::size_t alignment) {
      while (whole.bytes.size() % alignment != 0) whole.bytes += byte_of_word(padding_, whole.bytes.size());
    };
    for (const Argument& argument : fields) {
      const Field field = field_of(argument);
      pad_to(field.alignment);
      whole.bytes += field.bytes;
      whole.alignment = std::max(whole.alignment, field.alignment);
    }
    if (fields.empty()) whole.bytes.resize(1);
    pad_to(whole.alignment);
    return whole;
  }

  const std::vector<Datum>& data_;
  const std::vector<DeviceAddress>& addresses_;
  const ViewMaker& make_view_;
  std::uint32_t padding_;
};

}  // namespace

std::vector<std::string> bind_arguments(const Launch& launch, const std::vector<Parameter>& parameters,
                                        const std::vector<Datum>& data, const std::vector<DeviceAddress>& addresses,
                                        const ViewMaker& make_view, std::uint32_t padding) {
  if (launch.args.size() != parameters.size()) {
    throw InputError(
        fmt::format("{} takes {}, not {}", launch.kernel, counted(parameters.size(), "argument"), launch.args.size()));
  }
  const Binder binder(data, addresses, make_view, padding);
  std::vector<std::string> arguments;
  for (std::size_t n = 0; n < parameters.size(); ++n) {
    try {
      arguments.push_back(binder.bind(launch.args[n], parameters[n]));
    } catch (const InputError& error) {
      throw InputError(fmt::format("argument {} of {}: {}", n + 1, launch.kernel, error.what()));
    }
  }
  return arguments;
}

LaunchShape shape_of(const Launch& launch, int sm_count) {
  LaunchShape shape{{}, launch.block, launch.shared, launch.cluster, launch.cooperative};
  for (std::size_t axis = 0; axis < shape.grid.size(); ++axis) {
    const std::int64_t blocks = evaluate_arithmetic(launch.grid[axis], {{"sm_count", sm_count}});
    if (blocks < 1 || blocks > std::numeric_limits<std::uint32_t>::max()) {
      throw InputError(fmt::format("the grid {} is {} with {} multiprocessors", launch.grid[axis], blocks, sm_count));
    }
    shape.grid[axis] = static_cast<std::uint32_t>(blocks);
  }
  return shape;
}

}  // namespace warpcheck
