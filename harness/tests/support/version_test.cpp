#include "support/version.hpp"

#include <gtest/gtest.h>

#include "support/errors.hpp"

namespace warpcheck {

TEST(Versions, SortByTheirNumbers) {
  const std::vector<std::string> rising{"9.2",    "12.6",       "12.6.9", "12.6.85", "12.9",  "12.10",
                                        "570.26", "570.124.06", "sm_90",  "sm_90a",  "sm_100"};
  for (std::size_t a = 0; a < rising.size(); ++a) {
    for (std::size_t b = 0; b < rising.size(); ++b)
      EXPECT_EQ(compare_versions(rising[a], rising[b]), a <=> b) << rising[a] << " " << rising[b];
  }
}

TEST(VersionRange, IsAsExactAsItIsWritten) {
  const auto covers = [](const char* range, const char* version) { return VersionRange(range).covers(version); };
  EXPECT_TRUE(covers("12.6", "12.6.85"));
  EXPECT_FALSE(covers("12.1", "12.10.1"));
  EXPECT_TRUE(covers("<=12.6", "12.6.85"));
  EXPECT_FALSE(covers(">12.6", "12.6.85"));
  EXPECT_FALSE(covers("!=12.6", "12.6.85"));
  EXPECT_TRUE(covers(">=12.6, <13.1", "13.0.88"));
  EXPECT_FALSE(covers(">=12.6, <13.1", "13.1.115"));
  EXPECT_FALSE(covers(">=12.6, <13.1", "12.4.131"));
  EXPECT_FALSE(covers("<999", ""));
}

TEST(VersionRange, RefusesWhatIsNotOne) {
  for (const char* text : {"", "12.x", "=>12", ">=12.6,", "12.4, 12.6", "12.4-12.6", "99999999999999999999999"}) {
    EXPECT_THROW(VersionRange{text}, InputError) << text;
  }
}

}  // namespace warpcheck
