#include "toolchain/kernel_names.hpp"

#include <cxxabi.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <cstdlib>
#include <memory>

#include "support/text.hpp"

namespace warpcheck {
namespace {

// Under -rdc a static symbol starts with "__nv_static_", a length, and that many characters that identify its file.
std::string without_file_prefix(const std::string& symbol) {
  static const RE2 prefix(R"(__nv_static_(\d{1,4})_)");
  re2::StringPiece rest(symbol);
  std::size_t length = 0;
  if (!symbol.starts_with("__nv_static_") || !RE2::Consume(&rest, prefix, &length) || length >= rest.size())
    return symbol;
  return symbol.substr(symbol.size() - rest.size() + length + 1);
}

std::string demangled_text(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> raw(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                   std::free);
  std::string text = raw ? raw.get() : symbol;
  static const RE2 made_up_scope(R"((_INTERNAL_\w+|_NV_ANON_NAMESPACE|\(anonymous namespace\))::)");
  RE2::GlobalReplace(&text, made_up_scope, "");
  return text;
}

int nesting_change(char c) {
  if (c == '(' || c == '<' || c == '[') return 1;
  return c == ')' || c == '>' || c == ']' ? -1 : 0;
}

std::vector<std::string> split_parameters(std::string_view list) {
  std::vector<std::string> types(list.empty() ? 0 : 1);
  int depth = 0;
  for (const char c : list) {
    depth += nesting_change(c);
    if (c == ',' && depth == 0) {
      types.emplace_back();
    } else if (c != ' ' || !types.back().empty()) {
      types.back() += c;
    }
  }
  return types;
}

}  // namespace

Demangled demangle(const std::string& symbol) {
  Demangled result{demangled_text(without_file_prefix(symbol)), {}, {}};
  std::string_view name = result.whole;
  if (name.ends_with(')')) {
    std::size_t open = name.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
      const char c = name[--open];
      depth += static_cast<int>(c == ')') - static_cast<int>(c == '(');
    }
    result.parameters = split_parameters(name.substr(open + 1, name.size() - open - 2));
    name = name.substr(0, open);
    if (name.starts_with("void ")) name.remove_prefix(5);
  }
  result.name = name;
  return result;
}

std::string bare_name(std::string_view name) {
  const std::string_view qualified = name.substr(0, name.find('<'));
  return std::string(trim(qualified.substr(qualified.rfind(':') + 1)));
}

std::string instantiation_line(std::size_t number, const std::string& kernel) {
  return fmt::format(
      "template __device__ char warpcheck_marker<{0}, decltype(&{1}), &{1} >; void* warpcheck_keep_{0} = "
      "(void*)&{1};\n",
      number, kernel);
}

std::optional<Marker> marker_in(const std::string& symbol) {
  static const RE2 pattern(R"(warpcheck_marker<(\d+), .*?, &\((void .*)\)>)");
  Marker marker;
  if (!contains(symbol, "warpcheck_marker") ||
      !RE2::FullMatch(demangle(symbol).whole, pattern, &marker.number, &marker.kernel)) {
    return std::nullopt;
  }
  return marker;
}

}  // namespace warpcheck
