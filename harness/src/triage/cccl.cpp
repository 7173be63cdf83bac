#include "triage/cccl.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "support/files.hpp"
#include "support/mapped_file.hpp"

namespace warpcheck {

std::vector<std::string> cccl_headers_of(const Case& instance) {
  static const RE2 include(R"(#\s*include\s*[<"]((?:cub|cuda|thrust)/[\w./]+))", RE2::Latin1);
  std::set<std::string> headers;
  const auto search = [&](re2::StringPiece text) {
    for (std::string header; RE2::FindAndConsume(&text, include, &header);) headers.insert("<" + header + ">");
  };
  if (instance.sources.source) search(instance.sources.source->text);
  for (const fs::path& file : instance.own_files) {
    if (fs::is_regular_file(file)) search(text_of(MappedFile(file).bytes()));
  }
  return {headers.begin(), headers.end()};
}

bool link_cccl(const Toolkit& toolkit, const fs::path& folder) {
  const auto home = std::ranges::find_if(toolkit.include_folders,
                                         [](const fs::path& include) { return fs::exists(include / "cuda/std"); });
  if (home == toolkit.include_folders.end()) return false;
  for (const char* library : {"cub", "cuda", "nv", "thrust"})
    fs::create_symlink(fs::path(*home) / library, folder / library);
  return true;
}

bool points_into_cccl(std::string_view report) {
  static const RE2 place(
      R"(/(cub|thrust|cuda/std|(include|cccl)/cuda)/\S*[(:]\d\S* (\w+ )?error|\bat (\w+ )?(cub|cuda|thrust)::)",
      RE2::Latin1);
  return RE2::PartialMatch(report, place);
}

}  // namespace warpcheck
