#include "toolchain/cuda_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

#include "support/errors.hpp"
#include "support/mapped_file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/file_digests.hpp"

namespace warpcheck {
namespace {

std::string version_in_name(const fs::path& file) {
  static const RE2 suffix(R"(\.so\.([\d.]+)$)", RE2::Latin1);
  std::string version;
  RE2::PartialMatch(file.native(), suffix, &version);
  return version;
}

// The compilers give only two numbers when they are asked, but hold the banner that they write into PTX.
std::string version_in_banner(const fs::path& file) {
  static const RE2 banner(R"(compilation tools, release [\d.]+, V([\d.]+))", RE2::Latin1);
  const MappedFile mapped(file);
  std::string version;
  RE2::PartialMatch(text_of(mapped.bytes()), banner, &version);
  return version;
}

std::string version_by_asking(const fs::path& file, const std::string& stem) {
  void* library = dlopen(file.c_str(), RTLD_LAZY);
  if (library == nullptr) throw HostError(dlerror());
  if (const auto property = reinterpret_cast<int (*)(int, int*)>(dlsym(library, (stem + "GetProperty").c_str()))) {
    std::array<int, 3> numbers{};
    for (int n = 0; n < 3; ++n) {
      if (property(n, &numbers.at(n)) != 0) return "";
    }
    return fmt::format("{}.{}.{}", numbers[0], numbers[1], numbers[2]);
  }
  int number = 0;
  const auto ask = [&](const char* name) {
    const auto function = reinterpret_cast<int (*)(int*)>(dlsym(library, name));
    return function != nullptr && function(&number) == 0;
  };
  if (stem == "nccl" && ask("ncclGetVersion"))
    return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
  if (stem == "cudart" && ask("cudaRuntimeGetVersion")) return fmt::format("{}.{}", number / 1000, number / 10 % 100);
  return "";
}

}  // namespace

std::string cuda_library_name(const fs::path& file) {
  // A wheel that brings its own copy of a library adds a hash to the name.
  static const RE2 of_cuda(
      "(lib(?:cublas(?:Lt)?|cudart|cudnn|cudss|cufft|cufile|cupti|curand|cusolver|cusparse(?:Lt)?|cutensor|nccl|nppc|"
      R"(nvcomp|nvfatbin|nvJitLink|nvjpeg|nvrtc|nvshmem_host|nvvm))(?:-[0-9a-f]{8})?\.so[.\d]{0,40})",
      RE2::Latin1);
  std::string name;
  RE2::FullMatch(file.filename().native(), of_cuda, &name);
  return name;
}

std::string cuda_library_version(const fs::path& file, const Cache& cache) {
  std::error_code absent;
  const fs::path real = fs::canonical(file, absent);
  if (!fs::is_regular_file(real, absent)) return "";
  // A toolkit's file has the whole version in its name, whereas a wheel's or a bundle's has not.
  if (std::string version = version_in_name(real); split(version, '.').size() >= 3) return version;

  const Digest key = Hasher().add("library version").add(file.filename().native()).add(stat_signature(real)).digest();
  if (auto stored = cache.read(key)) return *stored;
  const std::string folders = search_path({file.parent_path(), environment_variable("LD_LIBRARY_PATH").value_or("")});
  const Finished asked = run_command(
      {{own_executable(), "library-version", file}, {}, {{"LD_LIBRARY_PATH", folders}, {"CUDA_VISIBLE_DEVICES", ""}}},
      {Seconds(30), Capture::Errors::separate});
  // The library may have printed a log of its own before.
  static const RE2 answer(R"(\nversion ([\d.]{0,40})\n)", RE2::Latin1);
  std::string version;
  if (RE2::PartialMatch(asked.output, answer, &version)) cache.write(key, version);
  return version;
}

int print_library_version(const fs::path& file) {
  const std::string name = cuda_library_name(file);
  if (name.empty()) throw InputError(file.string() + " is none of CUDA's libraries");
  const bool is_a_compiler = name == "libnvrtc" || name == "libnvJitLink" || name == "libnvvm";
  const std::string version = is_a_compiler ? version_in_banner(file) : version_by_asking(file, name.substr(3));
  fmt::print("\nversion {}\n", version.empty() ? version_in_name(file) : version);
  return 0;
}

}  // namespace warpcheck
