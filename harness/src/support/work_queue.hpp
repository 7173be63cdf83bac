#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "support/hash.hpp"

namespace warpcheck {

// A thread pool that starts tasks in order, urgent tasks first. After a task throws, the waiting tasks are dropped.
class WorkQueue {
 public:
  enum class Priority { normal, urgent };
  using Task = std::function<void()>;

  explicit WorkQueue(unsigned most_threads) : most_threads_(most_threads) {}
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  ~WorkQueue();

  // A running task may call this too.
  void add(Task task, Priority priority = Priority::normal);
  // Lets tasks share a piece of work with no thread waiting for it. The first task to name the key calls `work`. While
  // it does, this returns false to other tasks, which should end, and their `retry` is queued once the work is done.
  bool do_once(const Digest& key, const Task& work, const Task& retry);
  // Waits for all tasks, and rethrows the first exception that any of them threw. The queue can then be used again.
  void finish();

 private:
  void work();

  unsigned most_threads_;
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable all_done_;
  std::deque<Task> normal_;
  std::deque<Task> urgent_;
  std::map<Digest, std::optional<std::vector<Task>>> retries_;  // by key; nullopt once its work is done
  std::size_t unfinished_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace warpcheck
