#include "reference/evaluator.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <set>

#include "data/generate.hpp"
#include "data/struct_fields.hpp"
#include "runtime/reference_call.hpp"
#include "support/memory_budget.hpp"
#include "support/parallel.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/wire.hpp"

namespace warpcheck {

WARPCHECK_ARCHIVED(Formula, datum, role, form, code, label, inputs)
WARPCHECK_ARCHIVED(FormulaCall, formula, function, out, got)
WARPCHECK_ARCHIVED(Evaluation, library, data, calls, cuda_arch)

namespace {

constexpr std::uint64_t chunk_elements = 1 << 16;
constexpr int host_fault_exit = 3;

// Returns zeroed memory whose pages are allocated only when touched. The memory is never freed.
std::span<std::byte> fresh_memory(std::uint64_t bytes) {
  void* memory =
      mmap(nullptr, std::max<std::uint64_t>(bytes, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw_errno("cannot allocate " + counted(bytes, "byte"));
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), bytes};
}

void for_each_chunk(std::uint64_t count, const std::function<void(std::uint64_t first, std::uint64_t last)>& visit) {
  parallel_for((count + chunk_elements - 1) / chunk_elements,
               [&](std::size_t n, unsigned) { visit(n * chunk_elements, std::min(count, (n + 1) * chunk_elements)); });
}

std::span<std::byte> whole_values(const ValueSource& source, const Datum& datum) {
  const std::span<std::byte> values = fresh_memory(datum.bytes());
  if (source.kind == ValueSource::Kind::none) return values;
  const std::size_t size = size_of(datum.type);
  for_each_chunk(datum.count, [&](std::uint64_t first, std::uint64_t last) {
    generate(source, datum.type, first, values.subspan(first * size, (last - first) * size));
  });
  return values;
}

// An output starts as zeros.
std::span<std::byte> initial_values(const std::vector<Datum>& data, std::size_t index) {
  const Datum& datum = data[index];
  const std::span<std::byte> values = whole_values(datum.initial, datum);
  for (const auto& [field, offset] : datum.fields)
    scatter_field(initial_values(data, field), values, offset, datum.item_bytes());
  return values;
}

// What `run` leaves in the data and the fields that it names, by their indices.
using RunResults = std::map<std::size_t, std::span<std::byte>>;

RunResults compute_run(const Formula& formula, ReferenceFunction function, ReferenceCall arguments,
                       const std::vector<Datum>& data) {
  RunResults results;
  std::vector<const void*> copies(data.size());
  for (const std::size_t input : formula.inputs) copies[input] = (results[input] = initial_values(data, input)).data();
  arguments.data = copies.data();
  function(&arguments);
  for (const std::size_t input : formula.inputs) {
    for (const auto& [field, offset] : data[input].fields)
      gather_field(results[field] = fresh_memory(data[field].bytes()), results[input], offset,
                   data[input].item_bytes());
  }
  // A kernel that forgot to make this change would pass.
  for (const auto& [index, values] : results) {
    const Datum& datum = data[index];
    if (datum.expect.kind == Expectation::Kind::unchanged &&
        std::memcmp(values.data(), initial_values(data, index).data(), values.size()) != 0)
      throw InputError(fmt::format("it changes {0}, so list {0} under `expect`", datum.name));
  }
  return results;
}

void compute_call(const FormulaCall& call, ReferenceFunction function, ReferenceCall arguments, const Datum& datum) {
  const FileDescriptor out = open_file(call.out, O_WRONLY | O_CREAT | O_TRUNC);
  if (call.formula.form == Formula::Form::whole) {
    const std::span<std::byte> self = fresh_memory(datum.bytes());
    arguments.out = self.data();
    function(&arguments);
    write_at(out.get(), 0, self, call.out.native());
    return;
  }
  if (!call.got.empty())
    arguments.got = whole_values({.kind = ValueSource::Kind::stored, .file = call.got}, datum).data();
  const std::size_t size = call.formula.gives_truth() ? 1 : size_of(datum.type);
  for_each_chunk(datum.count, [&](std::uint64_t first, std::uint64_t last) {
    thread_local std::vector<std::byte> values;
    values.resize((last - first) * size);
    ReferenceCall part = arguments;
    part.out = values.data();
    part.first = static_cast<long long>(first);
    part.last = static_cast<long long>(last);
    function(&part);
    write_at(out.get(), first * size, values, call.out.native());
  });
}

std::uint64_t memory_needed(const Evaluation& evaluation) {
  std::set<std::size_t> inputs;
  std::uint64_t bytes = 0;
  for (const FormulaCall& call : evaluation.calls) {
    inputs.insert(call.formula.inputs.begin(), call.formula.inputs.end());
    if (call.formula.form != Formula::Form::element || !call.got.empty())
      bytes += evaluation.data[call.formula.datum].bytes();
  }
  for (const std::size_t input : inputs) bytes += evaluation.data[input].bytes();
  return bytes;
}

}  // namespace

void evaluate_here(const fs::path& request) {
  forbid_core_dumps();
  auto evaluation = unarchived<Evaluation>(read_file(request));
  void* library = dlopen(evaluation.library.c_str(), RTLD_NOW);
  if (library == nullptr) throw HostError(dlerror());

  std::vector<const void*> inputs(evaluation.data.size());
  std::vector<long long> counts(evaluation.data.size());
  std::ranges::transform(evaluation.data, counts.begin(),
                         [](const Datum& datum) { return static_cast<long long>(datum.items()); });
  RunResults run;
  for (const FormulaCall& call : evaluation.calls) {
    const auto function = reinterpret_cast<ReferenceFunction>(dlsym(library, call.function.c_str()));
    if (function == nullptr) throw HostError("the compiled reference lacks " + call.formula.label);
    Datum& datum = evaluation.data[call.formula.datum];
    const ReferenceCall arguments{.data = inputs.data(), .counts = counts.data(), .cuda_arch = evaluation.cuda_arch};
    try {
      if (call.formula.form == Formula::Form::run) {
        if (run.empty()) run = compute_run(call.formula, function, arguments, evaluation.data);
        write_file(call.out, text_of(run.at(call.formula.datum)));
        continue;
      }
      for (const std::size_t input : call.formula.inputs) {
        if (inputs[input] == nullptr) inputs[input] = initial_values(evaluation.data, input).data();
      }
      compute_call(call, function, arguments, datum);
    } catch (const HostError&) {
      throw;
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      throw InputError(fmt::format("it threw: {}", error.what()));
    }
    if (call.formula.role == Formula::Role::initial)
      datum.initial = {.kind = ValueSource::Kind::stored, .file = call.out};
  }
}

Verdict evaluate_apart(const Evaluation& evaluation, Seconds timeout) {
  const fs::path request = evaluation.calls.at(0).out.string() + ".request";
  write_file(request, archived(evaluation));
  const MemoryBudget::Share share = reference_memory().reserve(memory_needed(evaluation));
  const Finished finished = run_command({{own_executable(), "evaluate", request}, {}, {}}, {.timeout = timeout});

  const auto unfinished = std::ranges::find_if(evaluation.calls, [&](const FormulaCall& call) {
    const Datum& datum = evaluation.data[call.formula.datum];
    std::error_code absent;
    return fs::file_size(call.out, absent) != (call.formula.gives_truth() ? datum.count : datum.bytes());
  });
  if (finished.success() && unfinished == evaluation.calls.end()) return Verdict::pass();
  const Formula& formula = (unfinished == evaluation.calls.end() ? evaluation.calls.back() : *unfinished).formula;
  std::string what = finished.timed_out ? fmt::format("did not finish in {} s", timeout.count()) : finished.exit.text();
  std::string output = shorten(trim(finished.output), 1000);
  if (contains(output, "std::span") && contains(output, "Assertion")) {
    what = "used an index outside its data";
    output.clear();
  }
  const bool host_fault =
      !finished.timed_out && (finished.exit.code == host_fault_exit || finished.exit.signal == SIGKILL);
  return Verdict::unknown(
      host_fault ? Cause::host : Cause::reference,
      std::string(trim(fmt::format("{}: {} {}\n{}", formula.code.at.text(), formula.label, what, output))));
}

}  // namespace warpcheck
