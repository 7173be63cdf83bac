#include "worker/executor.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <deque>
#include <mutex>

namespace warpcheck {
namespace {

// A device whose one kernel is a C++ function of its two pointers.
class ScriptedDevice final : public Device {
 public:
  std::function<void(std::byte* out, std::byte* in)> body;
  int launches = 0;
  int poisonings = 0;

  void load(const Module&) override {}
  Kernel kernel(const std::string&) override { return {}; }
  SymbolPlace symbol(const std::string&) override { return {}; }
  DeviceAddress allocate(std::uint64_t bytes) override {
    return reinterpret_cast<DeviceAddress>(allocate_staging(bytes).data());
  }
  void release(DeviceAddress) override {}
  std::span<std::byte> allocate_staging(std::size_t bytes) override {
    const std::lock_guard lock(mutex_);
    return memory_.emplace_back(bytes);
  }
  void upload(DeviceAddress to, std::span<const std::byte> from) override {
    std::memcpy(reinterpret_cast<void*>(to), from.data(), from.size());
  }
  void download(std::span<std::byte> to, DeviceAddress from) override {
    std::memcpy(to.data(), reinterpret_cast<void*>(from), to.size());
  }
  void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override {
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes);
  }
  void set(DeviceAddress to, std::byte value, std::uint64_t bytes) override {
    std::fill_n(reinterpret_cast<std::byte*>(to), bytes, value);
  }
  void launch(const Kernel&, const LaunchShape&, const std::vector<std::string>& arguments) override {
    std::array<std::byte*, 2> pointers{};
    for (std::size_t n = 0; n < pointers.size(); ++n)
      std::memcpy(static_cast<void*>(&pointers[n]), arguments[n].data(), arguments[n].size());
    ++launches;
    body(pointers[0], pointers[1]);
  }
  std::string tensor_map(const TensorMap&, const Datum&, DeviceAddress) override { return {}; }
  std::unique_ptr<TextureObject> texture(const Texture&, ElementType, DeviceAddress) override { return {}; }
  void poison_scratch_memory(const Kernel&, const LaunchShape&, std::byte) override { ++poisonings; }
  void synchronize() override {}
  void start_timer() override {}
  double stop_timer() override { return 1; }

 private:
  std::mutex mutex_;
  std::deque<std::vector<std::byte>> memory_;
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

TEST_F(CopyCase, ARightCopyPassesInOneLaunch) {
  declare(ElementType::i32, 100);
  const Attempt attempt = copy_then([](std::byte*, std::byte*) {});
  EXPECT_TRUE(attempt.verdict().passed()) << attempt.verdict().detail;
  EXPECT_EQ(attempt.max_ulp, 0);
  EXPECT_EQ(device.launches, 1);
  EXPECT_EQ(device.poisonings, 1);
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

TEST_F(CopyCase, AnInputIsKeptOnTheDeviceOnlyWhileItIsRight) {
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
      EXPECT_EQ(device.launches, 1);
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
    ASSERT_EQ(seen.size(), 2);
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

TEST_F(CopyCase, NeitherPoisonPassesForAnAnswer) {
  for (const Poison poison : {Poison::first, Poison::second}) {
    for (const ElementType type : {ElementType::u8, ElementType::f16, ElementType::f32, ElementType::i64}) {
      declare(type, 8);
      execution.data[0].expect.values = {ValueSource::Kind::fill,
                                         std::string(size_of(type), static_cast<char>(poison))};
      const auto write = [&](std::size_t count) {
        return run([&](std::byte* out, std::byte*) { std::memset(out, static_cast<int>(poison), count); });
      };
      EXPECT_TRUE(write(bytes).verdict().passed());
      EXPECT_EQ(write(bytes - size_of(type)).verdict().cause, Cause::unwritten);
    }
  }
}

TEST_F(CopyCase, WritingThePoisonItselfIsAMismatch) {
  declare(ElementType::i32, 8);
  EXPECT_EQ(copy_then([](std::byte* out, std::byte*) { std::memset(out, static_cast<int>(Poison::first), 4); })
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
    std::memset(out + 4, static_cast<int>(Poison::first), 4);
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
