#include "support/parallel.hpp"

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace warpcheck {

void parallel_for(std::size_t count, const std::function<void(std::size_t, unsigned)>& work, unsigned threads) {
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto drain = [&](unsigned thread) {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index, thread);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned thread = 1; thread < threads && thread < count; ++thread) others.emplace_back(drain, thread);
    drain(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace warpcheck
