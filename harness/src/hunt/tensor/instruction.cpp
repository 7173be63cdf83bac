#include "hunt/tensor/instruction.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace warpcheck::tensor {
namespace {

std::size_t word_of(std::size_t reg, std::size_t thread) { return thread / 32 * 128 + reg * 32 + thread % 32; }
int as_int(std::uint32_t word) { return static_cast<int>(word); }

Words each_input(const auto& value_of) {
  Words words(matrix_words);
  for (std::size_t n = 0; n < words.size(); ++n)
    words[word_of(n / threads, n % threads)] = value_of(n / threads, n % threads);
  return words;
}

Words each_sum(const Operands& o, const auto& value_of) {
  Words words(o.columns / 2 * threads);
  for (std::size_t n = 0; n < words.size(); ++n) words[n] = static_cast<std::uint32_t>(value_of(n));
  return words;
}

Words transposed(const Operands& o) {
  Words words(matrix_words);
  for (std::size_t to = 0; to < 2 * matrix_words; ++to) {
    const std::size_t from = to / 64 * 64 + to % 8 * 8 + to % 64 / 8;
    words[to / 2] |= (o.places[1][from / 2] >> (from % 2 * 16) & 0xffff) << (to % 2 * 16);
  }
  return words;
}

std::array<std::vector<int>, 64> rows_of(const Words& words, const InputType& type) {
  const std::uint32_t sign = 1U << (type.bits - 1);
  std::array<std::vector<int>, 64> rows;
  for (std::size_t n = 0; n < words.size(); ++n) {
    for (std::uint32_t shift = 0; shift < 32; shift += type.bits) {
      const std::uint32_t size = words[n] >> shift & (sign - 1);
      const bool is_negative = (words[n] >> shift & sign) != 0;
      const int value = type.is_integer() ? as_int(size) : size == 0 ? 0 : size == type.one ? 1 : 2;
      rows[n / 64 * 8 + n % 32 / 4].push_back(!is_negative ? value : type.is_integer() ? value - 128 : -value);
    }
  }
  return rows;
}

// Returns factor * a * transpose(b) + sums, of which b gives only as many rows as the sums have columns.
Words product(const Operands& o, int factor, const Words& a, const Words& b, const Words* sums) {
  const auto left = rows_of(a, o.type);
  const auto right = rows_of(b, o.type);
  return each_sum(o, [&](std::size_t n) {
    const std::size_t reg = n / threads;
    const std::vector<int>& row = left[n % threads / 32 * 16 + reg / 2 % 2 * 8 + n % 32 / 4];
    const std::vector<int>& column = right[reg / 4 * 8 + n % 4 * 2 + reg % 2];
    return factor * std::inner_product(row.begin(), row.end(), column.begin(), 0) + (sums ? as_int((*sums)[n]) : 0);
  });
}

// The number says whether the old sums count and whether `a` is negated, as `$scales` does.
Words warpgroup_product(const Operands& o) {
  const bool adds = o.number % 4 < 2 || (o.number % 4 == 2 && o.round > 0);
  return product(o, o.number >= 4 && !o.type.is_integer() ? -1 : 1, o.places[1], o.places[2],
                 adds ? o.places.data() : nullptr);
}

// The number chooses the operation, as `$reduction` does.
Words reduced(const Operands& o) {
  Words words(4);
  for (std::size_t n = 0; n < o.places[0].size(); ++n) {
    const int old = as_int(words[n % 4]);
    const int value = as_int(o.places[0][n]);
    const std::array results{old + value, std::min(old, value), std::max(old, value), old ^ value};
    words[n % 4] = static_cast<std::uint32_t>(results.at(o.number % 4));
  }
  return words;
}

Words window(const Operands& o) { return o.window; }
Words first(const Operands& o) { return o.places[0]; }
Words second(const Operands& o) { return o.places[1]; }

// Sets `p` to the window of this round, plus an offset.
std::string window_at(const std::string& offset) {
  return "mad.lo.u32 t, round, 128, " + offset + "; mad.wide.u32 p, t, 1, in; ";
}

std::vector<Instruction> register_instructions() {
  return {
      {"", "A", window_at("word") + "|ld.global.b32 $x, [p+16*$k+128*$n];|", window},
      {"", "D", "|mov.b32 $x, 0;|", [](const Operands& o) { return each_sum(o, [](std::size_t) { return 0; }); }},
      {"", "a", "mad.wide.u32 p, word, 1, out; |st.global.b32 [p+128*$n], $x;| add.u64 out, out, 2048;", first},
      {"", "d",
       "mad.wide.u32 p, id, 4, out; |$to_int t, $x; st.global.b32 [p+512*$n], t;| add.u64 out, out, 256*$columns;",
       first},
      {"move", "Aa", "|mov.b32 $x, $y;|", second},
      {"move", "Dd", "|mov.b32 $x, $y;|", second},
      {"vector-load", "A", window_at("row") + "ld.global.v4.b32 $X, [p+16*$k];",
       [](const Operands& o) {
         return each_input([&](std::size_t reg, std::size_t thread) { return o.window[4 * thread + reg]; });
       }},
      {"arithmetic", "Aa", "|xor.b32 $x, $y, $signs;|",
       [](const Operands& o) {
         return each_input(
             [&](std::size_t reg, std::size_t thread) { return o.places[1][word_of(reg, thread)] ^ o.type.signs; });
       }},
      {"arithmetic", "Dd", "|neg.$sum $x, $y;|",
       [](const Operands& o) { return each_sum(o, [&](std::size_t n) { return -as_int(o.places[1][n]); }); }},
      {"arithmetic", "Ddd", "|add.$sum $x, $y, $z;|",
       [](const Operands& o) { return each_sum(o, [&](std::size_t n) { return o.places[1][n] + o.places[2][n]; }); }},
      {"arithmetic", "Ddd", "|max.$sum $x, $y, $z;|",
       [](const Operands& o) {
         return each_sum(o, [&](std::size_t n) { return std::max(as_int(o.places[1][n]), as_int(o.places[2][n])); });
       }},
      {"arithmetic", "Da", "|popc.b32 t, $y; $to_sum $x, t;|",
       [](const Operands& o) {
         return each_sum(
             o, [&](std::size_t n) { return std::popcount(o.places[1][word_of(n / threads % 4, n % threads)]); });
       }},
      {"arithmetic", "Aaad", "|slct.b32.$sum $x, $y, $z, $w;|",
       [](const Operands& o) {
         return each_input([&](std::size_t reg, std::size_t thread) {
           return o.places.at(as_int(o.places[3][reg * threads + thread]) >= 0 ? 1 : 2)[word_of(reg, thread)];
         });
       }},
      {"exchange", "Aa", "|shfl.sync.bfly.b32 $x, $y, $k, 31, -1;|",
       [](const Operands& o) {
         return each_input(
             [&](std::size_t reg, std::size_t thread) { return o.places[1][word_of(reg, thread ^ o.number)]; });
       }},
      {.idea = "exchange",
       .operands = "Aa",
       .code = "|movmatrix.sync.aligned.m8n8.trans.b16 $x, $y;|",
       .evaluate = transposed,
       .transposes = true},
      {"atomic", "d",
       "and.b32 t, id, 3; mad.wide.u32 p, t, 4, out; |$to_int t, $x; red.global.$reduction [p], t;| add.u64 out, out, "
       "16;",
       reduced},
  };
}

std::vector<Instruction> shared_memory_instructions() {
  const std::string parity = "sub.u32 t, $x, tiles; shr.u32 t, t, 11; ";
  return {
      {"", "S",
       window_at("row") +
           "ld.global.v4.b32 {b0, b1, b2, b3}, [p+16*$k]; add.u32 t, $x, row; st.shared.v4.b32 [t], {b0, b1, b2, b3};",
       window},
      {"", "As", "add.u32 t, $y, word; |ld.shared.b32 $x, [t+128*$n];|", second},
      {"", "Sa", "add.u32 t, $x, word; |st.shared.b32 [t+128*$n], $y;|", second},
      {"ldmatrix", "As", "add.u32 t, $y, row; ldmatrix.sync.aligned.m8n8.x4.shared.b16 $X, [t];", second},
      {.idea = "ldmatrix",
       .operands = "As",
       .code = "add.u32 t, $y, row; ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 $X, [t];",
       .evaluate = transposed,
       .transposes = true},
      {"stmatrix", "Sa", "add.u32 t, $x, row; stmatrix.sync.aligned.m8n8.x4.shared.b16 [t], $Y;", second, 90},
      {.idea = "stmatrix",
       .operands = "Sa",
       .code = "add.u32 t, $x, row; stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [t], $Y;",
       .evaluate = transposed,
       .least_cc = 90,
       .transposes = true},
      {"async-copy", "S", window_at("row") + "add.u32 t, $x, row; cp.async.cg.shared.global [t], [p+16*$k], 16;",
       window, 80, Queue::copies},
      {"async-copy", "S",
       window_at("word") + "add.u32 t, $x, word; |cp.async.ca.shared.global [t+128*$n], [p+16*$k+128*$n], 4;|", window,
       80, Queue::copies},
      // A tile's mbarrier lies behind it, and its bit of `phases` is the parity of the latest copy.
      {"bulk-copy", "S",
       window_at("0") + parity +
           "shl.b32 t, 1, t; xor.b32 phases, phases, t;\n@leader mbarrier.arrive.expect_tx.shared.b64 _, [$x+2048], "
           "2048;\n@leader cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [$x], [p+16*$k], 2048, "
           "[$x+2048];",
       window, 90, Queue::bulk_loads},
      {"", "s",
       parity + "bfe.u32 t, phases, t, 1;\n{ spin: mbarrier.try_wait.parity.shared.b64 done, [$x+2048], t; @!done bra "
                "spin; } bar.warp.sync -1;",
       nullptr, 90, Queue::bulk_loads, Ordering::wait},
      {"bulk-copy", "s",
       "@leader cp.async.bulk.global.shared::cta.bulk_group [out], [$x], 2048; add.u64 out, out, 2048;", first, 90,
       Queue::bulk_stores},
      {"bulk-copy", "s",
       "@leader cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [out], [$x], 2048; add.u64 out, out, 2048;",
       first, 90, Queue::bulk_stores},
  };
}

std::vector<Instruction> product_instructions() {
  const std::string mma = " mma.sync.aligned.m16n8k$depth.row.col.$sum.$input.$input.$sum $X, $A, {b0, b1}, $Y;|";
  const auto warp_product = [](const Operands& o) { return product(o, 1, o.places[2], o.places[3], &o.places[1]); };
  // A descriptor holds the address, the 128 bytes to the next block of a row, and the 256 bytes to the next rows.
  const auto descriptor = [](const std::string& name, const std::string& tile) {
    return "bfe.u32 t, " + tile + ", 4, 14; mad.wide.u32 " + name + ", t, 1, 0x1000080000; ";
  };
  const std::string wgmma = "\nwgmma.mma_async.sync.aligned.m64n$columnsk$depth.$sum.$input.$input $X, ";
  return {
      {.idea = "mma",
       .operands = "Ddas",
       .code = "mad.lo.u32 t, lane, 4, $w; |ld.shared.b32 b0, [t+64*$n]; ld.shared.b32 b1, [t+64*$n+128];" + mma,
       .evaluate = warp_product,
       .stride = 4},
      {.idea = "mma",
       .operands = "Ddas",
       .code = "and.b32 t, row, 255; add.u32 t, t, $w; |ldmatrix.sync.aligned.m8n8.x2.shared.b16 {b0, b1}, [t+64*$n];" +
               mma,
       .evaluate = warp_product,
       .stride = 4},
      {"wgmma", "Dss", descriptor("p", "$y") + descriptor("q", "$z") + wgmma + "p, q, $scales$major$major;",
       warpgroup_product, 90, Queue::wgmma},
      {"wgmma", "Das", descriptor("q", "$z") + wgmma + "$A, q, $scales$major;", warpgroup_product, 90, Queue::wgmma},
  };
}

std::vector<Instruction> ordering_instructions() {
  return {
      {"", "", "bar.sync 0;", nullptr, 80, Queue::none, Ordering::barrier},
      {"", "", "fence.proxy.async;", nullptr, 90, Queue::none, Ordering::proxy_fence},
      {"", "", "wgmma.fence.sync.aligned;", nullptr, 90, Queue::none, Ordering::wgmma_fence},
      {"", "", "wgmma.commit_group.sync.aligned;", nullptr, 90, Queue::wgmma, Ordering::commit},
      {"", "", "wgmma.wait_group.sync.aligned $k;", nullptr, 90, Queue::wgmma, Ordering::wait},
      {"", "", "cp.async.commit_group;", nullptr, 80, Queue::copies, Ordering::commit},
      {"", "", "cp.async.wait_group $k;", nullptr, 80, Queue::copies, Ordering::wait},
      {"", "", "cp.async.bulk.commit_group;", nullptr, 90, Queue::bulk_stores, Ordering::commit},
      {"", "", "cp.async.bulk.wait_group $k;", nullptr, 90, Queue::bulk_stores, Ordering::wait},
  };
}

}  // namespace

const std::vector<Instruction>& all_instructions() {
  static const auto all = [] {
    std::vector<Instruction> list;
    for (const auto part :
         {register_instructions, shared_memory_instructions, product_instructions, ordering_instructions})
      std::ranges::move(part(), std::back_inserter(list));
    return list;
  }();
  return all;
}

const Instruction& ordering_instruction(Ordering ordering, Queue queue) {
  return *std::ranges::find_if(all_instructions(), [&](const Instruction& instruction) {
    return instruction.ordering == ordering && instruction.queue == queue;
  });
}

}  // namespace warpcheck::tensor
