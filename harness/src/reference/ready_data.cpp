#include "reference/ready_data.hpp"

#include <fmt/format.h>
#include <gnu/libc-version.h>

#include <algorithm>

#include "cpu/translation/cpu_library.hpp"
#include "data/generate.hpp"
#include "data/literal.hpp"
#include "data/npy.hpp"
#include "data/weak_checks.hpp"
#include "reference/evaluator.hpp"
#include "reference/formula_library.hpp"
#include "reference/value_store.hpp"
#include "support/build_info.hpp"
#include "support/mapped_file.hpp"
#include "support/text.hpp"
#include "toolchain/nvcc.hpp"
#include "worker/execution.hpp"
#include "worker/pass_inspection.hpp"
#include "worker/wire.hpp"

namespace warpcheck {
namespace {

// A reference gets a longer timeout, because a CPU is slower than a GPU and the values are computed only once.
Seconds reference_timeout(const Case& instance) { return Seconds(10 * instance.timeout); }

// Hashes only what determines the computed values, so that unrelated changes, such as a new tolerance, recompute
// nothing.
Hasher hash_of_inputs(const Product& code, const std::vector<Datum>& data) {
  Hasher key;
  key.add(warpcheck_version()).add(gnu_get_libc_version()).add(code.identity);
  static const std::string this_run = random_hex(32);
  if (may_read_the_machine(code.files.begin()->second)) key.add(this_run);
  for (const Datum& datum : data) {
    const ValueSource& source = datum.initial;
    key.add(datum.name).add(datum.type_name).add(datum.count).add(static_cast<std::uint64_t>(datum.space));
    key.add(static_cast<std::uint64_t>(source.kind)).add(source.literals).add(source.stream);
    if (source.kind == ValueSource::Kind::file) key.add(digest_of_file(source.file));
    if (source.kind == ValueSource::Kind::stored) key.add(source.file.filename().native());
    for (const DatumPlace& place : datum.pointers) key.add(place.datum).add(place.offset);
  }
  return key;
}

// A mask or a sum of errors would need the values in every pass.
bool suits_on_demand(const Formula& formula, const Datum& datum, const Blob& library) {
  return formula.role == Formula::Role::expected && formula.form == Formula::Form::element && formula.inputs.empty() &&
         datum.bytes() >= least_bytes_on_demand && !datum.expect.where && !datum.expect.tolerance.nmse &&
         !may_read_the_machine(library);
}

Evaluation evaluation_of(const std::vector<Datum>& data, const ReferenceInputs& inputs) {
  return {inputs.formulas->files.at(std::string(formula_library_file)).path, data, {}, inputs.cuda_arch};
}

Verdict compute_formulas(const Case& instance, const ReferenceInputs& inputs, const Cache& cache,
                         std::vector<Datum>& data) {
  std::vector<Formula> formulas = formulas_of(instance);
  std::erase_if(formulas, [](const Formula& formula) { return formula.role == Formula::Role::check; });
  const Blob& library = inputs.formulas->files.at(std::string(formula_library_file));
  std::erase_if(formulas, [&](const Formula& formula) {
    if (!suits_on_demand(formula, data[formula.datum], library)) return false;
    const std::string function = function_name(instance, formula);
    const Digest identity = hash_of_inputs(*inputs.formulas, {}).add(function).add(inputs.cuda_arch).digest();
    ValueSource& values = data[formula.datum].expect.values;
    values.kind = ValueSource::Kind::on_demand;
    values.file = library.path;
    values.on_demand = {function, formula.label, inputs.cuda_arch, reference_timeout(instance).count(),
                        identity, cache.root()};
    return true;
  });
  if (formulas.empty()) return Verdict::pass();
  for (const Formula& formula : formulas) {
    for (const std::size_t input : formula.inputs)
      data[input].must_start_as_zeros =
          data[input].space == Datum::Space::symbol && data[input].initial.kind == ValueSource::Kind::none;
  }

  Hasher key = hash_of_inputs(*inputs.formulas, data).add(inputs.cuda_arch);
  // One function serves any choice of outputs for `run`.
  for (const Datum& datum : data)
    key.add(static_cast<std::uint64_t>(datum.expect.kind)).add(static_cast<std::uint64_t>(datum.expect.values.kind));
  ComputedValues values = cached_values(
      cache, key.digest(), "the values of " + instance.name, [&](const fs::path& folder, std::vector<fs::path>& files) {
        Evaluation evaluation = evaluation_of(data, inputs);
        for (const Formula& formula : formulas) {
          files.push_back(folder / std::to_string(files.size()));
          evaluation.calls.push_back({formula, function_name(instance, formula), files.back(), {}});
        }
        return evaluate_apart(evaluation, reference_timeout(instance));
      });
  for (std::size_t n = 0; n < values.sources.size(); ++n) {
    Datum& datum = data[formulas[n].datum];
    const Formula::Role role = formulas[n].role;
    (role == Formula::Role::initial ? datum.initial
     : role == Formula::Role::where ? datum.expect.mask
                                    : datum.expect.values) = std::move(values.sources[n]);
  }
  return values.verdict;
}

Verdict no_cpu_reference(const Case& instance, std::string_view why) {
  std::vector<std::string> names;
  for (const Datum& datum : instance.data) {
    if (datum.expect.kind == Expectation::Kind::cpu_run) names.push_back(datum.name);
  }
  return Verdict::unknown(Cause::reference, fmt::format("the kernel's own source is the reference for {}, and it fails "
                                                        "on the CPU; write `expr` or `code` under `expect`\n{}",
                                                        join(names, ", "), why));
}

Verdict compute_cpu_run(const Case& instance, const ReferenceInputs& inputs, const Cache& cache, CpuWorkers& cpu,
                        std::vector<Datum>& data) {
  std::vector<std::size_t> outputs;
  std::vector<std::string> names;
  for (std::size_t n = 0; n < data.size(); ++n) {
    if (data[n].expect.kind != Expectation::Kind::cpu_run) continue;
    outputs.push_back(n);
    names.push_back(data[n].name);
  }
  Hasher key = hash_of_inputs(*inputs.cpu_library, data);
  key.add(archived(instance.launches)).add(names).add(inputs.sm_count);
  ComputedValues values = cached_values(cache, key.digest(), "the CPU run's values of " + instance.name,
                                        [&](const fs::path& folder, std::vector<fs::path>& files) {
                                          Execution execution = execution_of(instance, data, inputs.sm_count);
                                          execution.mode = Execution::Mode::capture;
                                          execution.timeout = reference_timeout(instance).count();
                                          execution.timed = false;
                                          execution.dumped = outputs;
                                          execution.dump_folder = folder;
                                          const Attempt attempt =
                                              cpu.execute(*inputs.cpu_library, std::move(execution));
                                          if (!attempt.passed()) return attempt.verdict();
                                          for (const std::size_t datum : outputs)
                                            files.push_back(dumped_file(attempt.dumps.at(0), datum));
                                          return Verdict::pass();
                                        });
  if (!values.verdict.passed())
    return values.verdict.cause == Cause::host ? values.verdict : no_cpu_reference(instance, values.verdict.detail);
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    data[outputs[n]].expect.kind = Expectation::Kind::values;
    data[outputs[n]].expect.values = std::move(values.sources[n]);
  }
  return Verdict::pass();
}

// Calls visit(index, truth) for each element of a source of bools, skipping the elements that `mask` excludes.
void for_each_truth(const ValueSource& truths, std::uint64_t count, const ValueSource* mask, const auto& visit) {
  std::vector<std::byte> values;
  std::vector<std::byte> chosen;
  for (std::uint64_t first = 0; first < count; first += values.size()) {
    values.resize(std::min(piece_bytes, count - first));
    chosen.assign(values.size(), std::byte{1});
    generate(truths, ElementType::boolean, first, values);
    if (mask != nullptr) generate(*mask, ElementType::boolean, first, chosen);
    for (std::size_t n = 0; n < values.size(); ++n) {
      if (chosen[n] != std::byte{0}) visit(first + n, values[n] != std::byte{0});
    }
  }
}

std::string failed_check_text(const std::vector<Datum>& data, const FormulaCall& call, const fs::path& other_dump) {
  const Datum& datum = data[call.formula.datum];
  const MappedFile own(call.got);
  const MappedFile other(other_dump.empty() ? call.got : dumped_file(other_dump, call.formula.datum));
  const auto element = [size = size_of(datum.type)](const MappedFile& file, std::uint64_t index) {
    return file.bytes().subspan(index * size, size);
  };
  std::uint64_t failing = 0;
  std::uint64_t first = 0;
  for_each_truth({.kind = ValueSource::Kind::stored, .file = call.out}, datum.count,
                 datum.expect.where ? &datum.expect.mask : nullptr, [&](std::uint64_t index, bool holds) {
                   if (!holds && std::ranges::equal(element(own, index), element(other, index)) && failing++ == 0)
                     first = index;
                 });
  if (failing == 0) return {};
  alignas(8) std::array<std::byte, 8> got{};
  std::ranges::copy(element(own, first), got.begin());
  return fmt::format("{}: `{}` is false for {} of {}\nfirst: {} is {}{}", datum.name,
                     shorten(trim(call.formula.code.text), 200), with_commas(failing), counted(datum.count, "element"),
                     element_name(datum, first), describe_element(datum.type, got.data()),
                     inputs_at(data, datum, first));
}

// Returns an error if the `where` conditions leave no element to check, because the case would pass with nothing
// compared.
Verdict refuse_empty_masks(const std::vector<Datum>& data) {
  for (const Datum& datum : data) {
    if (!datum.expect.where) continue;
    bool chooses = false;
    for_each_truth(datum.expect.mask, datum.count, nullptr,
                   [&](std::uint64_t, bool chosen) { chooses = chooses || chosen; });
    if (chooses) continue;
    return Verdict::unknown(Cause::reference,
                            fmt::format("{}: `where` holds for no element, so nothing of {} would be compared",
                                        datum.expect.where->at.text(), datum.name));
  }
  return Verdict::pass();
}

Verdict refuse_unusable_golden_files(const std::vector<Datum>& data) {
  for (const Datum& datum : data) {
    if (!datum.expect.is_golden || datum.expect.kind != Expectation::Kind::values) continue;
    const fs::path& file = datum.expect.values.file;
    try {
      if (!fs::exists(file)) throw InputError("there is no golden file " + file.filename().string());
      if (const std::uint64_t count = inspect_npy(file, datum.type).count; count != datum.count)
        throw InputError(fmt::format("{} has {}, but {} has {}", file.filename().string(), counted(count, "element"),
                                     datum.name, with_commas(datum.count)));
    } catch (const InputError& error) {
      return Verdict::unknown(Cause::reference,
                              fmt::format("{}; `warpcheck run --update-golden` writes it", error.what()));
    }
  }
  return Verdict::pass();
}

}  // namespace

