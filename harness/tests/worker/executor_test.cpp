#include "worker/executor.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <deque>
#include <mutex>
#include <random>

#include "cpu/execution/fenced_memory.hpp"
#include "data/element.hpp"

namespace warpcheck {
namespace {

// A device whose one kernel is a C++ function of its two pointers. Its fences are mapped, so that it can see where a
// buffer lies.
class ScriptedDevice final : public Device {
 public:
  std::function<void(std::byte* out, std::byte* in)> body;
  int launches = 0;
  int loads = 0;
  bool has_scratch_memory = false;
  std::uint32_t scratch = 0;

  bool is_fence(const std::byte* address) const {
    return std::ranges::any_of(regions_, [&](std::span<std::byte> region) {
      return address == region.data() - 1 || address == region.data() + region.size();
    });
  }

  void load(const Module&) override { ++loads; }
  Kernel kernel(const std::string&) override { return {}; }
  SymbolPlace symbol(const std::string&) override { return {}; }
  DeviceAddress allocate(std::uint64_t bytes) override { return allocate_fenced(bytes); }
  void release(DeviceAddress) override {}
  DeviceAddress allocate_fenced(std::uint64_t bytes) override {
    constexpr std::size_t spare = 8192;
    regions_.push_back(memory_.emplace_back(bytes + 2 * spare).bytes().subspan(spare, bytes));
    return reinterpret_cast<DeviceAddress>(regions_.back().data());
  }
  void release_fenced(DeviceAddress, std::uint64_t) override {}
  std::span<std::byte> staging(std::size_t slot, std::size_t bytes) override {
    const std::lock_guard lock(mutex_);
    return staging_.try_emplace(slot, bytes).first->second.bytes();
  }
  void upload(std::span<const Copy> copies) override {
    for (const auto& [address, host] : copies) std::memcpy(reinterpret_cast<void*>(address), host.data(), host.size());
  }
  void download(std::span<const Copy> copies) override {
    for (const auto& [address, host] : copies) std::memcpy(host.data(), reinterpret_cast<void*>(address), host.size());
  }
  void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override {
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes);
  }
  void set(DeviceAddress to, std::uint32_t word, std::uint64_t bytes) override {
    fill_with_word(word, {reinterpret_cast<std::byte*>(to), bytes});
  }
  bool launch(const Kernel&, const LaunchShape&, const std::vector<std::string>& arguments,
              std::optional<std::uint32_t> poison) override {
    std::array<std::byte*, 2> pointers{};
    for (std::size_t n = 0; n < pointers.size(); ++n)
      std::memcpy(static_cast<void*>(&pointers[n]), arguments[n].data(), arguments[n].size());
    ++launches;
    scratch = poison.value_or(0);
    body(pointers[0], pointers[1]);
    return has_scratch_memory;
  }
  std::string tensor_map(const TensorMap&, const Datum&, DeviceAddress) override { return {}; }
  std::unique_ptr<TextureObject> texture(const Texture&, ElementType, DeviceAddress) override { return {}; }
  void synchronize() override {}
  void start_timer() override {}
  double stop_timer() override { return 1; }

 private:
  std::mutex mutex_;
  std::deque<FencedMemory> memory_;
  std::vector<std::span<std::byte>> regions_;
  std::map<std::size_t, FencedMemory> staging_;
};

// `out` must become a copy of the random `in`.
class CopyCase : public testing::Test {
 protected:
  void declare(ElementType type, std::uint64_t count) {
    const ValueSource random{.kind = ValueSource::Kind::bits, .stream = 1};
    execution.data = {{.name = "out", .type = type, .count = count, .expect = {Expectation::Kind::values, random}},
                      {.name = "in", .type = type, .count = count, .initial = random}};
    execution.launches = {{.args = {{Argument::Kind::buffer, "out"}, {Argument::Kind::buffer, "in"}}}};
    execution.kernels = {{.parameters = {{8}, {8}}}};
    execution.timeout = 600;
    bytes = count * size_of(type);
  }

