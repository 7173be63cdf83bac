// Cooperative groups for the CPU run. Only the thread block and tiles of up to one warp are supported.
#pragma once

namespace cooperative_groups {

// A tile whose size is known at run time, or the whole block if `tile_size` is 0.
class thread_group {
 public:
  explicit thread_group(unsigned tile_size) : tile_size_(tile_size) {}

  unsigned num_threads() const { return tile_size_ == 0 ? warpcheck::threads_in_block() : tile_size_; }
  unsigned size() const { return num_threads(); }
  unsigned thread_rank() const { return warpcheck::rank_in_block() % num_threads(); }
  void sync(WARPCHECK_CALLER) const { tile_size_ == 0 ? __syncthreads(at) : __syncwarp(lanes(), at); }

 protected:
  unsigned first_lane() const { return warpcheck::lane_in_warp() & -tile_size_; }
  unsigned lanes() const { return ~0U >> (warpSize - tile_size_) << first_lane(); }

 private:
  unsigned tile_size_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(0) {}

  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public thread_group {
  static_assert(Size <= warpSize, "a tile of more than one warp is not supported on the CPU");

 public:
  explicit thread_block_tile(const thread_group& parent)
      : thread_group(Size), rank_(parent.thread_rank() / Size), tiles_((parent.size() + Size - 1) / Size) {}

  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
  unsigned meta_group_rank() const { return rank_; }
  unsigned meta_group_size() const { return tiles_; }

  template <class T>
  T shfl(T value, int source, WARPCHECK_CALLER) const {
    return by_words(value, [&](auto word) { return __shfl_sync(lanes(), word, source, Size, at); });
  }
  template <class T>
  T shfl_up(T value, unsigned by, WARPCHECK_CALLER) const {
    return by_words(value, [&](auto word) { return __shfl_up_sync(lanes(), word, by, Size, at); });
  }
  template <class T>
  T shfl_down(T value, unsigned by, WARPCHECK_CALLER) const {
    return by_words(value, [&](auto word) { return __shfl_down_sync(lanes(), word, by, Size, at); });
  }
  template <class T>
  T shfl_xor(T value, unsigned flip, WARPCHECK_CALLER) const {
    return by_words(value, [&](auto word) { return __shfl_xor_sync(lanes(), word, flip, Size, at); });
  }

  int any(int vote, WARPCHECK_CALLER) const { return __any_sync(lanes(), vote, at); }
  int all(int vote, WARPCHECK_CALLER) const { return __all_sync(lanes(), vote, at); }
  unsigned ballot(int vote, WARPCHECK_CALLER) const { return __ballot_sync(lanes(), vote, at) >> first_lane(); }
  template <class T>
  unsigned match_any(T value, WARPCHECK_CALLER) const {
    return __match_any_sync(lanes(), value, at) >> first_lane();
  }
  template <class T>
  unsigned match_all(T value, int& same, WARPCHECK_CALLER) const {
    return __match_all_sync(lanes(), value, &same, at) >> first_lane();
  }

 private:
  // Shuffles `value` in 64-bit words, because a tile must be able to shuffle any trivially copyable type.
  template <class T, class Shuffle>
  static T by_words(T value, Shuffle shuffle) {
    std::uint64_t words[(sizeof(T) + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (std::uint64_t& word : words) {
      word = shuffle(word);
    }
    __builtin_memcpy(&value, words, sizeof value);
    return value;
  }

  unsigned rank_;
  unsigned tiles_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

inline thread_block this_thread_block() { return {}; }

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(static_cast<const thread_group&>(parent));
}

inline thread_group tiled_partition(const thread_group&, unsigned size) { return thread_group(size); }

inline void sync(const thread_group& group, WARPCHECK_CALLER) { group.sync(at); }

#define WARPCHECK_FUNCTOR(name, result)             \
  template <class T>                                \
  struct name {                                     \
    T operator()(T a, T b) const { return result; } \
  };

WARPCHECK_FUNCTOR(plus, (a + b))
WARPCHECK_FUNCTOR(less, (b < a ? b : a))
WARPCHECK_FUNCTOR(greater, (a < b ? b : a))
WARPCHECK_FUNCTOR(bit_and, (a & b))
WARPCHECK_FUNCTOR(bit_or, (a | b))
WARPCHECK_FUNCTOR(bit_xor, (a ^ b))
#undef WARPCHECK_FUNCTOR

}  // namespace cooperative_groups
