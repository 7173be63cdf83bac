#include "model/compatibility.hpp"

#include <gmock/gmock.h>

#include "model/condition.hpp"
#include "model/resources.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

std::string loaded(const char* target, int cc) {
  const auto arch = arch_to_load(parse_target(target).archs, cc);
  return arch ? arch->text() : "nothing";
}

}  // namespace

TEST(Compatibility, EachArchLoadsWhereTheGuideSays) {
  const std::map<std::string, std::vector<int>> homes{
      {"sm_80", {80, 86, 89}},      {"sm_86", {86, 89}}, {"sm_90a", {90}},
      {"compute_90a", {90}},        {"sm_100a", {100}},  {"sm_100f", {100, 103}},
      {"compute_100f", {100, 103}}, {"sm_103f", {103}},  {"compute_89", {89, 90, 100, 103, 120}}};
  for (const auto& [arch, ccs] : homes) {
    for (const int cc : {75, 80, 86, 89, 90, 100, 103, 120}) {
      EXPECT_EQ(loaded(arch.c_str(), cc) == arch, std::ranges::count(ccs, cc) == 1) << arch << " on " << cc;
    }
  }
}

TEST(Compatibility, MachineCodeComesBeforePtxAndLaterBeforeEarlier) {
  EXPECT_EQ(loaded("compute_86+sm_80", 86), "sm_80");
  EXPECT_EQ(loaded("sm_86+sm_80", 89), "sm_86");
  EXPECT_EQ(loaded("sm_75+compute_75+compute_80", 90), "compute_80");
  EXPECT_EQ(loaded("sm_75+compute_100", 90), "nothing");
}

TEST(Compatibility, AnOlderDriverRunsMachineCodeOfItsMajorButNoNewerPtx) {
  const DeviceInfo gpu{.cc = 90, .driver = "580.178.04", .cuda_version = 13000};
  EXPECT_EQ(driver_shortfall("13.2.51", Arch::Form::machine_code, "", gpu), "");
  EXPECT_EQ(driver_shortfall("13.0.88", Arch::Form::ptx, "9.0", gpu), "");
  EXPECT_EQ(driver_shortfall("13.2.51", Arch::Form::ptx, "7.0", gpu), "");
  EXPECT_EQ(driver_shortfall("13.2.51", Arch::Form::ptx, "", gpu),
            "PTX from toolkit 13.2 needs driver 595 or later, this is 580.178.04; build for sm_90");
  EXPECT_THAT(driver_shortfall("13.9.1", Arch::Form::ptx, "9.9", gpu), testing::HasSubstr("a driver for CUDA 13.9"));

  const DeviceInfo older{.cc = 90, .driver = "555.42.02", .cuda_version = 12050};
  EXPECT_EQ(driver_shortfall("12.6.85", Arch::Form::ptx, "", older), "");
  EXPECT_EQ(driver_shortfall("13.0.88", Arch::Form::machine_code, "", older),
            "code from toolkit 13.0 needs driver 580 or later, this is 555.42.02");
}

TEST(Target, ReadsBackAsWrittenOrIsRefused) {
  for (const char* text : {"native", "default", "sm_90a", "sm_75+sm_100f+compute_80"})
    EXPECT_EQ(parse_target(text).text(), text);
  for (const char* text : {"", "sm90", "sm_9", "sm_90+", "sm_90+sm_90", "native+sm_90"})
    EXPECT_THROW(parse_target(text), InputError) << text;
}

TEST(Resources, RegistersLimitTheBlock) {
  const auto obstacle = [](std::uint32_t threads, std::int64_t registers) {
    return launch_obstacle({.block = {threads, 1, 1}}, {.name = "k", .registers = registers}, 90)
        .value_or(Verdict::pass())
        .detail;
  };
  EXPECT_EQ(obstacle(1024, 64), "");
  EXPECT_EQ(obstacle(512, 108), "");
  EXPECT_NE(obstacle(544, 108), "");
  EXPECT_NE(obstacle(1025, 8), "");
  EXPECT_EQ(obstacle(1024, 108),
            "k: 108 registers × 1024 threads exceeds 65,536; at most 512 threads fit, or add __launch_bounds__");
}

TEST(Resources, SharedMemoryLaunchBoundsAndLimitsCount) {
  EXPECT_EQ(launch_obstacle({.shared = 99 * 1024}, {}, 86), std::nullopt);
  EXPECT_NE(launch_obstacle({.shared = 99 * 1024}, {.static_shared = 4}, 86), std::nullopt);
  EXPECT_NE(launch_obstacle({.block = {16, 9, 1}}, {.max_threads = 128}, 90), std::nullopt);
  EXPECT_EQ(broken_limit({32, 0}, {.registers = 32, .spill_bytes = 0}), std::nullopt);
  EXPECT_NE(broken_limit({32, 0}, {.registers = 33, .spill_bytes = 0}), std::nullopt);
  EXPECT_NE(broken_limit({32, 0}, {.registers = 32, .spill_bytes = 4}), std::nullopt);
}

TEST(Condition, AKeyThatTheLaneLacksNeitherSkipsItNorExcusesIt) {
  const Condition condition{.toolkit = {VersionRange("12.4"), VersionRange(">=13")}, .cc = {VersionRange("9.0")}};
  const std::vector<std::string> libraries;
  Result lane{.toolkit_version = "13.0.88"};
  EXPECT_EQ(unmet_requirement(condition, {lane, libraries}), "");
  EXPECT_FALSE(holds(condition, {lane, libraries}));
  lane.cc = "9.0";
  EXPECT_TRUE(holds(condition, {lane, libraries}));
  lane.toolkit_version = "12.6.85";
  EXPECT_FALSE(holds(condition, {lane, libraries}));
  EXPECT_EQ(unmet_requirement(condition, {lane, libraries}), "requires toolkit 12.4 or >=13; this is 12.6.85");
}

}  // namespace warpcheck