  Attempt run(const std::function<void(std::byte*, std::byte*)>& kernel) {
    device.body = kernel;
    device.launches = 0;
    return executor.execute(execution);
  }

  Attempt copy_then(const std::function<void(std::byte*, std::byte*)>& mistake) {
    return run([&](std::byte* out, std::byte* in) {
      std::memcpy(out, in, bytes);
      mistake(out, in);
    });
  }

  template <class Element>
  Cause cause_after_update(std::int64_t index, const std::function<Element(Element)>& update) {
    const auto mistake = [&](std::byte* out, std::byte*) {
      Element& element = reinterpret_cast<Element*>(out)[index];
      element = update(element);
    };
    return copy_then(mistake).verdict().cause;
  }

  ScriptedDevice device;
  Executor executor{device, {.cc = 90}};
  Execution execution;
  std::size_t bytes = 0;
};

}  // namespace

TEST_F(CopyCase, ARightCopyPassesOnceForEachPoison) {
  declare(ElementType::i32, 100);
  const Attempt attempt = copy_then([](std::byte*, std::byte*) {});
  EXPECT_TRUE(attempt.verdict().passed()) << attempt.verdict().detail;
  EXPECT_EQ(attempt.max_ulp, 0);
  EXPECT_EQ(device.launches, 3);
  device.has_scratch_memory = true;
  EXPECT_TRUE(copy_then([](std::byte*, std::byte*) {}).passed());
  EXPECT_EQ(device.launches, 5);
}

TEST_F(CopyCase, EachEndOfABufferMeetsAFenceAndStaysAligned) {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    declare(ElementType::u8, random() % (round % 4 == 0 ? 3 * piece_bytes : 2000));
    std::set<std::string> fenced;
    const auto look_around = [&](std::byte* out, std::byte* in) {
      for (const auto& [name, start] : {std::pair("out", out), std::pair("in", in)}) {
        EXPECT_EQ(reinterpret_cast<DeviceAddress>(start) % 256, 0);
        if (device.is_fence(start - 1)) fenced.insert(std::string("before ") + name);
        if (device.is_fence(start + (bytes + 255) / 256 * 256)) fenced.insert(std::string("after ") + name);
      }
    };
    EXPECT_TRUE(copy_then(look_around).passed()) << bytes;
    EXPECT_EQ(fenced.size(), 4) << bytes;
  }
}

TEST_F(CopyCase, AStrayReadThatOnlyAnExtremeRevealsNamesItsBufferAndSide) {
  for (const ElementType type : {ElementType::i8, ElementType::u16, ElementType::i32, ElementType::u64,
                                 ElementType::f16, ElementType::f32, ElementType::f64, ElementType::fp8_e4m3}) {
    declare(type, 5);
    execution.data[1].initial =
        execution.data[0].expect.values = {ValueSource::Kind::fill, std::string(size_of(type), '\x30')};
    for (const int at : {-1, 5}) {
      for (const bool greatest : {true, false}) {
        bool met_fence = false;
        const auto take_extreme = [&](std::byte* out, std::byte* in) {
          met_fence |= at < 0 && device.is_fence(in - 1);
          visit_element_type(type, [&]<class T>(T) {
            const T stray = load_element<T>(in + at * static_cast<int>(sizeof(T)));
            if (greatest ? stray > load_element<T>(in) : stray < load_element<T>(in)) store_element(out, 0, stray);
          });
        };
        const Verdict verdict = copy_then(take_extreme).verdict();
        if (met_fence) continue;  // where a real device faults
        EXPECT_EQ(verdict.cause, Cause::overrun) << name_of(type) << at << greatest;
        EXPECT_THAT(verdict.detail, testing::HasSubstr(at < 0 ? "before the start of in" : "past the end of in"));
      }
    }
  }
}

