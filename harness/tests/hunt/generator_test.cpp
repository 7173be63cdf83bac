#include <fmt/format.h>

#include <ranges>

#include "hunt/finding.hpp"
#include "hunt/scalar/random_kernel.hpp"
#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Returns short kernels in which every operation occurs, fed with the corner values of generated inputs.
std::vector<GeneratedKernel> kernels_of_every_operation() {
  std::map<const Operation*, RandomKernel> by_operation;
  for (std::uint64_t index = 0; by_operation.size() < all_operations().size() && index < 50'000; ++index) {
    const RandomKernel kernel = generate_kernel(1, index);
    for (std::size_t n = 0; n < kernel.values.size(); ++n) {
      const KernelValue& value = kernel.values[n];
      const auto is_load = [&](std::size_t operand) { return kernel.values[operand].kind == KernelValue::Kind::load; };
      if (value.is_statement() && !by_operation.contains(value.operation) &&
          std::ranges::count_if(value.operands, is_load) > 0)
        by_operation.emplace(value.operation, kernel.slice(n));
    }
  }
  std::vector<GeneratedKernel> kernels;
  for (const auto& [operation, kernel] : by_operation)
    kernels.push_back(written(kernel.with_threads(kernel.threads() - 2 * hunt_block, hunt_block)));
  return kernels;
}

// The kernels share their source, so that they share their builds.
TEST(Generator, EveryOperationCompilesAndIsDefinedAndAgreesWithItsReference) {
  const std::vector<GeneratedKernel> kernels = kernels_of_every_operation();
  ASSERT_EQ(kernels.size(), all_operations().size());
  kit::Sandbox sandbox;
  for (std::size_t n = 0; n < kernels.size(); ++n)
    sandbox.add_case(kernel_name(n), "files: [host.cu]\n" + execution_keys(kernels[n], n));
  sandbox.write("cases/host.cu", source_of(kernels, Spelling::for_cpu));
  sandbox.write("all.cu", source_of(kernels));
  const kit::Outcome nvcc =
      sandbox.execute({kit::toolkit_folder() / "bin/nvcc", "-w", "-arch=sm_90", "-cubin", "-Xptxas", "-O0", "all.cu"});
  EXPECT_EQ(nvcc.exit_code, 0) << nvcc;

  sandbox.write("cases/overflow.yaml", R"(source: "__global__ void k(int* y, int x) { *y = x + 1; }"
buffers: {y: {type: int, count: 1}}
launch: {kernel: k, args: [y, 2147483647]}
expect: {y: {fill: -2147483648}})");
  sandbox.write("g++", fmt::format("#!/bin/sh\nexec g++ \"$@\" {}\n", shell_command(ubsan_flags)));
  fs::permissions(sandbox / "g++", fs::perms::owner_all);
  sandbox.environment["CXX"] = sandbox / "g++";
  kit::Rows rows = sandbox.run({"--device", "cpu", "--arch", "compute_90"}).rows();
  std::erase_if(rows, [](const nlohmann::json& row) { return row.at("device") != "cpu"; });
  EXPECT_EQ(rows.size(), kernels.size() + 1);
  for (const nlohmann::json& row : rows) {
    const std::string name = row.at("case_name");
    EXPECT_EQ(kit::verdict_of(row), name == "overflow" ? "fail/crash" : "pass")
        << row.at("detail") << "\n"
        << source_of(kernels.at(std::atoi(&name[1])));
  }
}

TEST(Generator, SeveralInstructionsNeverOverwriteTheirOwnOperands) {
  for (const Operation& operation : all_operations()) {
    if (operation.without_ptx.empty() || std::ranges::count(operation.code, ';') <= 2) continue;
    EXPECT_THAT(operation.code.substr(operation.code.find("%0")), testing::StartsWith("%0, t; }")) << operation.code;
  }
}

// The reference and the text must agree on which statements share a loop or a branch.
TEST(Generator, StatementsThatShareALoopAgreeWithTheirReference) {
  std::vector<GeneratedKernel> kernels;
  for (std::uint64_t index = 0; kernels.size() < 40; ++index) {
    const RandomKernel kernel = generate_kernel(2, index);
    const auto starts_a_long_block = [&](std::size_t n) {
      return kernel.values[n].is_statement() && kernel.block_from(n).size() > 2;
    };
    if (std::ranges::any_of(std::views::iota(0UL, kernel.values.size()), starts_a_long_block))
      kernels.push_back(written(kernel.with_threads(0, hunt_block)));
  }
  kit::Sandbox sandbox;
  for (std::size_t n = 0; n < kernels.size(); ++n)
    sandbox.add_case(kernel_name(n), "files: [host.cu]\n" + execution_keys(kernels[n], n));
  sandbox.write("cases/host.cu", source_of(kernels, Spelling::for_cpu));
  const kit::Outcome outcome = sandbox.run({"--device", "cpu", "--arch", "compute_90"});
  EXPECT_EQ(std::ranges::count(outcome.rows(), "pass", kit::verdict_of), kernels.size()) << outcome;
}

// A change of this hash is fine when the generator changes, but it must be the same with every compiler and on every
// machine.
TEST(Generator, TheSameSeedGivesTheSameKernelsAndInputs) {
  const auto hash_of = [](std::uint64_t seed) {
    Hasher hash;
    for (std::uint64_t index = 0; index < 100; ++index) {
      const RandomKernel kernel = generate_kernel(seed, index);
      EXPECT_THAT(kernel.statements(), testing::AllOf(testing::Ge(3), testing::Le(16)));
      hash.add(source_of(written(kernel))).add(digest_of(std::as_bytes(std::span(*kernel.values[0].given))));
    }
    return hash.digest().short_hex();
  };
  EXPECT_EQ(hash_of(7), "c8669d0f99106edb");
  EXPECT_NE(hash_of(8), hash_of(7));
}

}  // namespace
}  // namespace warpcheck
