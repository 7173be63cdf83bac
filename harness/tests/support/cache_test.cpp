#include "support/cache.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "support/parallel.hpp"

namespace warpcheck {

TEST(Cache, ADamagedEntryReadsAsAbsent) {
  const TempFolder folder;
  const Cache cache(folder.path());
  const Digest key = digest_of("key");
  cache.write(key, "value");
  ASSERT_EQ(cache.read(key), "value");
  const std::string whole = read_file(cache.path_of(key));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      write_file(cache.path_of(key), damaged);
      EXPECT_EQ(cache.read(key), std::nullopt);
    }
  }
  write_file(cache.path_of(digest_of("other")), whole);
  EXPECT_EQ(cache.read(digest_of("other")), std::nullopt);
}

TEST(Cache, ALockLetsOneOfManyDoTheWork) {
  const TempFolder folder;
  const Cache cache(folder.path());
  std::atomic<int> made = 0;
  const auto make_once = [&](std::size_t, unsigned) {
    const Cache::Lock lock = cache.lock({});
    if (!cache.read({})) cache.write({}, std::to_string(++made));
  };
  parallel_for(16, make_once, 16);
  EXPECT_EQ(made, 1);
}

TEST(Cache, PruningDropsTheOldAndThenTheLeastRecentlyUsed) {
  const TempFolder folder;
  const Cache cache(folder.path());
  write_file(folder / "notes.txt", "not an entry");
  for (const std::uint64_t days : {0, 2, 3, 40}) {
    cache.write({0, days}, std::string(1000, 'x'));
    fs::last_write_time(cache.path_of({0, days}), fs::file_time_type::clock::now() - std::chrono::days(days));
  }
  EXPECT_EQ(cache.prune(std::chrono::days(30), 1 << 20).entries, 1U);
  EXPECT_EQ(cache.prune(std::chrono::days(30), 2500).entries, 1U);
  EXPECT_FALSE(cache.read({0, 3}));
  EXPECT_TRUE(cache.read({0, 2}));
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

}  // namespace warpcheck