TEST_F(CopyCase, AResultWithinTheToleranceMustStillNotFollowThePoison) {
  declare(ElementType::i32, 8);
  execution.data[0].expect.tolerance.ulp = 1;
  const auto nudge_if = [&](const std::function<bool()>& nudges) {
    return copy_then([&](std::byte* out, std::byte*) { out[0] ^= std::byte(nudges()); }).verdict();
  };
  device.has_scratch_memory = true;
  EXPECT_THAT(nudge_if([&] { return device.scratch == 0; }).detail,
              testing::HasSubstr("out: the result depends on shared"));

  std::mt19937 random(2);
  for (int round = 0; round < 50; ++round) EXPECT_TRUE(nudge_if([&] { return random() % 2 == 0; }).passed());
  for (const int period : {2, 3, 5}) EXPECT_TRUE(nudge_if([&] { return device.launches % period == 0; }).passed());
}

TEST_F(CopyCase, AModuleIsLoadedAgainOnlyIfAPassCanLeaveSomethingInIt) {
  declare(ElementType::i32, 8);
  const auto loads_of = [&](const SharedModule& module) {
    executor.use_module(module);
    device.loads = 0;
    EXPECT_TRUE(copy_then([](std::byte*, std::byte*) {}).passed());
    return device.loads;
  };
  EXPECT_EQ(loads_of({.has_variables = false}), 1);
  EXPECT_EQ(loads_of({.variables = {"counter"}}), 3);
  EXPECT_EQ(loads_of({.module = {.uses_heap = true}, .has_variables = false}), 3);
}

TEST_F(CopyCase, OneWrongBitFailsInEachPiece) {
  declare(ElementType::i32, piece_bytes / 2 + 3);
  for (const std::size_t at : {std::size_t{0}, piece_bytes - 1, piece_bytes, 2 * piece_bytes, bytes - 1}) {
    const Verdict wrong = copy_then([&](std::byte* out, std::byte*) { out[at] ^= std::byte{1}; }).verdict();
    EXPECT_EQ(wrong.cause, Cause::mismatch);
    EXPECT_THAT(wrong.detail, testing::HasSubstr("first: out[" + std::to_string(at / 4) + "]"));
    EXPECT_EQ(copy_then([&](std::byte*, std::byte* in) { in[at] ^= std::byte{1}; }).verdict().cause, Cause::mismatch);
  }
}

TEST_F(CopyCase, TheLastRightAnswerDoesNotHideAnUnwrittenElementInAnyPiece) {
  declare(ElementType::i32, piece_bytes);
  for (std::size_t gap = piece_bytes - 4; gap < bytes; gap += piece_bytes) {
    EXPECT_TRUE(copy_then([](std::byte*, std::byte*) {}).verdict().passed());
    const auto copy_around_gap = [&](std::byte* out, std::byte* in) {
      std::copy(in, in + gap, out);
      std::copy(in + gap + 4, in + bytes, out + gap + 4);
    };
    EXPECT_EQ(run(copy_around_gap).verdict().cause, Cause::unwritten) << gap;
  }
}

TEST_F(CopyCase, BytesThatWereJudgedBeforeGetTheVerdictOfThisExpectation) {
  declare(ElementType::i32, piece_bytes);
  const auto off_by_one = [&] {
    return copy_then([](std::byte* out, std::byte*) { out[piece_bytes] ^= std::byte{1}; });
  };
  execution.data[0].expect.tolerance.ulp = 1;
  const Attempt first = off_by_one();
  const Attempt again = off_by_one();
  EXPECT_TRUE(first.verdict().passed() && again.verdict().passed());
  EXPECT_EQ(again.max_ulp, 1);
  EXPECT_EQ(again.output_hash, first.output_hash);

  execution.data[0].expect.tolerance = {};
  for (int n = 0; n < 2; ++n) EXPECT_THAT(off_by_one().verdict().detail, testing::HasSubstr("first: out[262144]"));

  EXPECT_TRUE(copy_then([](std::byte*, std::byte*) {}).verdict().passed());
  execution.data[0].expect.values.stream = 2;
  EXPECT_EQ(copy_then([](std::byte*, std::byte*) {}).verdict().cause, Cause::mismatch);
}

