#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <optional>

#include "data/compare.hpp"
#include "hunt/dice.hpp"
#include "hunt/scalar/random_kernel.hpp"
#include "runtime/small_float.hpp"
#include "support/memo.hpp"

namespace warpcheck {
namespace {

using Kind = KernelValue::Kind;

constexpr std::size_t hunt_threads = 64 * hunt_block;
constexpr std::size_t most_inputs = 5;

Column generated_column(ValueSource::Kind kind, ElementType type, std::uint64_t stream) {
  std::vector<std::byte> packed(hunt_threads * size_of(type));
  generate({.kind = kind, .stream = stream}, type, 0, packed);
  // A signalling NaN may turn quiet at any step.
  unify_nans(type, packed);
  Column column(hunt_threads);
  for (std::size_t n = 0; n < column.size(); ++n) std::memcpy(&column[n], &packed[n * size_of(type)], size_of(type));
  return column;
}

// Most threads get corner values, some the same one in every input, and the rest arbitrary bits.
const Column& input_column(ElementType type, std::size_t input) {
  static Memo<std::pair<ElementType, std::size_t>, Column> columns;
  return columns.get({type, input}, [&] {
    Column column = generated_column(ValueSource::Kind::edges, type, input + 1);
    const Column alike = generated_column(ValueSource::Kind::edges, type, 0);
    const Column arbitrary = generated_column(ValueSource::Kind::bits, type, input);
    std::copy_n(alike.begin(), hunt_block, column.end() - hunt_block);
    for (std::size_t n = 0; n < column.size() / 2; ++n) {
      if (n < column.size() / 4 || (n >> input & 1) != 0) column[n] = arbitrary[n];
    }
    return column;
  });
}

const std::vector<std::vector<const Operation*>>& operations_by_idea() {
  static const auto lists = [] {
    std::map<std::string, std::vector<const Operation*>> by_idea;
    for (const Operation& operation : all_operations()) by_idea[operation.idea].push_back(&operation);
    std::vector<std::vector<const Operation*>> all;
    // What has a spelling for every type is what programs are made of, so it is drawn more often.
    for (const auto& [idea, list] : by_idea)
      all.insert(all.end(), list[0]->operands[0] == ElementType::i32 && list.size() >= 4 ? 3 : 1, list);
    return all;
  }();
  return lists;
}

// Each kernel draws on only a few ideas and types. A narrow mix brings the same operations together far more often than
// an even one does.
class KernelGenerator : Dice {
 public:
  explicit KernelGenerator(const Dice& dice) : Dice(dice) {
    for (std::size_t count = 2 + below(5); count > 0; --count) ideas_.push_back(&any_of(operations_by_idea()));
    using enum ElementType;
    for (std::size_t count = 1 + below(3); count > 0; --count)
      types_.push_back(any_of(std::array{i32, i32, i32, u32, u32, i64, i64, u64, i16, u16, i8, u8}));
    literal_share_ = any_of(std::array{0, 15, 35});
    uniform_share_ = any_of(std::array{0, 0, 30, 100});
    control_share_ = any_of(std::array{0, 0, 25, 60});
  }

  RandomKernel generate() {
    for (std::size_t count = 3 + below(14); count > 0; --count) add_statement();
    // A value that is also stored cannot be merged into its user, so most are not.
    for (KernelValue& value : values_) value.is_output = value.is_statement();
    for (const KernelValue& value : values_) {
      for (const std::size_t operand : value.operands)
        values_[operand].is_output = values_[operand].is_statement() && chance(5);
    }
    return {std::move(values_)};
  }

 private:
  std::size_t add(KernelValue value) {
    values_.push_back(std::move(value));
    return values_.size() - 1;
  }

