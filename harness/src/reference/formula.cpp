#include "reference/formula.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {

std::vector<Formula> formulas_of(const Case& instance) {
  const std::vector<Datum>& data = instance.data;
  std::vector<Formula> formulas;
  const auto add = [&](std::size_t datum, Formula::Role role, std::string_view key, const Code& code) {
    const bool initial = role == Formula::Role::initial;
    const Formula::Form form = key == "run"    ? Formula::Form::run
                               : key == "code" ? Formula::Form::whole
                                               : Formula::Form::element;
    Formula formula{
        datum,
        role,
        form,
        code,
        key == "run" ? "reference.run" : fmt::format("{}.{}.{}", initial ? "data" : "expect", data[datum].name, key),
        {}};
    for (std::size_t n = 0; n < (initial ? datum : data.size()); ++n) {
      const bool is_visible = !data[n].is_field() && (key == "run" || data[n].initial.kind != ValueSource::Kind::none);
      if (is_visible && mentions(code.text, data[n].name)) formula.inputs.push_back(n);
    }
    formulas.push_back(std::move(formula));
  };
  const auto add_source = [&](std::size_t datum, Formula::Role role, const ValueSource& source) {
    using enum ValueSource::Kind;
    if (source.is_computed())
      add(datum, role, source.kind == expr ? "expr" : source.kind == code ? "code" : "run", source.code);
  };
  for (std::size_t n = 0; n < data.size(); ++n) add_source(n, Formula::Role::initial, data[n].initial);
  for (std::size_t n = 0; n < data.size(); ++n) {
    const Expectation& expect = data[n].expect;
    if (expect.where) add(n, Formula::Role::where, "where", *expect.where);
    if (expect.kind == Expectation::Kind::values) add_source(n, Formula::Role::expected, expect.values);
    if (expect.kind == Expectation::Kind::check) add(n, Formula::Role::check, "check", expect.check);
  }
  return formulas;
}

bool uses_cuda_arch(const Case& instance) {
  return std::ranges::any_of(instance.data, [](const Datum& datum) {
    const Expectation& expect = datum.expect;
    return mentions(datum.initial.code.text, "cuda_arch") || mentions(expect.values.code.text, "cuda_arch") ||
           mentions(expect.check.text, "cuda_arch") || (expect.where && mentions(expect.where->text, "cuda_arch"));
  });
}

}  // namespace warpcheck