TEST_F(CopyCase, ASpoiltInputDoesNotReachTheNextCase) {
  declare(ElementType::i32, piece_bytes);
  const auto copy_passes = [&] { return copy_then([](std::byte*, std::byte*) {}).verdict().passed(); };
  const auto spoil = [](std::byte*, std::byte* in) { in[2 * piece_bytes] ^= std::byte{1}; };
  EXPECT_TRUE(copy_passes());
  EXPECT_EQ(copy_then(spoil).verdict().cause, Cause::mismatch);
  EXPECT_TRUE(copy_passes());
  EXPECT_EQ(copy_then([&](std::byte* out, std::byte* in) {
              spoil(out, in);
              throw DeviceFault{Verdict::failed(Cause::crash, "")};
            })
                .verdict()
                .cause,
            Cause::crash);
  EXPECT_TRUE(copy_passes());
  execution.data[0].expect.values.stream = execution.data[1].initial.stream = 2;
  EXPECT_TRUE(copy_passes());
}

TEST_F(CopyCase, AStrayByteOfAnyValueIsAnOverrun) {
  declare(ElementType::u8, 5);
  for (int value = 0; value < 256; ++value) {
    for (const int at : {-1024, -1, 5, 4100}) {
      EXPECT_EQ(copy_then([&](std::byte* out, std::byte*) { out[at] = std::byte(value); }).verdict().cause,
                Cause::overrun)
          << value;
    }
  }
}

TEST_F(CopyCase, AnyFloatingArithmeticOnAGuardIsAnOverrun) {
  const auto try_type = [&]<class Real>(ElementType type) {
    for (std::int64_t count = 1; count < 40; ++count) {
      declare(type, count);
      for (const std::int64_t at : {std::int64_t{-1}, count, count + 100}) {
        for (const Real step : {Real(0), Real(1e-30), Real(1)}) {
          EXPECT_EQ(cause_after_update<Real>(at, [&](Real old) { return old + step; }), Cause::overrun) << at;
        }
      }
    }
  };
  try_type.operator()<float>(ElementType::f32);
  try_type.operator()<double>(ElementType::f64);
}

TEST_F(CopyCase, AStrayHalfOfAnyValueIsAnOverrun) {
  for (const ElementType type : {ElementType::f16, ElementType::bf16}) {
    declare(type, 5);
    const int infinity = type == ElementType::f16 ? 0x7C00 : 0x7F80;
    std::vector<std::uint16_t> seen;
    EXPECT_EQ(cause_after_update<std::uint16_t>(5, [&](auto old) { return seen.emplace_back(old); }), Cause::none);
    ASSERT_EQ(seen.size(), 3);
    EXPECT_GT(seen[0] & 0x7FFF, infinity);
    for (const std::uint16_t value : seen)
      EXPECT_EQ(cause_after_update<std::uint16_t>(5, [&](auto) { return value; }), Cause::overrun);
  }
}

TEST_F(CopyCase, AStrayConditionalUpdateInPlaceIsAnOverrun) {
  declare(ElementType::f32, 8);
  execution.data[0].initial = execution.data[1].initial;
  EXPECT_EQ(cause_after_update<float>(8, [](float old) { return old; }), Cause::none);
  EXPECT_EQ(cause_after_update<float>(8, [](float old) { return old < 0 ? 0 : old; }), Cause::overrun);
  declare(ElementType::i32, 8);
  execution.launches.push_back(execution.launches[0]);
  execution.kernels.push_back(execution.kernels[0]);
  EXPECT_EQ(cause_after_update<int>(8, [](int old) { return std::min(old, 3); }), Cause::overrun);
  EXPECT_EQ(cause_after_update<int>(8, [](int old) { return std::max(old, 3); }), Cause::overrun);
  EXPECT_EQ(cause_after_update<int>(8, [](int old) { return old | 0x80; }), Cause::overrun);
}

