#include "spec/data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <set>

#include "data/element.hpp"
#include "spec/keys.hpp"
#include "spec/limits.hpp"
#include "spec/values.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::uint64_t as_unsigned(const Yaml& node) {
  return load_element<std::uint64_t>(as_element(node, ElementType::u64).data());
}

std::uint64_t elements_in(const std::vector<std::uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

void check_datum_name(const YamlEntry& entry) {
  if (!is_identifier(entry.key)) {
    throw Mistake{entry.place,
                  fmt::format("'{}' is not a C++ name; use letters, digits and _", shorten(entry.key, 60))};
  }
  if (is_reserved_name(entry.key)) throw Mistake{entry.place, fmt::format("the name '{}' is reserved", entry.key)};
}

void check_datum_size(const Yaml& node, const std::vector<std::uint64_t>& shape, ElementType type) {
  std::uint64_t bytes = size_of(type);
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > max_datum_bytes) {
      refuse(node, fmt::format("this is more than {} GiB of {}", max_datum_bytes >> 30, name_of(type)));
    }
  }
}

Tolerance read_tolerance(const Yaml& node) {
  Tolerance tolerance;
  if (const Yaml* ulp = node.find("ulp")) tolerance.ulp = as_unsigned(*ulp);
  if (const Yaml* abs = node.find("abs")) tolerance.abs = as_amount(*abs);
  if (const Yaml* rel = node.find("rel")) {
    tolerance.rel = as_amount(*rel);
    // The typo 1e5 for 1e-5 would let nearly any result pass.
    if (*tolerance.rel > 1) refuse(*rel, "'rel' is a share of the expected value, such as 1e-5, and at most 1");
  }
  return tolerance;
}

void require_tolerance(const Datum& datum, Place place) {
  if (!is_floating(datum.type) || !datum.expect.tolerance.is_exact()) return;
  throw Mistake{place, fmt::format("'{0}' is compared with the kernel's run on the CPU, which does not fuse a * b + c; "
                                   "give a tolerance under 'expect', as in {0}: {{ulp: 0}}, or the right values",
                                   datum.name)};
}

// Refuses a `check` that never reads `got` or that chains comparisons. Both compile, but neither tests the result.
void refuse_idle_check(const Yaml& node, const std::string& condition) {
  static const RE2 chain(R"([^<>][<>]=?\s*got\[[^\]]*\]\s*[<>][^<>])", RE2::Latin1);
  if (!mentions(condition, "got") && trim(condition) != "true")
    refuse(node, "this 'check' never reads the result, which is got[i]; the right values go under 'expr'");
  if (RE2::PartialMatch(condition, chain))
    refuse(node, "C++ does not chain comparisons; write 'a < got[i] && got[i] < b'");
}

class DataReader {
 public:
  DataReader(const Yaml& document, const fs::path& case_file, Mistakes& mistakes)
      : document_(document), case_file_(case_file), mistakes_(mistakes) {}

  std::vector<Datum> read() {
    mistakes_.attempt(document_, "seed", [&](const Yaml& seed) { seed_ = as_unsigned(seed); });
    for (const YamlEntry& section : document_.entries) {
      if (section.key == "buffers") mistakes_.attempt([&] { read_section(section.value, Datum::Space::buffer); });
      if (section.key == "symbols") mistakes_.attempt([&] { read_section(section.value, Datum::Space::symbol); });
    }
    mistakes_.attempt(document_, "expect", [&](const Yaml& expect) { read_expectations(expect); });
    if (mistakes_.count() == 0) settle_unlisted_outputs();
    return std::move(data_);
  }

 private:
  void read_section(const Yaml& section, Datum::Space space) {
    for (const YamlEntry& entry : as_map(section)) {
      if (data_.size() == max_data_a_case) {
        throw Mistake{entry.place, fmt::format("more than {} buffers and symbols", max_data_a_case)};
      }
      if (std::ranges::count(data_, entry.key, &Datum::name) > 0) {
        throw Mistake{entry.place, fmt::format("'{}' names both a buffer and a symbol", entry.key)};
      }
      Datum datum{.name = entry.key, .space = space};
      mistakes_.attempt([&] { check_datum_name(entry); });
      mistakes_.attempt([&] { read_datum(entry.value, datum); });
      data_.push_back(std::move(datum));
      places_.push_back(entry.place);
    }
  }

  void read_datum(const Yaml& node, Datum& datum) const {
    check_keys(node, keys::datum);
    const Yaml& type = required(node, "type");
    datum.type_name = as_filled_text(type);
    datum.type = as_element_type(datum.type_name, type.place);
    if (const Yaml* count = node.find("count")) {
      for (const Yaml& extent : as_filled_list(*count)) {
        datum.shape.push_back(as_integer(extent, 1, std::numeric_limits<std::int64_t>::max()));
      }
      check_datum_size(*count, datum.shape, datum.type);
    }
    if (const YamlEntry* source = one_of(node, keys::value_source)) datum.initial = read_source(*source, datum);
    if (datum.shape.empty()) required(node, "count");
    datum.count = elements_in(datum.shape);
  }

