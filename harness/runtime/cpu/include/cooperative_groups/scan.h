#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Tile, class T, class Operation = plus<T>>
T inclusive_scan(const Tile& tile, T value, Operation operation = {}, WARPCHECK_CALLER) {
  for (unsigned by = 1; by < Tile::size(); by *= 2) {
    const T earlier = tile.shfl_up(value, by, at);
    if (tile.thread_rank() >= by) {
      value = operation(value, earlier);
    }
  }
  return value;
}

template <class Tile, class T, class Operation = plus<T>>
T exclusive_scan(const Tile& tile, T value, Operation operation = {}, WARPCHECK_CALLER) {
  const T earlier = tile.shfl_up(inclusive_scan(tile, value, operation, at), 1, at);
  return tile.thread_rank() == 0 ? T{} : earlier;
}

}  // namespace cooperative_groups
