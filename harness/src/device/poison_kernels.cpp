#include "device/poison_kernels.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::string_view shared_poison_ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.extern .shared .align 16 .b8 pool[];
.visible .entry warpcheck_poison_shared(.param .u32 word) {
  .reg .b32 %word, %at, %end, %thread, %threads;
  .reg .pred %more;
  ld.param.u32 %word, [word];
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %at, pool;
  mov.u32 %end, %dynamic_smem_size;
  add.u32 %end, %end, %at;
  mad.lo.u32 %at, %thread, 16, %at;
fill:
  setp.lt.u32 %more, %at, %end;
  @%more st.volatile.shared.v4.u32 [%at], {%word, %word, %word, %word};
  mad.lo.u32 %at, %threads, 16, %at;
  @%more bra fill;
  ret;
}
)";

// A stack belongs to a thread's place in a multiprocessor. Each thread lingers, or a later one could take its place and
// leave another place unfilled.
constexpr std::string_view local_poison_ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry warpcheck_poison_local(.param .u32 word) .maxntid 128, 1, 1 {
  .local .align 16 .b8 frame[BYTES];
  .reg .b32 %word, %start, %cycles;
  .reg .b64 %at, %end;
  .reg .pred %more;
  mov.u32 %start, %clock;
  ld.param.u32 %word, [word];
  cvta.local.u64 %at, frame;
  add.u64 %end, %at, BYTES;
fill:
  st.volatile.v4.u32 [%at], {%word, %word, %word, %word};
  add.u64 %at, %at, 16;
  setp.lt.u64 %more, %at, %end;
  @%more bra fill;
linger:
  mov.u32 %cycles, %clock;
  sub.u32 %cycles, %cycles, %start;
  setp.lt.u32 %more, %cycles, 8192;
  @%more bra linger;
  ret;
}
)";

// The first thread allocates ever smaller blocks, and chains them through their first words until it frees them.
constexpr std::string_view heap_poison_ptx = R"(
.version 7.0
.target sm_50
.address_size 64
.extern .func (.param .b64 block) malloc(.param .b64 bytes);
.extern .func free(.param .b64 block);
.visible .entry warpcheck_poison_heap(.param .u32 word) {
  .shared .align 8 .b64 newest;
  .param .b64 in, out;
  .reg .b32 %word, %thread, %threads;
  .reg .b64 %bytes, %block, %chain, %at, %end;
  .reg .pred %helps, %more;
  ld.param.u32 %word, [word];
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  setp.ne.u32 %helps, %thread, 0;
  mov.u64 %chain, 0;
  mov.u64 %bytes, 1 << 21;
allocate:
  @%helps bra allocated;
  st.param.b64 [in], %bytes;
  call (out), malloc, (in);
  ld.param.b64 %block, [out];
  st.shared.b64 [newest], %block;
allocated:
  bar.sync 0;
  ld.shared.b64 %block, [newest];
  setp.ne.u64 %more, %block, 0;
  @!%more bra smaller;
  add.u64 %end, %block, %bytes;
  mad.wide.u32 %at, %thread, 4, %block;
fill:
  setp.lt.u64 %more, %at, %end;
  @%more st.u32 [%at], %word;
  mad.wide.u32 %at, %threads, 4, %at;
  @%more bra fill;
  bar.sync 0;
  @!%helps st.u64 [%block], %chain;
  mov.u64 %chain, %block;
  bra allocate;
smaller:
  bar.sync 0;
  shr.u64 %bytes, %bytes, 2;
  setp.ge.u64 %more, %bytes, 8;
  @%more bra allocate;
  @%helps ret;
release:
  setp.eq.u64 %more, %chain, 0;
  @%more ret;
  ld.u64 %block, [%chain];
  st.v2.u32 [%chain], {%word, %word};
  st.param.b64 [in], %chain;
  call free, (in);
  mov.u64 %chain, %block;
  bra release;
}
)";

}  // namespace

OwnKernel heap_poison_kernel() { return {"warpcheck_poison_heap", std::string(heap_poison_ptx)}; }

OwnKernel shared_poison_kernel() { return {"warpcheck_poison_shared", std::string(shared_poison_ptx)}; }

OwnKernel local_poison_kernel(std::int64_t bytes) {
  // A stack's size is fixed when its kernel is compiled, so only a few sizes are made.
  const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 64));
  const std::uint64_t rounded = size <= 1024 ? std::bit_ceil(size) : (size + 1023) / 1024 * 1024;
  return {"warpcheck_poison_local", replace_all(std::string(local_poison_ptx), "BYTES", std::to_string(rounded))};
}

}  // namespace warpcheck
