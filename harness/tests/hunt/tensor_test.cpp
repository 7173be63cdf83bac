#include <fmt/format.h>

#include "hunt/shrink.hpp"
#include "hunt/tensor/kernel.hpp"
#include "kit/sandbox.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace warpcheck::tensor {
namespace {

constexpr Features hopper{90, true, true};

// Returns the first instruction with the idea and the operands, on places such as "d0 a1 s0".
Step step(std::string_view idea, std::string_view operands, std::string_view places,
          Section section = Section::before) {
  Step made{&*std::ranges::find_if(all_instructions(),
                                   [&](const Instruction& it) { return it.idea == idea && it.operands == operands; })};
  for (const std::string& place : split(places, ' '))
    made.places.push_back({place[0], static_cast<std::size_t>(place[1] - '0'), place.ends_with('+')});
  made.section = section;
  return made;
}

Step commit(Queue queue, Section section) { return {&ordering_instruction(Ordering::commit, queue), {}, 0, section}; }

// Returns the steps of the legal kernel, with `.` for each that does work.
std::string ordering_of(std::vector<Step> steps) {
  std::vector<std::string> words;
  for (const Step& it : synchronised({.steps = std::move(steps), .stages = 2, .rounds = 4}).steps) {
    const std::string code = replace_all(it.instruction->code, "$k", std::to_string(it.number));
    words.push_back(it.instruction->ordering == Ordering::none ? "."
                    : contains(code, "mbarrier")               ? "mbarrier;"
                                                               : replace_all(code, ".sync.aligned", ""));
  }
  return join(words, " ");
}

TEST(TensorOrdering, FollowsThePtxManual) {
  EXPECT_EQ(ordering_of({step("async-copy", "S", "s0"), step("ldmatrix", "As", "a0 s0"), step("", "Sa", "s0 a0")}),
            ". cp.async.commit_group; cp.async.wait_group 0; bar.sync 0; . bar.sync 0; .");
  EXPECT_EQ(
      ordering_of({step("", "S", "s0"), step("", "D", "d0"), step("wgmma", "Dss", "d0 s0 s0"),
                   step("wgmma", "Dss", "d0 s0 s0"), step("", "S", "s0")}),
      ". . wgmma.fence; fence.proxy.async; bar.sync 0; . . wgmma.commit_group; wgmma.wait_group 0; bar.sync 0; .");
  EXPECT_EQ(ordering_of({step("", "A", "a0"), step("wgmma", "Das", "d0 a0 s0"), step("", "a", "a0")}),
            ". wgmma.fence; . wgmma.commit_group; wgmma.wait_group 0; .");
  EXPECT_EQ(ordering_of({step("bulk-copy", "S", "s0"), step("", "As", "a0 s0"), step("bulk-copy", "S", "s0")}),
            ". mbarrier; . fence.proxy.async; bar.sync 0; . mbarrier;");
  EXPECT_EQ(ordering_of({step("", "S", "s0"), step("bulk-copy", "s", "s0")}),
            ". fence.proxy.async; bar.sync 0; . cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
}

TEST(TensorOrdering, APipelineKeepsItsLatestCopyPending) {
  EXPECT_EQ(ordering_of({step("", "S", "s0"), step("async-copy", "S", "s1+", Section::loop),
                         commit(Queue::copies, Section::loop), step("", "As", "a0 s0+", Section::loop)}),
            ". bar.sync 0; . cp.async.commit_group; bar.sync 0; cp.async.wait_group 1; bar.sync 0; . "
            "cp.async.wait_group 0;");
}

TEST(TensorKernels, EveryInstructionCompilesWhereItIsAllowed) {
  const kit::Sandbox sandbox;
  for (const auto& [arch, features] : {std::pair("90a", hopper), std::pair("80", Features())}) {
    std::set<std::pair<const Instruction*, std::size_t>> met;
    std::vector<GeneratedKernel> kernels;
    for (std::uint64_t index = 0; index < 200; ++index) {
      const TensorKernel kernel = generate_kernel(1, index, features);
      const std::size_t before = met.size();
      for (const Step& it : kernel.steps)
        met.emplace(it.instruction, contains(it.instruction->idea, "mma") ? kernel.type : 0);
      if (met.size() > before) kernels.push_back(written(kernel));
    }
    for (const Instruction& instruction : all_instructions())
      EXPECT_EQ(met.contains({&instruction, 0}), instruction.least_cc <= features.cc) << instruction.code;
    sandbox.write("all.cu", source_of(kernels));
    const kit::Outcome nvcc = sandbox.execute({kit::toolkit_folder() / "bin/nvcc", "-cubin",
                                               fmt::format("-gencode=arch=compute_{0},code=sm_{0}", arch), "all.cu"});
    EXPECT_EQ(nvcc.exit_code, 0) << nvcc;
  }
}

bool copies_from_a_bulk_load(const TensorKernel& kernel) {
  return std::ranges::includes(written(kernel).shape, std::set<std::string>{"bulk-copy", "ldmatrix"});
}

TEST(TensorKernels, ShrinkToAFewStepsThatAreStillLegal) {
  const auto first_failing = [](std::span<const TensorKernel> candidates) {
    const auto found = std::ranges::find_if(candidates, copies_from_a_bulk_load);
    return found == candidates.end() ? std::nullopt : std::optional<std::size_t>(found - candidates.begin());
  };
  for (std::uint64_t index = 0, met = 0; met < 5; ++index) {
    TensorKernel kernel = generate_kernel(2, index, hopper);
    if (!copies_from_a_bulk_load(kernel)) continue;
    ++met;
    while (auto simpler = shrunk_once(kernel, first_failing)) kernel = *simpler;
    EXPECT_LE(kernel.steps.size(), 9) << written(kernel).code;
    EXPECT_EQ(synchronised(kernel).steps.size(), kernel.steps.size());
  }
}

// The hash covers the expected values, which a GPU has agreed with. If it changes, hunt on a GPU again.
TEST(TensorKernels, TheSameSeedGivesTheSameKernelsAndOutputs) {
  Hasher hash;
  for (std::uint64_t index = 0; index < 100; ++index) {
    const GeneratedKernel kernel = written(generate_kernel(1, index, hopper));
    hash.add(source_of(kernel)).add(digest_of(std::as_bytes(std::span(kernel.data[1].values))));
  }
  EXPECT_EQ(hash.digest().short_hex(), "7ac0ae7376515c83");
}

}  // namespace
}  // namespace warpcheck::tensor
