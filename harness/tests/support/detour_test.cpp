#include "../../watcher/detour.hpp"

#include <gtest/gtest.h>

namespace {

Detour detour;

int doubled(void* number) { return 2 * *static_cast<int*>(number); }
int one_more(void* number) { return detour.call_original(number) + 1; }

TEST(Detour, TakesTheCallersAndStillReachesTheOriginal) {
  int (*volatile const called)(void*) = doubled;
  int number = 20;
  EXPECT_EQ(called(&number), 40);
  for (int round = 0; round < 2; ++round) {
    detour.install(reinterpret_cast<void*>(doubled), reinterpret_cast<void*>(one_more));
    EXPECT_EQ(called(&number), 41);
  }
}

}  // namespace
