#include "cpu/translation/cpu_rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "cpu/translation/local_arrays.hpp"

namespace warpcheck {
namespace {

struct GpuFeature {
  std::string_view what;
  std::string_view followed_by;  // if not empty, the token that must follow, to rule out a user's own name
  std::vector<std::string_view> tokens;
};

// Returns the features that the CPU run refuses. Keep the list in docs/checks.md in step with them.
const std::vector<GpuFeature>& gpu_features() {
  static const std::vector<GpuFeature> features{
      {"inline PTX", "", {"asm", "__asm", "__asm__"}},
      {"a tensor core operation", "::", {"wmma"}},
      {"a tensor core operation", "", {"load_matrix_sync", "fill_fragment", "mma_sync"}},
      {"a texture or surface", "", {"cudaTextureObject_t", "cudaSurfaceObject_t"}},
      {"a texture or surface", "<", {"tex1Dfetch", "tex1D", "tex2D", "tex3D"}},
      {"a device-side launch", "", {"<<<", "cudaLaunchDevice"}},
      // runtime/cpu/prelude.hpp gives __CUDA_ARCH__ this unusual spelling so that it can be found here.
      {"the value of __CUDA_ARCH__", "", {"0x000000384"}},
      {"a group larger than a block", "", {"this_grid", "grid_group", "this_cluster", "__cluster_dims__"}},
      {"a coalesced group", "", {"coalesced_threads", "coalesced_group", "labeled_partition", "binary_partition"}},
      {"the GPU's clock", "(", {"clock", "clock64"}},
      {"a library of the toolkit", "::", {"cub", "thrust"}},
  };
  return features;
}

// Recognises `asm volatile("" ::: "memory")`, which is only a compiler barrier and so needs no GPU.
bool is_empty_asm(const SourceTokens& tokens, std::size_t at) {
  const std::size_t open = tokens[at + 1].is_word ? at + 2 : at + 1;
  return tokens[at].is_any({"asm", "__asm", "__asm__"}) && tokens[open + 1].text == "\"\"" &&
         tokens[open + 2].is_any({":", "::", ")"});
}

std::size_t statement_start(const SourceTokens& tokens, std::size_t at) {
  while (at > 0 && !tokens[at - 1].is_any({";", "{", "}", ":"})) {
    at = std::min(at - 1, tokens[at - 1].partner);
  }
  return at;
}

// Rewrites `__shared__ float a[8], b;` as a typedef for each variable, followed by references into the block's
// SharedMemory. The references are static, as the variables were, so that no lambda captures them by copy.
void rewrite_shared(SourceTokens& tokens, std::size_t keyword, std::size_t limit) {
  const Declaration shared = read_declaration(tokens, statement_start(tokens, keyword), limit);
  for (std::size_t at = shared.range.begin; at < shared.range.end; at = tokens.after(at)) {
    if (tokens[at].is_any({"extern", "static", "__shared__"})) {
      tokens.rewrite(at, at == keyword ? "typedef" : "");
    } else if (tokens[at].text == "alignas" && !tokens[at - 1].is_any({"struct", "class", "union"})) {
      tokens.remove({at, tokens.after(at + 1)});
    }
  }
  std::string references = ";";
  for (const std::size_t at : shared.names) {
    const std::string_view name = tokens[at].text;
    const std::string type = fmt::format("warpcheck_type_of_{}", name);
    const std::string memory = shared.has("extern")
                                   ? fmt::format("dynamic_shared<{}>()", type)
                                   : fmt::format("static_shared<{}>(\"the shared variable '{}'\")", type, name);
    references += fmt::format(" static thread_local {}& {} = ::warpcheck::{};", type, name, memory);
    tokens.rewrite(at, type);
  }
  tokens.rewrite(shared.range.end - 1, references);
}

void rewrite_launch_bounds(SourceTokens& tokens, std::size_t keyword, const Declaration& kernel) {
  const TokenRange arguments{keyword + 1, tokens.after(keyword + 1)};
  if (!kernel.body.empty()) {
    tokens.rewrite(kernel.body.begin, fmt::format("{{ ::warpcheck::launch_bounds{};", tokens.spell(arguments)));
  }
  tokens.remove({keyword, arguments.end});
}

// Inserts a call at the kernel's closing brace, so that a thread that skipped a barrier can be told from one that
// returned early. A kernel with no barrier in its body is left unchanged.
void mark_closing_brace(SourceTokens& tokens, TokenRange body) {
  for (std::size_t at = body.begin; at < body.end; ++at) {
    if (tokens[at].text.starts_with("__syncthreads") || tokens[at].text == "sync") {
      return tokens.rewrite(body.end - 1, fmt::format("::warpcheck::closing_brace({}); }}", tokens[body.begin].line));
    }
  }
}

}  // namespace

void remove_host_members(SourceTokens& tokens, const Declaration& declaration) {
  for (std::vector<TokenRange> classes{declaration.members}; !classes.empty();) {
    const TokenRange members = classes.back();
    classes.pop_back();
    for (const Declaration& member : read_declarations(tokens, members)) {
      if (!member.body.empty() && member.is_for_host_only()) {
        tokens.remove(member.body);
        tokens.rewrite(member.body.begin, ";");
      } else if (!member.members.empty()) {
        classes.push_back(member.members);
      }
    }
  }
}

void declare_what_c_defines(SourceTokens& tokens, const Declaration& declaration) {
  const auto [begin, end] = declaration.range;
  if (!tokens[begin].file.ends_with(".c")) return;
  for (std::size_t at = begin; at < end && !tokens[at].is_any({"(", "=", "{"}); at = tokens.after(at)) {
    if (tokens[at].text == "static") return;
  }
  if (!declaration.body.empty()) {
    tokens.remove(declaration.body);
    tokens.rewrite(declaration.body.begin, ";");
  } else if (!declaration.names.empty() && !declaration.has_parameters && !declaration.has("typedef") &&
             !declaration.has("extern")) {
    tokens.rewrite(begin, fmt::format("extern {}", tokens[begin].text));
    bool initialises = false;
    for (std::size_t at = begin; at < end; at = tokens.after(at)) {
      initialises = tokens[at].text == "=" || (initialises && !tokens[at].is_any({",", ";"}));
      if (initialises) tokens.remove({at, tokens.after(at)});
    }
  }
}

void rewrite_for_host(SourceTokens& tokens, const Declaration& declaration) {
  if (declaration.is_for_device() && !declaration.has("constexpr")) poison_local_arrays(tokens, declaration.body);
  for (std::size_t at = declaration.range.begin; at < declaration.range.end; ++at) {
    const SourceToken& token = tokens[at];
    if (token.rewritten) {
      continue;
    }
    if (token.text == "__shared__") {
      rewrite_shared(tokens, at, declaration.range.end);
    } else if (token.text == "__launch_bounds__") {
      rewrite_launch_bounds(tokens, at, declaration);
    } else if (token.text == "__global__" && !declaration.body.empty()) {
      // The kernel is made inline so that it is compiled only once, inside the loop over threads.
      if (!declaration.has("inline")) tokens.rewrite(at, "inline");
      mark_closing_brace(tokens, declaration.body);
    } else if (token.text == "__assert_fail") {
      tokens.rewrite(at, "::warpcheck::failed_assert");
    } else if (token.text == "__noinline__") {
      // A macro cannot remove __noinline__, because the standard library uses the same word as an attribute.
      tokens.rewrite(at, "");
    }
  }
}

std::optional<std::string> find_gpu_feature(const SourceTokens& tokens, TokenRange range) {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    for (const auto& [what, followed_by, marks] : gpu_features()) {
      if (std::ranges::find(marks, tokens[at].text) != marks.end() && !tokens[at].rewritten &&
          (followed_by.empty() || tokens[at + 1].text == followed_by) && !is_empty_asm(tokens, at)) {
        return fmt::format("{}: {} needs a GPU", tokens[at].place(), what);
      }
    }
  }
  return std::nullopt;
}

}  // namespace warpcheck
