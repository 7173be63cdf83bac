#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// A symbol's C++ name, without the scopes that nvcc invents for static and anonymous entities.
struct Demangled {
  std::string whole;  // "void ns::scale<float, 4>(float*)"
  std::string name;   // "ns::scale<float, 4>"
  std::optional<std::vector<std::string>> parameters;
};

Demangled demangle(const std::string& symbol);

// Returns "scale" for "ns::scale<float, 4>".
std::string bare_name(std::string_view name);

// A case may write a template's name differently from the demangler, by using aliases or omitting default arguments. To
// match the two, each instantiation gets a marker variable whose symbol encodes the instantiation's number and the
// kernel.
inline constexpr std::string_view marker_declaration = "template <int, class T, T> __device__ char warpcheck_marker;";
std::string instantiation_line(std::size_t number, const std::string& kernel);

struct Marker {
  std::size_t number = 0;
  std::string kernel;  // as Demangled::whole
};

std::optional<Marker> marker_in(const std::string& symbol);

}  // namespace warpcheck
