#include "gpus/gpu_pool.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace warpcheck {
namespace {

const DeviceInfo card{.id = "GPU-1", .memory = std::uint64_t{80} << 30};
const DeviceInfo same_card{.id = "GPU-1", .memory = card.memory, .driver_name = "595"};

TEST(GpuPool, NobodySharesACardWithOneWhoNeedsTheWhole) {
  GpuPool pool({card, same_card});
  std::atomic<int> owners = 0;
  std::atomic<int> spares = 0;
  std::vector<std::jthread> users;
  for (int user = 0; user < 8; ++user) {
    users.emplace_back([&, user] {
      for (int turn = 0; turn < 300; ++turn) {
        if (user < 4) {
          const Lease lease =
              pool.acquire(user % 2 == 0 ? card : same_card, user < 2 ? Needs::whole_gpu : Needs::worker);
          EXPECT_EQ(++owners, 1);
          std::this_thread::yield();
          EXPECT_TRUE(user >= 2 || spares == 0);
          --owners;
        } else if (const auto lease = pool.acquire_spare(card, 2)) {
          EXPECT_LE(++spares, 2);
          std::this_thread::yield();
          --spares;
        }
      }
    });
  }
}

TEST(GpuPool, ASpareNeedsRoom) {
  const DeviceInfo exclusive{.id = "GPU-2", .memory = card.memory, .is_exclusive = true};
  const DeviceInfo small{.id = "GPU-3", .memory = std::uint64_t{4} << 30};
  GpuPool pool({card, exclusive, small});
  EXPECT_FALSE(pool.acquire_spare(exclusive, 1));
  EXPECT_FALSE(pool.acquire_spare(small, 1));
  EXPECT_TRUE(pool.acquire_spare(card, 1));
  const Lease whole = pool.acquire(card, Needs::whole_gpu);
  EXPECT_FALSE(pool.acquire_spare(card, 1));
  EXPECT_EQ(pool.acquire(small, Needs::whole_gpu).station().device().id, small.id);
}

}  // namespace
}  // namespace warpcheck
