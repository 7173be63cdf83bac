#include "support/work_queue.hpp"

#include <utility>

namespace warpcheck {

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  task_added_.notify_all();
}

void WorkQueue::add(Task task, Priority priority) {
  const std::lock_guard lock(mutex_);
  if (closing_) return;
  (priority == Priority::urgent ? urgent_ : normal_).push_back(std::move(task));
  if (++unfinished_ > threads_.size() && threads_.size() < most_threads_) threads_.emplace_back([this] { work(); });
  task_added_.notify_one();
}

bool WorkQueue::do_once(const Digest& key, const Task& work, const Task& retry) {
  std::unique_lock lock(mutex_);
  const auto [entry, is_first] = retries_.try_emplace(key, std::in_place);
  std::optional<std::vector<Task>>& retries = entry->second;
  if (!is_first) {
    if (retries) retries->push_back(retry);
    return !retries;
  }
  lock.unlock();
  work();
  lock.lock();
  std::vector<Task> waiting = *std::exchange(retries, std::nullopt);
  lock.unlock();
  for (Task& task : waiting) add(std::move(task), Priority::urgent);
  return true;
}

void WorkQueue::finish() {
  std::unique_lock lock(mutex_);
  all_done_.wait(lock, [&] { return unfinished_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void WorkQueue::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    task_added_.wait(lock, [&] { return closing_ || !urgent_.empty() || !normal_.empty(); });
    std::deque<Task>& tasks = urgent_.empty() ? normal_ : urgent_;
    if (tasks.empty()) return;
    Task task = std::move(tasks.front());
    tasks.pop_front();
    const bool dropped = failure_ || closing_;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      if (!dropped) task();
    } catch (...) {
      thrown = std::current_exception();
    }
    task = nullptr;
    lock.lock();
    if (!failure_) failure_ = thrown;
    if (--unfinished_ == 0) all_done_.notify_all();
  }
}

}  // namespace warpcheck
