#include "support/system.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace warpcheck {

TEST(Cores, FollowTheTightestQuotaOfEitherKindOfControlGroup) {
  const TempFolder groups;
  write_file(groups / "cpu.max", "max 100000\n");
  write_file(groups / "pod/cpu.max", "250000 100000\n");
  write_file(groups / "pod/job/cpu.max", "800000 100000\n");
  write_file(groups / "cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write_file(groups / "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cores_of_quota(groups.path(), "0::/pod/job\n"), 3U);
  EXPECT_EQ(cores_of_quota(groups.path(), "5:memory:/pod\n4:cpu,cpuacct:/docker/1a\n"), 1U);
  EXPECT_GT(cores_of_quota(groups.path(), "0::/\n"), 4096U);
}

}  // namespace warpcheck
