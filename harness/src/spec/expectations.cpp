#include "spec/expectations.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "spec/data.hpp"
#include "spec/keys.hpp"
#include "spec/limits.hpp"
#include "spec/values.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

Tolerance read_tolerance(const Yaml& node) {
  Tolerance tolerance;
  if (const Yaml* ulp = node.find("ulp")) tolerance.ulp = as_unsigned(*ulp);
  if (const Yaml* abs = node.find("abs")) tolerance.abs = as_amount(*abs);
  if (const Yaml* rel = node.find("rel")) {
    tolerance.rel = as_amount(*rel);
    // The typo 1e5 for 1e-5 would let nearly any result pass.
    if (*tolerance.rel > 1) refuse(*rel, "'rel' is a share of the expected value, such as 1e-5, and at most 1");
  }
  if (const Yaml* nmse = node.find("nmse")) {
    tolerance.nmse = as_amount(*nmse);
    if (*tolerance.nmse >= 1) refuse(*nmse, "an output of zeros has an 'nmse' of 1; write a small share, such as 1e-7");
  }
  return tolerance;
}

void require_tolerance(const Datum& datum, Place place) {
  if (!is_floating(datum.type) || !datum.expect.tolerance.is_exact()) return;
  throw Mistake{place, fmt::format("'{0}' is compared with the kernel's run on the CPU, which does not fuse a * b + c; "
                                   "give a tolerance under 'expect', as in {0}: {{ulp: 0}}, or the right values",
                                   datum.name)};
}

// Refuses the kinds of `check` that compile, but do not test the result.
void refuse_idle_check(const Yaml& node, const std::string& condition) {
  static const RE2 chain(R"([^<>][<>]=?\s*got\[[^\]]*\]\s*[<>][^<>])", RE2::Latin1);
  static const RE2 bare_alternative(R"((?:\|\||\bor\b)\s*-?[\d.][\w.]*\s*(?:$|\)|\|\||\bor\b))", RE2::Latin1);
  if (!mentions(condition, "got") && trim(condition) != "true")
    refuse(node, "this 'check' never reads the result, which is got[i]; the right values go under 'expr'");
  if (RE2::PartialMatch(condition, chain))
    refuse(node, "C++ does not chain comparisons; write 'a < got[i] && got[i] < b'");
  if (RE2::PartialMatch(condition, bare_alternative))
    refuse(node, "a number alone after || compares nothing; write 'got[i] == a || got[i] == b'");
}

class ExpectationReader {
 public:
  ExpectationReader(const Yaml& document, const fs::path& case_file, std::uint64_t seed, std::vector<Datum>& data)
      : document_(document), case_file_(case_file), seed_(seed), data_(data) {
    if (const Yaml* reference = document.find("reference")) run_ = reference->find("run");
  }

  // An entry for a buffer of structs stands for each field that has no entry of its own.
  void read_entry(const YamlEntry& entry, const Yaml& expect) {
    Datum& datum = data_[datum_index(data_, entry.key, entry.place)];
    if (datum.count > 0 && datum.fields.empty()) read_expectation(entry.value, datum);
    for (const DatumPlace& field : datum.fields) {
      if (expect.find(data_[field.datum].name) == nullptr) read_expectation(entry.value, data_[field.datum]);
    }
  }

  void settle_unlisted_output(Datum& datum) const {
    if (!datum.is_output() || datum.expect.kind != Expectation::Kind::unchanged) return;
    datum.expect.kind = Expectation::Kind::ignored;
    if (document_.find("expect_error") == nullptr)
      take_default_reference(
          datum, std::ranges::find(document_.find("buffers")->entries, datum.buffer_name(), &YamlEntry::key)->place);
  }

  void refuse_idle_run() const {
    const auto is_from_run = [](const Datum& datum) { return datum.expect.values.kind == ValueSource::Kind::run; };
    if (run_ != nullptr && std::ranges::none_of(data_, is_from_run))
      refuse(*run_,
             "'run' names no output that lacks another reference; list a buffer that changes in place under 'expect'");
  }

 private:
  void take_default_reference(Datum& datum, Place place) const {
    if (run_ != nullptr && mentions(as_text(*run_), datum.buffer_name())) {
      datum.expect.kind = Expectation::Kind::values;
      datum.expect.values = {.kind = ValueSource::Kind::run, .code = as_code(*run_, case_file_)};
    } else {
      datum.expect.kind = Expectation::Kind::cpu_run;
      require_tolerance(datum, place);
    }
  }

  ValueSource read_golden(const Yaml& node) const {
    const fs::path file = as_path(node, case_file_.parent_path());
    if (file.extension() != ".npy") refuse(node, "the name of a golden file ends in .npy");
    if (std::ranges::any_of(data_, [&](const Datum& datum) { return datum.initial.file == file; }))
      refuse(node, "this file is an input of the case, which --update-golden would overwrite");
    return {.kind = ValueSource::Kind::file, .file = file};
  }

  void read_expectation(const Yaml& node, Datum& datum) const {
    static const keys::List references = keys::joined(keys::value_source, {"golden", "check"});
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
      take_default_reference(datum, node.place);
    } else if (reference->key == "check") {
      if (!expect.tolerance.is_exact())
        refuse(node, "a tolerance does not apply to 'check'; write it into the condition");
      expect.kind = Expectation::Kind::check;
      expect.check = as_code(reference->value, case_file_);
      refuse_idle_check(reference->value, expect.check.text);
    } else {
      expect.kind = Expectation::Kind::values;
      expect.is_golden = reference->key == "golden";
      expect.values =
          expect.is_golden ? read_golden(reference->value) : read_source(*reference, datum, case_file_, seed_);
    }
  }

  const Yaml& document_;
  const fs::path& case_file_;
  std::uint64_t seed_;
  std::vector<Datum>& data_;
  const Yaml* run_ = nullptr;
};

}  // namespace

void read_expectations(const Yaml& document, const fs::path& case_file, std::uint64_t seed, std::vector<Datum>& data,
                       Mistakes& mistakes) {
  ExpectationReader reader(document, case_file, seed, data);
  mistakes.attempt(document, "expect", [&](const Yaml& expect) {
    if (document.find("expect_error") != nullptr && !as_map(expect).empty()) {
      refuse(expect, "nothing is compared after an error; give 'expect' or 'expect_error', not both");
    }
    for (const YamlEntry& entry : as_map(expect).first(std::min(expect.entries.size(), max_data_a_case + 1)))
      mistakes.attempt([&] { reader.read_entry(entry, expect); });
  });
  if (mistakes.count() > 0) return;
  for (Datum& datum : data) mistakes.attempt([&] { reader.settle_unlisted_output(datum); });
  mistakes.attempt([&] { reader.refuse_idle_run(); });
  mistakes.attempt(document, "deterministic", [&](const Yaml& node) {
    for (Datum& datum : data) datum.expect.is_deterministic = as_boolean(node);
  });
}

}  // namespace warpcheck
