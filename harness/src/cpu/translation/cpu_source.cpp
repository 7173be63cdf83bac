#include "cpu/translation/cpu_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cpu/translation/cpu_rewrite.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view execution_spaces =
    "#define __global__\n#define __device__\n#define __host__\n#define __constant__\n";

// A loop of its own saves a kernel a few nanoseconds for each thread, but takes about 20 ms to compile.
constexpr std::size_t most_own_loops = 16;

bool defines_kernel(const Declaration& declaration) {
  return declaration.has("__global__") && !declaration.body.empty() && !declaration.names.empty();
}

bool defines_variable(const Declaration& declaration) {
  return declaration.is_for_device() && !declaration.has_parameters && !declaration.has("__shared__") &&
         !declaration.has("extern") && !declaration.has("template");
}

std::string_view without_template_arguments(std::string_view name) { return name.substr(0, name.find('<')); }

}  // namespace

CpuSource::CpuSource(std::vector<std::string> preprocessed_units, std::string_view runtime_folder, Side side)
    : side_(side) {
  for (std::string& text : preprocessed_units) {
    const SourceTokens& tokens = units_.emplace_back(std::move(text), runtime_folder);
    for (Declaration& declaration : read_declarations(tokens, {0, tokens.size()})) {
      add_piece(units_.size() - 1, std::move(declaration));
    }
  }
  index_pieces();
}

void CpuSource::add_piece(std::size_t unit, Declaration declaration) {
  SourceTokens& tokens = units_[unit];
  const TokenRange range = declaration.range;
  Piece piece{.unit = unit, .declaration = std::move(declaration), .is_runtime = tokens[range.begin].is_runtime};
  if (!piece.is_runtime) {
    side_ == Side::device ? remove_host_members(tokens, piece.declaration)
                          : declare_what_c_defines(tokens, piece.declaration);
    if (!piece.declaration.has("namespace")) {
      piece.gpu_feature = find_gpu_feature(tokens, range);
    }
  }
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (tokens[at].is_word && (!tokens[at].rewritten || at == range.begin)) {
      piece.uses.insert(tokens[at].text);
      if (tokens[at].text == "volatile" && !piece.volatile_place && tokens[at + 1].text != "(") {
        piece.volatile_place = tokens[at].place();
      }
    }
  }
  if (!piece.is_runtime) {
    rewrite_for_host(tokens, piece.declaration);
  }
  pieces_.push_back(std::move(piece));
}

void CpuSource::index_pieces() {
  std::set<std::string_view> classes;
  // nvcc lets a definition omit the __device__ that its prototype has.
  std::set<std::string_view> device_prototypes;
  for (const Piece& piece : pieces_) {
    const Declaration& declaration = piece.declaration;
    if (declaration.class_name) {
      classes.insert(units_[piece.unit][*declaration.class_name].text);
    }
    if (declaration.has("__device__") && declaration.has_parameters && declaration.body.empty()) {
      device_prototypes.insert(name_of(piece));
    }
  }

  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    const Piece& piece = pieces_[index];
    const Declaration& declaration = piece.declaration;
    const SourceTokens& tokens = units_[piece.unit];
    if (side_ == Side::device && !piece.is_runtime && declaration.is_for_host_only() &&
        !device_prototypes.contains(name_of(piece))) {
      continue;
    }
    std::set<std::string_view> names;
    if (declaration.has("operator")) {
      // Code uses an operator without naming it, so the operator is kept whenever a class in its signature is.
      const std::size_t end = declaration.body.empty() ? declaration.range.end : declaration.body.begin;
      for (std::size_t at = declaration.range.begin; at < end; ++at) {
        if (classes.contains(tokens[at].text)) {
          names.insert(tokens[at].text);
        }
      }
    } else if (!declaration.has("enum") && !(declaration.has("using") && declaration.has("namespace"))) {
      for (const std::size_t at : declaration.names) {
        names.insert(tokens[at].text);
      }
      if (declaration.class_name) {
        names.insert(tokens[*declaration.class_name].text);
      }
    }
    for (const std::string_view name : names.empty() ? std::set<std::string_view>{""} : names) {
      pieces_by_name_[name].push_back(index);
      // A use of `exp` must also keep `expf`, because std::exp of a float calls it from a system header.
      if (piece.is_runtime && name.ends_with('f') && declaration.has("extern")) {
        pieces_by_name_[name.substr(0, name.size() - 1)].push_back(index);
      }
    }
  }
}

std::string_view CpuSource::name_of(const Piece& piece) const {
  return piece.declaration.names.empty() ? "" : units_[piece.unit][piece.declaration.names.back()].text;
}

std::vector<bool> CpuSource::reach(const std::vector<std::string_view>& roots) const {
  std::vector<bool> reached(pieces_.size());
  std::vector<const Piece*> pending;
  const auto visit = [&](std::string_view name, const Piece* user) {
    const auto found = pieces_by_name_.find(name);
    if (found == pieces_by_name_.end()) return;
    for (const std::size_t index : found->second) {
      const Piece& piece = pieces_[index];
      if (!reached[index] && (user == nullptr || user->may_mean(piece))) {
        reached[index] = true;
        pending.push_back(&piece);
      }
    }
  };
  visit("", nullptr);
  for (const std::string_view name : roots) visit(name, nullptr);
  while (!pending.empty()) {
    const Piece* piece = pending.back();
    pending.pop_back();
    for (const std::string_view name : piece->uses) visit(name, piece);
  }
  return reached;
}

// Device code never calls a kernel, and warpcheck's own headers use nothing from the case's source except operators.
bool CpuSource::Piece::may_mean(const Piece& other) const {
  if (other.declaration.has("__global__")) return false;
  return !is_runtime || other.is_runtime || other.declaration.has("operator");
}