  // If the source implies a shape, a datum without a shape takes it. Otherwise the two shapes must agree.
  ValueSource read_source(const YamlEntry& entry, Datum& datum) const {
    auto [source, shape] = read_values(entry, datum, case_file_, seed_);
    check_datum_size(entry.value, shape, datum.type);
    if (datum.shape.empty()) datum.shape = shape;
    if (!shape.empty() && elements_in(shape) != elements_in(datum.shape)) {
      refuse(entry.value, fmt::format("'{}' has {}, but this gives {}{}", datum.name,
                                      counted(elements_in(datum.shape), "element"), with_commas(elements_in(shape)),
                                      elements_in(shape) == 1 ? "; for one value everywhere, use 'fill'" : ""));
    }
    if (shape.size() > 1 && datum.shape.size() > 1 && shape != datum.shape) {
      refuse(entry.value, fmt::format("'{}' has the shape {}, but this has {}", datum.name, datum.shape, shape));
    }
    return source;
  }

  void read_expectations(const Yaml& expect) {
    if (document_.find("expect_error") != nullptr && !as_map(expect).empty()) {
      refuse(expect, "nothing is compared after an error; give 'expect' or 'expect_error', not both");
    }
    for (const YamlEntry& entry : as_map(expect).first(std::min(expect.entries.size(), max_data_a_case + 1))) {
      mistakes_.attempt([&] {
        Datum& datum = data_[datum_index(data_, entry.key, entry.place)];
        if (datum.count > 0) read_expectation(entry.value, datum);
      });
    }
  }

  void read_expectation(const Yaml& node, Datum& datum) const {
    static const keys::List references = keys::joined(keys::value_source, {"check"});
    check_keys(node, keys::expectation);
    Expectation& expect = datum.expect;
    if (const Yaml* ignore = node.find("ignore"); ignore != nullptr && as_boolean(*ignore)) {
      if (node.entries.size() > 1) refuse(*ignore, "'ignore' turns every check off, so it takes no other key");
      expect.kind = Expectation::Kind::ignored;
      return;
    }
    if (const Yaml* where = node.find("where")) expect.where = as_code(*where, case_file_);
    expect.tolerance = read_tolerance(node);
    const YamlEntry* reference = one_of(node, references);
    if (reference == nullptr) {
      expect.kind = Expectation::Kind::cpu_run;
      require_tolerance(datum, node.place);
    } else if (reference->key == "check") {
      if (!expect.tolerance.is_exact())
        refuse(node, "a tolerance does not apply to 'check'; write it into the condition");
      expect.kind = Expectation::Kind::check;
      expect.check = as_code(reference->value, case_file_);
      refuse_idle_check(reference->value, expect.check.text);
    } else {
      expect.kind = Expectation::Kind::values;
      expect.values = read_source(*reference, datum);
    }
  }

  void settle_unlisted_outputs() {
    const bool compared = document_.find("expect_error") == nullptr;
    for (std::size_t n = 0; n < data_.size(); ++n) {
      if (!data_[n].is_output() || data_[n].expect.kind != Expectation::Kind::unchanged) continue;
      data_[n].expect.kind = compared ? Expectation::Kind::cpu_run : Expectation::Kind::ignored;
      if (compared) mistakes_.attempt([&] { require_tolerance(data_[n], places_[n]); });
    }
  }

  const Yaml& document_;
  const fs::path& case_file_;
  Mistakes& mistakes_;
  std::uint64_t seed_ = 0;
  std::vector<Datum> data_;
  std::vector<Place> places_;
};

}  // namespace

bool is_reserved_name(std::string_view name) {
  static const std::set<std::string_view> reserved{
      "i",        "self",     "got",     "cuda_arch", "sm_count", "null",   "NULL",     "nullptr", "true",    "false",
      "and",      "auto",     "bool",    "break",     "case",     "char",   "class",    "const",   "default", "delete",
      "do",       "double",   "else",    "float",     "for",      "if",     "int",      "long",    "new",     "not",
      "operator", "or",       "private", "public",    "register", "return", "short",    "signed",  "static",  "std",
      "switch",   "template", "this",    "union",     "unsigned", "void",   "volatile", "while",   "xor"};
  return reserved.contains(name);
}

std::vector<Datum> read_data(const Yaml& document, const fs::path& case_file, Mistakes& mistakes) {
  return DataReader(document, case_file, mistakes).read();
}

std::size_t datum_index(const std::vector<Datum>& data, std::string_view name, Place place) {
  const auto found = std::ranges::find(data, name, &Datum::name);
  if (found != data.end()) return static_cast<std::size_t>(found - data.begin());
  std::vector<std::string> names(data.size());
  std::ranges::transform(data, names.begin(), &Datum::name);
  throw Mistake{place,
                fmt::format("there is no buffer or symbol '{}'{}", shorten(name, 60), did_you_mean(name, names))};
}

}  // namespace warpcheck
