// What the tables of operations are written with. An entry's C++ is both the text for nvcc and the reference.
#pragma once

#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "hunt/scalar/operation.hpp"
#include "runtime/cpu_intrinsics.hpp"

namespace warpcheck {

template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, __half>) return ElementType::f16;
  if constexpr (std::is_same_v<T, __nv_bfloat16>) return ElementType::bf16;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? ElementType::f32 : ElementType::f64;
  return static_cast<ElementType>(2 * std::countr_zero(sizeof(T)) + (std::is_unsigned_v<T> ? 1 : 0));
}

template <class T>
T from_column_bits(std::uint64_t bits) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
std::uint64_t to_column_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

// Adds the operations on one type T. In their code, U is the unsigned type in which T's arithmetic wraps, W is T's
// width, and the operands a, b and c are of T. The result is converted to R.
class OperationTable {
 public:
  using Evaluator = decltype(Operation::evaluate);

  explicit OperationTable(std::vector<Operation>& operations) : operations_(operations) {}

  Operation& add(const char* idea, ElementType result, ElementType operand, const char* code, Evaluator evaluate);
  // Makes the operation an instruction of PTX. Its C++ remains as the second reference.
  static Operation& as_ptx(Operation& operation, std::string_view instruction);

 private:
  std::vector<Operation>& operations_;
};

void add_arithmetic(OperationTable& table);
void add_intrinsics(OperationTable& table);
void add_narrow_floats(OperationTable& table);

}  // namespace warpcheck

// `reference` is statements that return the result. They see the operands, and other lanes' `a` through a_in().
#define WARPCHECK_OPERATION(idea, R, T, code, ...)                                                              \
  table.add(idea, element_type_of<R>(), element_type_of<T>(), code,                                             \
            [](const std::uint64_t* as, const std::uint64_t* bs, const std::uint64_t* cs, std::size_t thread) { \
              using U [[maybe_unused]] = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;                \
              [[maybe_unused]] constexpr int W = 8 * sizeof(T);                                                 \
              [[maybe_unused]] const unsigned lane = thread % hunt_block;                                       \
              [[maybe_unused]] const auto a_in = [&](auto other) {                                              \
                return from_column_bits<T>(as[thread - lane + other]);                                          \
              };                                                                                                \
              [[maybe_unused]] const T a = a_in(lane), b = from_column_bits<T>(bs[thread]),                     \
                                       c = from_column_bits<T>(cs[thread]);                                     \
              return to_column_bits(static_cast<R>([&] { __VA_ARGS__; }()));                                    \
            })

#define WARPCHECK_YIELDING(idea, R, T, ...) WARPCHECK_OPERATION(idea, R, T, #__VA_ARGS__, return __VA_ARGS__)
#define WARPCHECK_EXPRESSION(idea, T, ...) WARPCHECK_YIELDING(idea, T, T, __VA_ARGS__)
#define WARPCHECK_STATEMENTS(idea, T, ...) WARPCHECK_OPERATION(idea, T, T, #__VA_ARGS__, T r; __VA_ARGS__ return r)
// In `instruction`, # stands for the PTX type of T.
#define WARPCHECK_PTX(idea, R, T, instruction, ...) \
  OperationTable::as_ptx(WARPCHECK_YIELDING(idea, R, T, __VA_ARGS__), instruction)
#define WARPCHECK_COLLECTIVE(idea, T, code, ...) \
  WARPCHECK_OPERATION(idea, T, T, code, __VA_ARGS__).needs_the_warp = true
