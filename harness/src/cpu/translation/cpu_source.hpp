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

// The kernels and variables that a library exports, named as in the case.
struct CpuExports {
  std::set<std::string> kernels;
  std::set<std::string> variables;

  auto operator<=>(const CpuExports&) const = default;
};

// Translates a case's preprocessed CUDA source into C++ for the host compiler.
//
// Only the declarations that an export refers to by name, directly or indirectly, are kept. So host code and kernels
// that need a GPU do not have to compile, and the unused parts of runtime/cpu/ are not compiled either.
class CpuSource {
 public:
  // A kernel's run takes only device code. A reference takes host code too.
  enum class Side { device, host };

  CpuSource(std::vector<std::string> preprocessed_units, std::string_view runtime_folder, Side side = Side::device);

  // Returns every kernel that is neither a template nor overloaded, and every device variable.
  CpuExports plain_exports() const;
  // Returns why this kernel or variable needs a GPU, as "file:line: what", or nothing if no reason is found.
  std::optional<std::string> obstacle(std::string_view name) const;
  bool is_constant(std::string_view variable) const;

  // Returns the C++ text of each translation unit. An export that the source does not define is left out.
  std::vector<std::string> translate(const CpuExports& exports) const;

  // Returns the C++ text of each unit, with only the declarations that these names lead to.
  std::vector<std::string> keep_only(const std::vector<std::string_view>& roots) const;

 private:
  struct Piece {
    std::size_t unit;
    Declaration declaration;
    std::set<std::string_view> uses;
    std::optional<std::string> gpu_feature;
    std::optional<std::string> volatile_place;
    bool is_runtime = false;

    // Returns whether a name used in this piece can refer to `other`, given that `other` declares that name.
    bool may_mean(const Piece& other) const;
  };

  void add_piece(std::size_t unit, Declaration declaration);
  void index_pieces();
  std::vector<bool> reach(const std::vector<std::string_view>& roots) const;
  std::vector<const Piece*> definitions(std::string_view name, bool (*is_wanted)(const Declaration&)) const;
  std::string_view name_of(const Piece& piece) const;

  Side side_;
  std::deque<SourceTokens> units_;
  std::vector<Piece> pieces_;
  // Maps a name to the pieces that declare it. The pieces listed under the empty name are always kept.
  std::map<std::string_view, std::vector<std::size_t>> pieces_by_name_;
};

}  // namespace warpcheck
