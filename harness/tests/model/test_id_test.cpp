#include "model/test_id.hpp"

#include <gmock/gmock.h>

namespace warpcheck {

TEST(TestId, HasAReadingForEachSeparator) {
  std::vector<std::string_view> tests;
  for (const TestId& reading : TestId::readings_of("math[fn=ns::sin]::A.b")) {
    EXPECT_EQ(reading.text(), "math[fn=ns::sin]::A.b");
    EXPECT_EQ(reading.without_parameters(), "math");
    tests.push_back(reading.test);
  }
  EXPECT_THAT(tests, testing::ElementsAre("", "A.b", "sin]::A.b"));
}

TEST(TestId, IsWithinOnlyItsOwnInstance) {
  EXPECT_EQ(TestId::within("a", "a::B.c/ns::T").value().test, "B.c/ns::T");
  EXPECT_EQ(TestId::within("a", "a").value().test, "");
  EXPECT_FALSE(TestId::within("a", "ab::B.c"));
  EXPECT_FALSE(TestId::within("a", "a[n=1]"));
}

}  // namespace warpcheck
