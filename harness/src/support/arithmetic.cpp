#include "support/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "support/errors.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Evaluates a formula by recursive descent, with C's precedence. Integers have C's truncating division.
template <class Value>
class Calculator {
 public:
  Calculator(std::string_view formula, const std::map<std::string, std::int64_t>& variables)
      : formula_(formula), rest_(formula), variables_(variables) {}

  Value evaluate() {
    const Value value = operation(0);
    if (trim(rest_).starts_with('^')) refuse("there is no '^'; write a power of two as 1 << 20");
    if (!trim(rest_).empty()) refuse(fmt::format("unexpected '{}'", shorten(trim(rest_), 20)));
    return value;
  }

 private:
  using Wide = __int128_t;
  static constexpr bool is_real = std::is_floating_point_v<Value>;
  static constexpr int max_depth = 64;
  static constexpr std::array<std::array<std::string_view, 3>, 3> operators_by_level{
      {{"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}};

  [[noreturn]] void refuse(std::string_view why) const {
    throw InputError(
        fmt::format("'{}' is not {}arithmetic: {}", shorten(formula_, 80), is_real ? "" : "integer ", why));
  }

  bool consume(std::string_view token) {
    rest_ = trim(rest_);
    if (token.empty() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!consume(token)) refuse(fmt::format("a '{}' is missing", token));
  }

  template <class Large>
  std::int64_t narrow(Large value) const {
    using Range = std::numeric_limits<std::int64_t>;
    if (value < Range::min() || value > Range::max()) refuse("it overflows 64 bits");
    return static_cast<std::int64_t>(value);
  }

  Value apply(char sign, Value a, Value b) const {
    if ((sign == '/' || sign == '%') && b == 0) refuse("it divides by zero");
    if constexpr (is_real) {
      if (contains("+-*/", {&sign, 1})) return sign == '+' ? a + b : sign == '-' ? a - b : sign == '*' ? a * b : a / b;
      if (a != std::trunc(a) || b != std::trunc(b)) refuse("shifts and '%' take whole numbers");
    }
    return narrow(apply_to_integers(sign, narrow(a), narrow(b)));
  }

  Wide apply_to_integers(char sign, Wide a, Wide b) const {
    if ((sign == '<' || sign == '>') && (b < 0 || b > 63)) refuse("a shift must be by 0 to 63 bits");
    switch (sign) {
      case '<': return a * (Wide{1} << b);
      case '>': return a >> b;
      case '+': return a + b;
      case '-': return a - b;
      case '*': return a * b;
      case '/': return a / b;
      default: return a % b;
    }
  }

  Value operation(std::size_t level) {
    if (level == operators_by_level.size()) return nested_operand();
    Value value = operation(level + 1);
    for (;;) {
      const auto& signs = operators_by_level[level];
      const auto* sign = std::ranges::find_if(signs, [&](std::string_view token) { return consume(token); });
      if (sign == signs.end()) return value;
      value = apply(sign->front(), value, operation(level + 1));
    }
  }

  Value nested_operand() {
    if (++depth_ > max_depth) refuse(fmt::format("it is nested more than {} deep", max_depth));
    const Value value = operand();
    --depth_;
    return value;
  }

  Value operand() {
    if (consume("-")) return apply('*', -1, nested_operand());
    if (consume("+")) return nested_operand();
    if (consume("(")) return operation_before(")");
    const std::string_view word = take_word();
    if (word == "min" || word == "max") {
      expect("(");
      const Value a = operation_before(",");
      const Value b = operation_before(")");
      return word == "min" ? std::min(a, b) : std::max(a, b);
    }
    if constexpr (is_real) {
      if (word == "pi") return std::numbers::pi_v<Value>;
      if (consume("(")) return real_function(word);
    }
    return std::isdigit(word[0] & 0xff) != 0 || word[0] == '.' ? literal(word) : variable(word);
  }

  Value operation_before(std::string_view token) {
    const Value value = operation(0);
    expect(token);
    return value;
  }

  Value real_function(std::string_view name) {
    if (name.ends_with('f')) name.remove_suffix(1);
    const Value x = operation_before(name == "pow" ? "," : ")");
    if (name == "pow") return std::pow(x, operation_before(")"));
    if (name == "sqrt") return std::sqrt(x);
    if (name == "exp") return std::exp(x);
    if (name == "log") return std::log(x);
    refuse("the functions are sqrt, exp, log, pow, min and max");
  }

  std::string_view take_word() {
    const bool hex = rest_.starts_with("0x") || rest_.starts_with("0X");
    std::size_t end = 0;
    for (; end < rest_.size(); ++end) {
      const char c = rest_[end];
      const bool exponent_sign = (c == '+' || (c == '-' && is_real)) && end > 1 && !hex &&
                                 std::isdigit(rest_[0] & 0xff) != 0 && std::tolower(rest_[end - 1] & 0xff) == 'e';
      if (std::isalnum(c & 0xff) == 0 && c != '_' && c != '.' && c != '\'' && c != '$' && !exponent_sign) break;
    }
    if (end == 0) refuse(rest_.empty() ? "a number is missing" : fmt::format("unexpected '{}'", shorten(rest_, 20)));
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return word;
  }

  Value literal(std::string_view word) const {
    const std::optional<Number> number = read_number(word);
    if constexpr (is_real) {
      if (!number) refuse(fmt::format("{} is no number", shorten(word, 40)));
      return number->value;
    }
    // A literal such as 1.0 is refused although its value is whole, since 1.0 / 3 would silently give 0.
    const bool meant_as_real = contains(word, ".") && word.find_first_of("eE") == std::string_view::npos;
    if (!number || !number->is_whole() || meant_as_real) refuse(fmt::format("{} is no integer", shorten(word, 40)));
    return narrow(number->value);
  }

  std::int64_t variable(std::string_view word) const {
    if (const auto found = variables_.find(std::string(word)); found != variables_.end()) return found->second;
    std::vector<std::string> names;
    for (const auto& [name, value] : variables_) names.push_back(name);
    refuse(fmt::format("unknown name '{}'{}", shorten(word, 40), did_you_mean(word, names)));
  }

  std::string_view formula_;
  std::string_view rest_;
  const std::map<std::string, std::int64_t>& variables_;
  int depth_ = 0;
};

}  // namespace

std::int64_t evaluate_arithmetic(std::string_view formula, const std::map<std::string, std::int64_t>& variables) {
  return Calculator<std::int64_t>(formula, variables).evaluate();
}

long double evaluate_real_arithmetic(std::string_view formula) {
  const long double value = Calculator<long double>(formula, {}).evaluate();
  if (!std::isfinite(value)) throw InputError(fmt::format("'{}' has no finite value", shorten(formula, 80)));
  return value;
}

}  // namespace warpcheck
