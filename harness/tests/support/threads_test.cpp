#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "support/memo.hpp"
#include "support/memory_budget.hpp"
#include "support/parallel.hpp"
#include "support/work_queue.hpp"

namespace warpcheck {

TEST(WorkQueue, TakesUrgentTasksFirst) {
  std::string order;
  WorkQueue queue(1);
  queue.add([&] {
    queue.add([&] { order += 'n'; });
    queue.add([&] { order += 'u'; }, WorkQueue::Priority::urgent);
  });
  queue.finish();
  EXPECT_EQ(order, "un");
}

TEST(WorkQueue, ThrowsTheFirstFaultAndDropsTheRest) {
  bool ran = false;
  WorkQueue queue(1);
  queue.add([] { throw std::range_error("first"); });
  queue.add([&] { ran = true; });
  EXPECT_THROW(queue.finish(), std::range_error);
  EXPECT_FALSE(ran);
}

TEST(Memo, ComputesEachValueOnce) {
  Memo<std::size_t, std::size_t> memo;
  std::atomic<int> computed = 0;
  const auto ask = [&](std::size_t n, unsigned) {
    EXPECT_EQ(memo.get(n % 10, [&] { return ++computed, n % 10; }), n % 10);
  };
  parallel_for(1000, ask, 8);
  EXPECT_EQ(computed, 10);
}

TEST(MemoryBudget, NeverLendsMoreThanItHas) {
  MemoryBudget budget(100);
  std::atomic<int> lent = 0;
  const auto borrow = [&](std::size_t, unsigned) {
    const MemoryBudget::Share share = budget.reserve(40);
    EXPECT_LE(lent += 40, 100);
    std::this_thread::yield();
    lent -= 40;
  };
  parallel_for(200, borrow, 8);
  EXPECT_TRUE(budget.reserve(1000));
}

TEST(WorkQueue, SharedWorkIsDoneOnceAndHoldsNoOtherThread) {
  WorkQueue queue(2);
  std::promise<void> others_have_run;
  std::atomic<int> worked = 0;
  std::atomic<int> went_on = 0;
  const WorkQueue::Task task = [&] {
    const auto work = [&] {
      ++worked;
      others_have_run.get_future().wait();
    };
    if (queue.do_once(Digest(), work, task)) ++went_on;
  };
  for (int n = 0; n < 10; ++n) queue.add(task);
  queue.add([&] { others_have_run.set_value(); });
  queue.finish();
  EXPECT_EQ(worked, 1);
  EXPECT_EQ(went_on, 10);
}

}  // namespace warpcheck