TEST_F(CopyCase, AStrayAdditionOutsideWhereIsAMismatch) {
  declare(ElementType::f32, 2);
  execution.data[0].expect.where = Code();
  execution.data[0].expect.mask = {ValueSource::Kind::values, std::string("\1\0", 2)};
  bytes = sizeof(float);
  EXPECT_EQ(cause_after_update<float>(1, [](float old) { return old; }), Cause::none);
  EXPECT_EQ(cause_after_update<float>(1, [](float old) { return old + 1; }), Cause::mismatch);
}

TEST_F(CopyCase, CopyingOneGuardOntoAnotherIsAnOverrun) {
  declare(ElementType::i32, 64);
  EXPECT_EQ(run([&](std::byte* out, std::byte* in) { std::memcpy(out, in, bytes + 4); }).verdict().cause,
            Cause::overrun);
}

TEST_F(CopyCase, NoPoisonPassesForAnAnswer) {
  for (const Poison poison : {Poison::nan, Poison::highest, Poison::lowest}) {
    for (const ElementType type : {ElementType::u8, ElementType::f16, ElementType::f32, ElementType::i64}) {
      declare(type, 8);
      std::string& answer = (execution.data[0].expect.values = {ValueSource::Kind::fill}).literals;
      answer.resize(size_of(type));
      fill_with_word(poison_word(type, poison), std::as_writable_bytes(std::span(answer)));
      const auto write = [&](std::size_t count) {
        return run([&](std::byte* out, std::byte*) { fill_with_word(poison_word(type, poison), {out, count}); });
      };
      EXPECT_TRUE(write(bytes).verdict().passed());
      EXPECT_EQ(write(bytes - size_of(type)).verdict().cause, Cause::unwritten);
    }
  }
}

TEST_F(CopyCase, WritingThePoisonItselfIsAMismatch) {
  declare(ElementType::i32, 8);
  EXPECT_EQ(copy_then([](std::byte* out, std::byte*) {
              fill_with_word(poison_word(ElementType::i32, Poison::nan), {out, 4});
            })
                .verdict()
                .cause,
            Cause::mismatch);
}

TEST_F(CopyCase, ElementsOutsideWhereMustStayUntouched) {
  declare(ElementType::i32, 2);
  execution.data[0].expect.where = Code();
  execution.data[0].expect.mask = {ValueSource::Kind::values, std::string("\1\0", 2)};
  const auto first_only = [](std::byte* out, std::byte* in) { std::memcpy(out, in, 4); };
  EXPECT_TRUE(run(first_only).verdict().passed());
  EXPECT_EQ(run([](std::byte*, std::byte*) {}).verdict().cause, Cause::unwritten);
  const auto also_poison = [&](std::byte* out, std::byte* in) {
    first_only(out, in);
    fill_with_word(poison_word(ElementType::i32, Poison::nan), {out + 4, 4});
  };
  EXPECT_EQ(run(also_poison).verdict().cause, Cause::mismatch);
}

TEST_F(CopyCase, EveryRepeatMustPass) {
  declare(ElementType::i32, 8);
  execution.repeat = 5;
  EXPECT_TRUE(copy_then([](std::byte*, std::byte*) {}).verdict().passed());
  EXPECT_EQ(device.launches, 5);
  EXPECT_EQ(copy_then([&](std::byte* out, std::byte*) { out[0] ^= std::byte(device.launches == 5); }).verdict().cause,
            Cause::mismatch);
}

TEST_F(CopyCase, OutputHashTakesAllNansAlike) {
  const auto hash_of = [&](std::uint32_t bits) {
    return copy_then([&](std::byte* out, std::byte*) { std::memcpy(out, &bits, 4); }).output_hash;
  };
  for (const std::uint64_t count : {std::uint64_t{1}, piece_bytes / 4}) {
    declare(ElementType::f32, count);
    EXPECT_EQ(hash_of(0x7FC00000), hash_of(0xFFC00001));
    EXPECT_NE(hash_of(0x00000000), hash_of(0x80000000));
  }
}

}  // namespace warpcheck
