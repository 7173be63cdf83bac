#include "triage/crossed_products.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "support/text.hpp"
#include "support/version.hpp"
#include "toolchain/kernel_build.hpp"

namespace warpcheck {
namespace {

const RE2& ptx_version_line() {
  static const RE2 line(R"(\.version\s+(\d+\.\d+))", RE2::Latin1);
  return line;
}

// Builds the case for PTX alone, and extracts each unit's PTX text from the uncompressed fat binaries.
std::vector<std::string> ptx_units(const Case& instance, const Toolkit& toolkit, Arch arch, Compilers& compilers) {
  arch.form = Arch::Form::ptx;
  const Product product = build_kernels(instance, toolkit, {Target::Kind::listed, {arch}}, compilers);
  if (!product.built()) throw HostError(fmt::format("toolkit {} gives no PTX for {}", toolkit.name, arch.text()));
  std::vector<std::string> units;
  for (const auto& [name, blob] : product.files) {
    const std::string contents = read_blob(blob);
    const std::size_t start = contents.find(".version");
    if (name != device_runtime_file && start != std::string::npos) units.emplace_back(contents.c_str() + start);
  }
  return units;
}

}  // namespace

Product CrossedProducts::code(const Build& build) {
  const Case& original = *build.cases.at(0);
  const Arch arch = build.target.archs.at(0);
  // ptxas rejects a .version newer than its own even if it knows every instruction, so that directive is lowered below.
  std::string readable;
  RE2::PartialMatch(ptx_units(original, *build.toolkit, arch, compilers_).at(0), ptx_version_line(), &readable);

  Case assembled = original;
  assembled.sources.source.reset();
  assembled.sources.files.clear();
  assembled.instantiations = std::make_shared<std::vector<std::string>>();
  const TempFolder folder;
  for (std::string& ptx : ptx_units(original, front_end_, arch, compilers_)) {
    std::string written;
    RE2::PartialMatch(ptx, ptx_version_line(), &written);
    if (compare_versions(written, readable) > 0) RE2::Replace(&ptx, ptx_version_line(), ".version " + readable);
    assembled.sources.files.push_back(folder / fmt::format("unit{}.ptx", assembled.sources.files.size()));
    write_file(assembled.sources.files.back(), ptx);
  }
  Product product = build_kernels(assembled, *build.toolkit, build.target, compilers_);
  // An error about PTX that this ptxas cannot read must not be mistaken for the failure being triaged.
  if (!product.built() && contains(product.log, "; error"))
    throw HostError(fmt::format("the ptxas of {} cannot read the PTX of {}", build.toolkit->name, front_end_.name));
  return product;
}

}  // namespace warpcheck