  std::uint64_t literal_bits(ElementType type) {
    if (is_floating(type)) {
      const double large = type == ElementType::f64 ? 1e308 : type == ElementType::f16 ? 6e4 : 3e38;
      const double value = any_of(std::array{0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.1, large});
      return type == ElementType::f64   ? std::bit_cast<std::uint64_t>(value)
             : type == ElementType::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
             : type == ElementType::f16 ? Half(value).bits
                                        : Bfloat16(value).bits;
    }
    const std::uint64_t power = std::uint64_t{1} << below(8 * size_of(type));
    const std::array<std::uint64_t, 8> choices{0,
                                               1,
                                               ~std::uint64_t{0},
                                               below(34),
                                               power,
                                               power - 1,
                                               bits(),
                                               input_column(type, 0)[hunt_threads - 1 - below(hunt_block)]};
    return converted_bits(any_of(choices), ElementType::u64, type);
  }

  std::size_t add_input(ElementType type) {
    const Column& drawn = input_column(type, inputs_++ % most_inputs);
    const Kind kind = chance(uniform_share_)
                          ? any_of(std::array{Kind::constant_memory, Kind::constant_memory, Kind::parameter})
                      : !is_floating(type) && chance(5) ? Kind::lane
                                                        : Kind::load;
    const std::size_t start = hunt_threads / 2 + below(hunt_threads / 4);
    auto column = std::make_shared<Column>(drawn);
    for (std::size_t n = 0; n < hunt_threads && kind != Kind::load; ++n)
      (*column)[n] =
          kind == Kind::lane ? n % hunt_block : drawn[start + (kind == Kind::parameter ? 0 : n / hunt_block)];
    return add({kind, type, std::move(column)});
  }

  std::size_t choose_operand(ElementType type, bool may_be_literal) {
    if (may_be_literal && chance(literal_share_))
      return add({Kind::literal, type, std::make_shared<Column>(hunt_threads, literal_bits(type))});
    std::vector<std::size_t> fitting;
    for (std::size_t n = 0; n < values_.size(); ++n) {
      if (values_[n].kind != Kind::literal &&
          (values_[n].type == type || (!is_floating(type) && !is_floating(values_[n].type))))
        fitting.push_back(n);
    }
    if (fitting.empty() || (inputs_ < most_inputs && chance(30)))
      return add_input(is_floating(type) || chance(80) ? type : any_of(types_));
    return chance(35) ? fitting.back() : any_of(fitting);
  }

  void add_statement() {
    const std::vector<const Operation*>& spellings = *any_of(ideas_);
    const ElementType wanted = any_of(types_);
    std::vector<const Operation*> typed;
    std::ranges::copy_if(spellings, std::back_inserter(typed),
                         [&](const Operation* operation) { return operation->operands[0] == wanted; });
    const Operation& operation = *any_of(typed.empty() || chance(10) ? spellings : typed);
    KernelValue statement{Kind::plain, operation.result, nullptr, &operation};
    const std::size_t variable = below(operation.operands.size());
    for (const ElementType type : operation.operands)
      statement.operands.push_back(choose_operand(type, statement.operands.size() != variable));
    if (operation.result == operation.operands[0] && !operation.needs_the_warp && chance(control_share_)) {
      if (!control_ || chance(30)) {
        const Kind kind = chance(50) ? Kind::branch : Kind::loop;
        control_ = {kind, choose_operand(ElementType::i32, kind == Kind::loop)};
      }
      statement.kind = control_->first;
      statement.operands.push_back(control_->second);
    }
    add(std::move(statement));
  }

  std::vector<const std::vector<const Operation*>*> ideas_;
  std::vector<ElementType> types_;
  int literal_share_ = 0;
  int uniform_share_ = 0;
  int control_share_ = 0;
  std::size_t inputs_ = 0;
  std::optional<std::pair<Kind, std::size_t>> control_;  // of the latest branch or loop
  std::vector<KernelValue> values_;
};

}  // namespace

RandomKernel generate_kernel(std::uint64_t seed, std::uint64_t index) {
  return KernelGenerator({seed, index}).generate();
}

}  // namespace warpcheck
