#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// A symbol as C++ has it, without the scopes that nvcc makes up for static and anonymous things.
struct Demangled {
  std::string whole;  // "void ns::scale<float, 4>(float*)"
  std::string name;   // "ns::scale<float, 4>"
  std::optional<std::vector<std::string>> parameters;
};

Demangled demangle(const std::string& symbol);

// A template's name as a case writes it need not be what the demangler prints: it may use aliases and leave out
// defaults. So beside each instantiation stands a marker variable, whose own symbol holds a number and the kernel.
inline constexpr std::string_view marker_declaration = "template <int, class T, T> __device__ char warpcheck_marker;";
std::string instantiation_line(std::size_t number, const std::string& kernel);

struct Marker {
  std::size_t number = 0;
  std::string kernel;  // as Demangled::whole
};

std::optional<Marker> marker_in(const std::string& symbol);

}  // namespace warpcheck
