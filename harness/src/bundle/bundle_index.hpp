#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/compiler_macros.hpp"
#include "model/run_part.hpp"
#include "model/toolkit.hpp"
#include "support/text.hpp"
#include "toolchain/product.hpp"

// A bundle is a folder. It holds `index.json.zst`, the cases' own files below `files/`, and the compiled files below
// `objects/`, where each is compressed and named by its digest. Generated inputs are stored as their seeds, and
// references as code.
namespace warpcheck {

inline constexpr std::string_view bundle_index_name = "index.json.zst";
// This file is written first. It marks the folder as a bundle, so that an interrupted bundle may be overwritten.
inline constexpr std::string_view bundle_mark = "warpcheck-bundle";

struct BundleIndex {
  struct BundledProduct {
    Cause failure = Cause::none;
    Digest identity;
    Digest log;
    std::map<std::string, Digest> files;
    bool compiler_crashed = false;
    bool compiler_hung = false;
  };
  struct Instance {
    std::string hash;
    std::map<std::string, std::size_t> products;  // by "formulas", cpu_role() or code_role()
  };
  struct CaseFile {
    std::string name;
    std::string path;  // below files/
    std::map<std::string, Instance> instances;
  };

  std::string revision;
  CommitPlace commit;
  std::string config;  // below files/; empty if there was none
  std::vector<Toolkit> toolkits;
  std::vector<Target> targets;
  std::vector<std::string> gaps;  // toolkits that were missing when the bundle was built
  std::map<std::string, Digest> files;
  std::vector<CaseFile> cases;
  std::vector<BundledProduct> products;
};

inline std::string code_role(const Toolkit& toolkit, const Target& target) {
  return target.text() + " " + toolkit.name;
}
inline std::string cpu_role(const MacroFlags& macros) { return "cpu" + join(macros, ""); }
inline fs::path object_path(const fs::path& bundle, const Digest& digest) { return bundle / "objects" / digest.hex(); }

std::string index_json(const BundleIndex& index);
// Throws an InputError if the text is not a valid index, has a later format, is for another processor, or names a path
// outside the bundle.
BundleIndex parse_bundle_index(std::string_view json);

}  // namespace warpcheck