std::optional<Verdict> compile_error_of(const Case& instance, const ReferenceInputs& inputs) {
  if (inputs.formulas != nullptr && !inputs.formulas->built())
    return Verdict::unknown(Cause::reference, formula_failure_text(inputs.formulas->log, instance));
  if (inputs.cpu_library != nullptr && !inputs.cpu_library->built())
    return no_cpu_reference(instance, build_failure_text(inputs.cpu_library->log, instance));
  return std::nullopt;
}

ReadyData prepare_data(const Case& instance, const ReferenceInputs& inputs, const Cache& cache, CpuWorkers& cpu) {
  ReadyData ready{compile_error_of(instance, inputs).value_or(Verdict::pass()), instance.data};
  if (ready.verdict.passed()) ready.verdict = refuse_unusable_golden_files(ready.data);
  if (ready.verdict.passed() && inputs.formulas != nullptr)
    ready.verdict = compute_formulas(instance, inputs, cache, ready.data);
  if (ready.verdict.passed()) ready.verdict = refuse_empty_masks(ready.data);
  if (ready.verdict.passed() && inputs.cpu_library != nullptr)
    ready.verdict = compute_cpu_run(instance, inputs, cache, cpu, ready.data);
  try {
    if (ready.verdict.passed()) ready.verdict = refuse_weak_checks(ready.data);
  } catch (const InputError& error) {
    ready.verdict = Verdict::unknown(Cause::reference, error.what());
  }
  return ready;
}

Verdict apply_checks(const Case& instance, const std::vector<Datum>& data, const ReferenceInputs& inputs,
                     const fs::path& dump, const fs::path& other_dump) {
  Evaluation evaluation;
  for (const Formula& formula : formulas_of(instance)) {
    if (formula.role != Formula::Role::check) continue;
    if (evaluation.calls.empty()) evaluation = evaluation_of(data, inputs);
    const fs::path got = dumped_file(dump, formula.datum);
    evaluation.calls.push_back({formula, function_name(instance, formula), got.string() + ".holds", got});
  }
  if (evaluation.calls.empty()) return Verdict::pass();
  if (Verdict verdict = evaluate_apart(evaluation, reference_timeout(instance)); !verdict.passed()) return verdict;
  for (const FormulaCall& call : evaluation.calls) {
    if (std::string text = failed_check_text(data, call, other_dump); !text.empty())
      return Verdict::failed(Cause::mismatch, std::move(text));
  }
  return Verdict::pass();
}

}  // namespace warpcheck