// Returns the definitions of `name` that `is_wanted` accepts. The name may omit outer namespaces, but if its qualifiers
// match the whole scope of some definitions, only those are returned.
std::vector<const CpuSource::Piece*> CpuSource::definitions(std::string_view name,
                                                            bool (*is_wanted)(const Declaration&)) const {
  const std::vector<std::string_view> words = words_in(without_template_arguments(name));
  const auto found = words.empty() ? pieces_by_name_.end() : pieces_by_name_.find(words.back());
  if (found == pieces_by_name_.end()) {
    return {};
  }
  const std::vector<std::string_view> scope(words.begin(), words.end() - 1);
  std::vector<const Piece*> exact;
  std::vector<const Piece*> nested;
  for (const std::size_t index : found->second) {
    if (const Piece& piece = pieces_[index]; is_wanted(piece.declaration)) {
      (words_in(piece.declaration.scope) == scope ? exact : nested).push_back(&piece);
    }
  }
  return exact.empty() ? nested : exact;
}

CpuExports CpuSource::plain_exports() const {
  CpuExports exports;
  for (const Piece& piece : pieces_) {
    const Declaration& declaration = piece.declaration;
    const std::string qualified = declaration.scope + std::string(name_of(piece));
    if (defines_kernel(declaration) && !declaration.has("template") &&
        definitions(qualified, defines_kernel).size() == 1) {
      exports.kernels.insert(qualified);
    } else if (defines_variable(declaration)) {
      for (const std::size_t at : declaration.names) {
        exports.variables.emplace(units_[piece.unit][at].text);
      }
    }
  }
  return exports;
}

std::optional<std::string> CpuSource::obstacle(std::string_view name) const {
  const std::vector<bool> reached = reach(words_in(name));
  std::optional<std::string> volatile_place;
  bool uses_shared = false;
  bool orders_lanes = false;
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    const Piece& piece = pieces_[index];
    if (!reached[index] || piece.is_runtime) {
      continue;
    }
    if (piece.gpu_feature) {
      return piece.gpu_feature;
    }
    volatile_place = volatile_place ? volatile_place : piece.volatile_place;
    uses_shared |= piece.uses.contains("__shared__");
    orders_lanes |= std::ranges::any_of(
        piece.uses, [](std::string_view word) { return word == "__syncwarp" || word.starts_with("__threadfence"); });
  }
  // This combination suggests the classic reduction, whose last warp relies on its lanes running in lock step. The CPU
  // runs lanes one at a time, and would compute a different sum.
  if (volatile_place && uses_shared && !orders_lanes) {
    return *volatile_place + ": volatile shared memory without __syncwarp needs a GPU's lanes in lock step";
  }
  return std::nullopt;
}

bool CpuSource::is_constant(std::string_view variable) const {
  return std::ranges::any_of(definitions(variable, defines_variable), [](const Piece* piece) {
    return piece->declaration.has("const") || piece->declaration.has("constexpr");
  });
}

std::vector<std::string> CpuSource::translate(const CpuExports& exports) const {
  std::vector<std::string> endings(units_.size());
  std::vector<std::string_view> roots{"Published", "own_loop_entry", "shared_loop_entry", "returning_void",
                                      "variable_entry"};
  roots.insert(roots.end(), rewriting_hooks.begin(), rewriting_hooks.end());
  std::size_t count = 0;
  const auto publish = [&](const std::string& name, auto is_wanted, std::string_view entry) {
    const std::vector<const Piece*> found = definitions(name, is_wanted);
    if (found.empty()) {
      return;
    }
    const Piece& piece = *found.front();
    const SourceToken& start = units_[piece.unit][piece.declaration.range.begin];
    // A name that is defined in several scopes stays unqualified, so that the compiler reports the problem.
    const bool needs_scope =
        !contains(without_template_arguments(name), "::") && piece.declaration.scope == found.back()->declaration.scope;
    endings[piece.unit] +=
        fmt::format("# {} \"{}\"\nstatic ::warpcheck::Published warpcheck_export_{}({}, ::warpcheck::{});\n",
                    start.line, start.file, count++, quote_for_cpp(name),
                    replace_all(std::string(entry), "@", (needs_scope ? piece.declaration.scope : "") + name));
    std::ranges::copy(words_in(name), std::back_inserter(roots));
  };
  const char* const kernel_entry = exports.kernels.size() <= most_own_loops
                                       ? "own_loop_entry<::warpcheck::returning_void(&@)>()"
                                       : "shared_loop_entry(::warpcheck::returning_void(&@))";
  for (const std::string& name : exports.kernels) {
    publish(name, defines_kernel, kernel_entry);
  }
  for (const std::string& name : exports.variables) {
    publish(name, defines_variable, "variable_entry(@)");
  }
  std::vector<std::string> texts = keep_only(roots);
  for (std::size_t unit = 0; unit < units_.size(); ++unit) texts[unit] += endings[unit];
  return texts;
}

std::vector<std::string> CpuSource::keep_only(const std::vector<std::string_view>& roots) const {
  const std::vector<bool> reached = reach(roots);
  std::vector<std::vector<TokenRange>> dropped(units_.size());
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    if (!reached[index]) {
      dropped[pieces_[index].unit].push_back(pieces_[index].declaration.range);
    }
  }
  std::vector<std::string> texts(units_.size());
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    texts[unit] = fmt::format("{}{}\n", execution_spaces, units_[unit].render(dropped[unit]));
  }
  return texts;
}

}  // namespace warpcheck
