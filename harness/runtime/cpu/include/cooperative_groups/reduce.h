#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

// Reduces in a butterfly pattern, so that floats are added in the same order as on a GPU.
template <class Tile, class T, class Operation>
T reduce(const Tile& tile, T value, Operation operation, WARPCHECK_CALLER) {
  for (unsigned flip = Tile::size() / 2; flip != 0; flip /= 2) {
    value = operation(value, tile.shfl_xor(value, flip, at));
  }
  return value;
}

}  // namespace cooperative_groups
