#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/translation/cpu_declarations.hpp"
#include "cpu/translation/cpu_tokens.hpp"

namespace warpcheck {

// What a library publishes, by the names that a case uses.
struct CpuExports {
  std::set<std::string> kernels;
  std::set<std::string> variables;

  auto operator<=>(const CpuExports&) const = default;
};

// A case's preprocessed CUDA source, from which C++ for the host compiler is cut.
//
// Only the declarations that a kernel reaches by name are kept. So the host code beside it, and kernels that need a
// GPU, do not have to compile, and the stand-in headers cost only what is used of them.
class CpuSource {
 public:
  CpuSource(std::vector<std::string> preprocessed_units, std::string_view runtime_folder);

  // Every kernel that is neither a template nor overloaded, and every variable.
  CpuExports plain_exports() const;
  // Why this kernel or variable cannot be had on the CPU, as "file:line: what".
  std::optional<std::string> obstacle(std::string_view name) const;
  bool is_constant(std::string_view variable) const;

  // One text a unit. A name that the source does not define is left out.
  std::vector<std::string> translate(const CpuExports& exports) const;

 private:
  struct Piece {
    std::size_t unit;
    Declaration declaration;
    std::set<std::string_view> uses;
    std::optional<std::string> gpu_feature;
    std::optional<std::string> volatile_place;
    bool is_runtime = false;

    // Whether a name that this piece uses can refer to `other`, which has that name.
    bool may_mean(const Piece& other) const;
  };

  void add_piece(std::size_t unit, Declaration declaration);
  void index_pieces();
  std::vector<bool> reach(const std::vector<std::string_view>& roots) const;
  std::vector<const Piece*> definitions(std::string_view name, bool (*is_wanted)(const Declaration&)) const;
  std::string_view name_of(const Piece& piece) const;

  std::deque<SourceTokens> units_;
  std::vector<Piece> pieces_;
  // Under the empty name are those that are always kept.
  std::map<std::string_view, std::vector<std::size_t>> pieces_by_name_;
};

}  // namespace warpcheck
