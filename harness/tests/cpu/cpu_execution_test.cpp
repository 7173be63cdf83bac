#include <fmt/format.h>

#include <numeric>

#include "cpu/cpu_program.hpp"

namespace warpcheck {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(CpuExecution, VisitsEachThreadOfAThreeDimensionalGridOnceWhetherOrNotItWaits) {
  CpuProgram program(R"(
    __device__ int place() {
      const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      return ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    __global__ void never(int* out) { out[place()] += place(); }
    __global__ void always(int* out) { const int before = place(); __syncthreads(); out[place()] += before; }
    __global__ void some(int* out) { if (place() % 7 == 3) __nanosleep(1); out[place()] += place(); })");
  std::vector<int> places(24 * 105);
  std::iota(places.begin(), places.end(), 0);
  for (const char* kernel : {"never", "always", "some"}) {
    EXPECT_EQ(program.run(kernel, {.grid = {4, 3, 2}, .block = {7, 5, 3}}, places.size()), places) << kernel;
  }
}

TEST(CpuExecution, ManyKernelsThatShareALoopEachRunTheirOwnCode) {
  std::string source;
  for (int n = 0; n < 40; ++n)
    source += fmt::format(
        "__global__ void k{0}(int* out) {{ out[threadIdx.x] = {0}; __syncthreads(); out[threadIdx.x] += threadIdx.x; "
        "}}\n",
        n);
  CpuProgram program(source);
  for (const int n : {0, 17, 39})
    EXPECT_THAT(program.run(fmt::format("k{}", n), blocks_of(1, 3), 3), ElementsAre(n, n + 1, n + 2));
}

TEST(CpuExecution, AtomicsActInTheOrderOfTheThreadsHoweverBlocksAreSpread) {
  CpuProgram program(R"(
    __device__ void dawdle() { for (volatile int k = 0; k < blockIdx.x % 5 * 300; k = k + 1) {} }
    __global__ void tickets(int* out) { dawdle(); out[1 + atomicAdd(out, 1)] = blockIdx.x * blockDim.x + threadIdx.x; }
    __global__ void sum(float* out) { dawdle(); atomicAdd(out, 1.0f / (1 + (blockIdx.x * 8 + threadIdx.x) % 977)); })");
  constexpr int threads = 2000 * 8;
  std::vector<int> tickets(1 + threads, threads);
  std::iota(tickets.begin() + 1, tickets.end(), 0);
  float sum = 0;
  for (int thread = 0; thread < threads; ++thread) sum += 1.0F / static_cast<float>(1 + thread % 977);
  for (int run = 0; run < 3; ++run) {
    EXPECT_EQ(program.run("tickets", blocks_of(2000, 8), tickets.size()), tickets);
    EXPECT_THAT(program.run<float>("sum", blocks_of(2000, 8), 1), ElementsAre(sum));
  }
}

TEST(CpuExecution, AThreadThatSpinsOnAnAtomicLetsTheOthersRun) {
  CpuProgram program(R"(
    __global__ void relay(int* out) {
      const int turn = blockIdx.x * blockDim.x + blockDim.x - 1 - threadIdx.x;
      while (atomicCAS(out, turn, turn) != turn) {}
      out[1 + turn] = threadIdx.x;
      atomicExch(out, turn + 1);
    })");
  EXPECT_THAT(program.run("relay", blocks_of(2, 3), 7), ElementsAre(6, 2, 1, 0, 2, 1, 0));
}

TEST(CpuExecution, WarpOperationsCountOnlyTheLanesThatRemain) {
  CpuProgram program(R"(
    __global__ void ballots(unsigned* out) {
      if (threadIdx.x % 4 == 1) return;
      out[threadIdx.x / 32] = __ballot_sync(~0U, 1);
    }
    __global__ void branches(unsigned* out) {
      if (threadIdx.x < 3) out[0] = __activemask();
      out[1] = __activemask();
    }
    __global__ void absent(unsigned* out) { if (threadIdx.x == 0) *out = __shfl_sync(1, 0U, 5); })");
  EXPECT_THAT(program.run<unsigned>("ballots", blocks_of(1, 40), 2), ElementsAre(0xdddddddd, 0xdd));
  EXPECT_THAT(program.run<unsigned>("branches", blocks_of(1, 8), 2), ElementsAre(7, 0xff));
  EXPECT_THAT(program.run<unsigned>("absent", blocks_of(1, 32), 1), Each(testing::Ne(0)));
}

TEST(CpuExecution, ReportsABarrierThatSomeThreadsNeverReachAndThenRunsOn) {
  CpuProgram program(R"(__global__ void split(int*) {
      if (blockIdx.x > 2 && threadIdx.x < 10) __syncthreads();
      else __syncthreads();
    }
    __global__ void crossed(int*) {
      if (threadIdx.x < 16) __syncwarp();
      __syncthreads();
    }
    __global__ void masked(int*) { __syncwarp(0xffff); }
    __global__ void sound(int* out) { *out = __syncthreads_count(1); })");
  EXPECT_THAT(program.fault_of("split", blocks_of(500, 64)).verdict.detail,
              AllOf(HasSubstr("block [3, 0, 0]"), HasSubstr("case.yaml:2: the block's barrier holds 10 threads"),
                    HasSubstr("case.yaml:3: the block's barrier holds 54 threads")));
  EXPECT_THAT(program.fault_of("crossed", blocks_of(1, 32)).verdict.detail,
              HasSubstr("case.yaml:6: a warp operation with mask 0xffffffff holds 16 threads"));
  EXPECT_THAT(program.fault_of("masked", blocks_of(1, 32)).verdict.detail, HasSubstr("case.yaml:9: thread 16"));
  EXPECT_THAT(program.run("sound", blocks_of(1, 1024), 1), ElementsAre(1024));
}

TEST(CpuExecution, TellsABarrierThatWasPassedByFromAnEarlyReturn) {
  CpuProgram program(R"(#include <cooperative_groups.h>
    __global__ void low(int*) { if (threadIdx.x < 10) __syncthreads(); }
    __global__ void high(int*) { if (threadIdx.x >= 10) cooperative_groups::this_thread_block().sync(); }
    __global__ void uneven(int*) { for (int i = threadIdx.x; i < 100; i += 64) __syncthreads(); }
    __device__ void count_some(int* out) { if (threadIdx.x % 2) return; *out = __syncthreads_count(1); }
    __global__ void returns(int* out) { if (threadIdx.x % 2) return; *out = __syncthreads_count(1); }
    __global__ void helper_returns(int* out) { __syncthreads(); count_some(out); }
    __global__ void whole_blocks(int* out) { if (blockIdx.x == 1) *out = __syncthreads_count(threadIdx.x % 2); })");
  for (const char* kernel : {"low", "high", "uneven"}) {
    const Verdict verdict = program.fault_of(kernel, blocks_of(3, 64)).verdict;
    EXPECT_EQ(verdict.cause, Cause::crash) << kernel;
    EXPECT_THAT(verdict.detail, AllOf(HasSubstr("the block's barrier holds"), HasSubstr("passed it by")));
  }
  for (const char* kernel : {"returns", "helper_returns", "whole_blocks"})
    EXPECT_THAT(program.run(kernel, blocks_of(3, 64), 1), ElementsAre(32)) << kernel;
}

TEST(CpuExecution, SharedMemoryIsPoisonedForEachBlockAndGuarded) {
  CpuProgram program(R"(
    __global__ void stale(int* out) { __shared__ int kept; out[blockIdx.x] = kept; kept = 1; }
    __global__ void past(int*) { __shared__ int row[32]; row[threadIdx.x] = 1; }
    __global__ void add_float(int*) { __shared__ float row[33]; atomicAdd(row + threadIdx.x, 1.0f); }
    __global__ void add_double(int*) { __shared__ double row[33]; row[threadIdx.x] += 1; }
    __global__ void dynamic(int*) { extern __shared__ int row[]; row[threadIdx.x] = 1; })");
  for (const char* kernel : {"add_float", "add_double"}) {
    EXPECT_TRUE(program.fault_of(kernel, blocks_of(2, 33)).verdict.passed());
    EXPECT_EQ(program.fault_of(kernel, blocks_of(2, 34)).verdict.cause, Cause::overrun);
  }
  EXPECT_THAT(program.run("stale", blocks_of(64, 1), 64), Each(0x7fffffff));
  EXPECT_TRUE(program.fault_of("past", blocks_of(2, 32)).verdict.passed());
  const Verdict past = program.fault_of("past", blocks_of(2, 33)).verdict;
  EXPECT_EQ(past.cause, Cause::overrun);
  EXPECT_THAT(past.detail, HasSubstr("128 bytes of the shared variable 'row'"));
  EXPECT_TRUE(program.fault_of("dynamic", blocks_of(2, 32, 128)).verdict.passed());
  EXPECT_EQ(program.fault_of("dynamic", blocks_of(2, 32, 124)).verdict.cause, Cause::overrun);
}

TEST(CpuExecution, OnlyArraysWithoutAnInitialiserArePoisoned) {
  CpuProgram program(R"(
    template <class A, class B> struct Pair { A a; B b; };
    struct Seven { int value = 7; };
    template <int> __device__ int second(const int* x) { return x[1]; }
    __global__ void locals(int* out) {
      int set[2] = {1, 2};
      int first[1], plain[2][2], scalar = 3;
      __align__(16) volatile int aligned[1];
      Pair<int, Pair<int, int>> pairs[1];
      Seven sevens[1];
      struct Own { int member[1]; } own{{4}};
      for (int i = 0; i < set[0]; ++i) { unsigned inner[1]; out[0] = inner[0]; }
      out[1] = first[0], out[2] = plain[1][1], out[3] = aligned[0], out[4] = pairs[0].b.b;
      if constexpr (true) scalar *= set[0];
      switch (scalar) case 3: scalar *= set[0];
      out[5] = scalar > 9 ? 0 : scalar * set[1];
      out[6] = sevens[0].value + own.member[0] + second<0>(set);
    })");
  constexpr int poison = 0x7fffffff;
  EXPECT_THAT(program.run("locals", blocks_of(1, 1), 7), ElementsAre(poison, poison, poison, poison, poison, 6, 13));
}

TEST(CpuExecution, LaunchesOfOneLoadMayDifferInDynamicSharedMemory) {
  CpuProgram program(R"(
    __global__ void fill() {
      __shared__ int fixed;
      extern __shared__ int row[];
      fixed = 7;
      row[threadIdx.x] = 1;
      __syncthreads();
      if (fixed != 7) __trap();
    })");
  const Kernel kernel = program.load("fill");
  for (const std::uint32_t threads : {1, 1024, 2}) {
    EXPECT_NO_THROW(program.device->launch(kernel, blocks_of(50, threads, 4 * threads), {}));
  }
  EXPECT_THROW(program.device->launch(kernel, blocks_of(50, 3, 8), {}), DeviceFault);
}

TEST(CpuExecution, GivesTheErrorsThatAGpuWould) {
  CpuProgram program(R"(#include <cassert>
    __global__ void asserts(int*) { __syncthreads(); assert(threadIdx.x != 5); }
    __global__ void traps(int*) { __trap(); }
    constexpr int most = 64;
    __global__ void __launch_bounds__(2 * most, 1) bounded(int*) {})");
  const DeviceFault assertion = program.fault_of("asserts", blocks_of(9, 8));
  EXPECT_EQ(assertion.cuda_error(), 710);
  EXPECT_THAT(assertion.verdict.detail,
              HasSubstr("case.yaml:2: assert(threadIdx.x != 5) failed in thread 5 of block [0, 0, 0]"));
  EXPECT_EQ(program.fault_of("traps", {}).cuda_error(), 719);
  EXPECT_EQ(program.fault_of("bounded", blocks_of(1, 128)).cuda_error(), 0);
  for (const LaunchShape& shape : {blocks_of(1, 129), blocks_of(1, 1025), blocks_of(0, 1), blocks_of(1, 0),
                                   blocks_of(1, 1, 1 << 20), LaunchShape{.block = {1, 1, 65}}}) {
    EXPECT_EQ(program.fault_of("bounded", shape).cuda_error(), 1);
  }
}

TEST(CpuExecution, VariablesStartAfreshWithEachLoad) {
  CpuProgram program(R"(
    template <class T> __device__ int count() { static int calls; return ++calls; }
    namespace state { __device__ int visits = 10; }
    __constant__ double table[3], other;
    __global__ void visit(int* out) { *out = ++state::visits + 100 * count<int>(); })");
  for (int run = 0; run < 2; ++run) EXPECT_THAT(program.run("visit", {}, 1), ElementsAre(111));
  EXPECT_EQ(*reinterpret_cast<int*>(program.device->symbol("visits").address), 11);
  EXPECT_EQ(program.device->symbol("table").bytes, 24);
  EXPECT_EQ(program.device->symbol("other").bytes, 8);
  EXPECT_THROW(program.device->symbol("visit"), DeviceFault);
  EXPECT_THROW(program.device->kernel("table"), DeviceFault);
}

TEST(CpuExecution, ReportsParametersAndRefusesArgumentsOfOtherSizes) {
  CpuProgram program("struct Line { int slope; long long offset; }; __global__ void k(const float* x, Line, short) {}");
  const Kernel kernel = program.load("k");
  using testing::FieldsAre;
  EXPECT_THAT(kernel.parameters,
              ElementsAre(FieldsAre(8, "float const*"), FieldsAre(16, "Line"), FieldsAre(2, "short")));
  EXPECT_THROW(program.device->launch(kernel, {}, {"12345678", "12345678", "12"}), DeviceFault);
}

}  // namespace
}  // namespace warpcheck
