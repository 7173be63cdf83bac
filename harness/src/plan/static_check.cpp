#include "plan/static_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/resources.hpp"
#include "support/text.hpp"
#include "worker/arguments.hpp"

namespace warpcheck {
namespace {

// Returns the only entry with this name. Throws an InputError if there is none, or more than one.
template <class Thing>
const Thing& only_one(const std::multimap<std::string, Thing>& things, const std::string& name, std::string_view kind) {
  const std::string wanted = name.starts_with("::") ? name.substr(2) : name;
  const std::size_t count = things.count(wanted);
  if (count == 1) return things.find(wanted)->second;
  if (count > 1) throw InputError(fmt::format("{} {}s are called {}; give each a name of its own", count, kind, name));
  std::vector<std::string> names;
  std::string advice;
  for (const auto& [other, thing] : things) {
    if (!other.starts_with("_Z")) names.push_back(other);
    if (other.ends_with("::" + wanted) || other.starts_with(wanted + "<"))
      advice = fmt::format("; did you mean '{}'?", other);
  }
  throw InputError(fmt::format("the compiled code has no {} {}{}", kind, name,
                               advice.empty() ? did_you_mean(wanted, names) : advice));
}

// A case names a variable without its namespace, because the name is also an identifier in the case's formulas.
std::string symbol_named(const CompiledCode& code, const std::string& name) {
  if (code.symbols_by_name.contains(name)) return only_one(code.symbols_by_name, name, "variable");
  std::multimap<std::string, std::string> unqualified;
  for (const auto& [whole, symbol] : code.symbols_by_name)
    unqualified.emplace(whole.substr(whole.find_last_of(':') + 1), symbol);
  return only_one(unqualified, name, "variable");
}

void find_names(const Case& instance, const CompiledCode& code, StaticCheck& check) {
  if (!instance.is_kernel_case()) check.kernels = code.kernels;
  for (const Datum& datum : instance.data) {
    check.symbols.push_back(datum.space == Datum::Space::symbol ? symbol_named(code, datum.name) : "");
  }
  const std::vector<DeviceAddress> no_addresses(instance.data.size());
  for (const Launch& launch : instance.launches) {
    check.kernels.push_back(code.kernels[only_one(code.kernels_by_name, launch.kernel, "kernel")]);
    bind_arguments(launch, check.kernels.back().parameters, instance.data, no_addresses);
  }
}

}  // namespace

StaticCheck check_statically(const Case& instance, const CompiledCode& code, int cc) {
  StaticCheck check{Verdict::pass()};
  try {
    find_names(instance, code, check);
  } catch (const InputError& error) {
    check.verdict = Verdict::failed(Cause::arguments, error.what());
    return check;
  }
  // With no GPU given, only machine code is checked against its own arch. PTX may run on a GPU with more shared memory.
  if (cc == 0 && code.arch.form == Arch::Form::machine_code) cc = code.arch.number;
  for (std::size_t n = 0; n < instance.launches.size() && !instance.expect_error; ++n) {
    if (auto obstacle = launch_obstacle(instance.launches[n], check.kernels[n], cc)) {
      check.verdict = std::move(*obstacle);
      return check;
    }
  }
  for (const KernelInfo& kernel : check.kernels) {
    if (auto excess = broken_limit(instance.limits, kernel)) {
      check.verdict = std::move(*excess);
      check.only_exceeds_limits = true;
      break;
    }
  }
  return check;
}

void StaticCheck::describe_code(Result& result) const {
  std::vector<std::string> hashes;
  for (const KernelInfo& kernel : kernels) {
    result.registers = std::max(result.registers, kernel.registers);
    result.spill_bytes = std::max(result.spill_bytes, kernel.spill_bytes);
    if (!kernel.code_hash.empty()) hashes.push_back(kernel.code_hash);
  }
  std::ranges::sort(hashes);
  if (!hashes.empty()) result.code_hash = Hasher().add(hashes).digest().short_hex();
}

}  // namespace warpcheck
