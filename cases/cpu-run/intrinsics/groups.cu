#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.cuh"

// clang-format off
namespace cg = cooperative_groups;

template <class Use>
__device__ Bits on_tiles(Use use) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const Bits whole = bits_of(use(warp));
  return both(whole, use(cg::tiled_partition<8>(warp)));
}

struct Wide { int first; double second; int third; };
template <class Group>
__device__ Bits place_in(const Group& group) {
  group.sync();
  cg::sync(group);
  return both(unsigned(group.thread_rank()), unsigned(group.size()));
}

#define TILES(name, ...) EXACT(name, int, on_tiles([=](const auto& tile) { return __VA_ARGS__; }))
TILES(ranks, both(place_in(tile), both(tile.meta_group_rank() + 100 * tile.num_threads(), tile.meta_group_size())))
TILES(shfl, tile.shfl(Wide{a, double(b), c}, b & 7).third)
TILES(shfl_up, tile.shfl_up(a, b & 7)) TILES(shfl_down, tile.shfl_down(a, b & 7)) TILES(shfl_xor, tile.shfl_xor(a, b & 7))
TILES(any, tile.any(a % 16 == 0) != 0) TILES(all, tile.all(a % 16) != 0) TILES(ballot, tile.ballot(a & 1))
TILES(match_any, tile.match_any(a % 3))
TILES(match_all, [&] { int same; const unsigned lanes = tile.match_all(int(a % 16 == 0), same); return both(lanes, same); }())

#define REDUCE(name) TILES(name, cg::reduce(tile, a, cg::name<int>()))
REDUCE(plus) REDUCE(less) REDUCE(greater) REDUCE(bit_and) REDUCE(bit_or) REDUCE(bit_xor)
TILES(float_sum, cg::reduce(tile, float(a), cg::plus<float>()))
TILES(inclusive_scan, cg::inclusive_scan(tile, float(a)))
TILES(exclusive_scan, both(cg::exclusive_scan(tile, a), cg::exclusive_scan(tile, b, cg::greater<int>())))

#define BLOCK cg::this_thread_block()
EXACT(block, int, both(place_in(BLOCK), BLOCK.group_index().y + 10 * BLOCK.thread_index().x + 10000 * (BLOCK.dim_threads().x + BLOCK.group_dim().y)))
EXACT(sized_at_run_time, int, place_in(cg::tiled_partition(BLOCK, 2 << blockIdx.x % 5)))
