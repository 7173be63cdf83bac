#include "model/case_name.hpp"

#include <gmock/gmock.h>

namespace warpcheck {

TEST(CaseName, HasAReadingForEachSeparator) {
  std::vector<std::string_view> tests;
  for (const CaseName& reading : CaseName::readings_of("math[fn=ns::sin]::A.b")) {
    EXPECT_EQ(reading.text(), "math[fn=ns::sin]::A.b");
    EXPECT_EQ(reading.without_parameters(), "math");
    tests.push_back(reading.test);
  }
  EXPECT_THAT(tests, testing::ElementsAre("", "A.b", "sin]::A.b"));
}

TEST(CaseName, IsWithinOnlyItsOwnInstance) {
  EXPECT_EQ(CaseName::within("a", "a::B.c/ns::T").value().test, "B.c/ns::T");
  EXPECT_EQ(CaseName::within("a", "a").value().test, "");
  EXPECT_FALSE(CaseName::within("a", "ab::B.c"));
  EXPECT_FALSE(CaseName::within("a", "a[n=1]"));
}

}  // namespace warpcheck
