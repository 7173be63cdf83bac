#pragma once

#include <future>
#include <map>
#include <mutex>

namespace warpcheck {

// Computes each key's value once; other threads that ask for the key meanwhile wait. If the computation throws, every
// get() of that key throws the same exception.
template <class Key, class Value>
class Memo {
 public:
  const Value& get(const Key& key, auto&& compute) {
    std::unique_lock lock(mutex_);
    if (const auto found = values_.find(key); found != values_.end()) {
      const std::shared_future<Value> known = found->second;
      lock.unlock();
      return known.get();
    }
    std::promise<Value> promise;
    const std::shared_future<Value> value = values_[key] = promise.get_future().share();
    lock.unlock();
    try {
      promise.set_value(compute());
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
    return value.get();
  }

  bool has(const Key& key) {
    const std::lock_guard lock(mutex_);
    return values_.contains(key);
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::shared_future<Value>> values_;
};

}  // namespace warpcheck
