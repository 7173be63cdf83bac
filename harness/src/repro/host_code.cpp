#include "repro/host_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "data/generate.hpp"
#include "data/poison.hpp"
#include "model/cuda_error.hpp"
#include "repro/cpp_arguments.hpp"
#include "repro/cpp_values.hpp"
#include "support/arithmetic.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"
#include "toolchain/kernel_names.hpp"
#include "worker/arguments.hpp"

namespace warpcheck {
namespace {

// Returns the named sections of rig.cu, in the file's order. A line "//: name" starts a section.
std::string rig_parts(const std::set<std::string>& names) {
  std::string text;
  bool wanted = false;
  for (const std::string& line : split(trim(embedded_file("runtime/repro/rig.cu")), '\n')) {
    if (line.starts_with("//: ")) {
      wanted = names.contains(line.substr(4));
    } else if (wanted) {
      text += line + '\n';
    }
  }
  return std::string(trim(text)) + "\n\n";
}

template <class Size>
std::string dim3_text(const std::array<Size, 3>& sizes, const Size& one) {
  const std::size_t axes = sizes[2] != one ? 3 : sizes[1] != one ? 2 : 1;
  return fmt::format("dim3({})", fmt::join(std::span(sizes).first(axes), ", "));
}

class HostCodeWriter {
 public:
  HostCodeWriter(const HostCodeInputs& inputs, const std::filesystem::path& folder)
      : inputs_(inputs), case_(inputs.instance), folder_(folder) {}

  std::string write() {
    say("rig::start(argv[1]);");
    if (uses_module()) say(fmt::format("rig::load_module({});", quote_for_cpp(inputs_.module_file)));
    for (std::size_t n = 0; n < inputs_.data.size(); ++n) place(n);
    copy_fields("copy_in");
    for (const Datum& datum : inputs_.data) keep_structs_for_checks(datum);
    main_ += '\n';
    launch_all();
    main_ += '\n';
    copy_fields("copy_out");
    if (case_.expect_error) {
      say(R"(std::puts("wrong: every call succeeded");)");
      say("return 1;");
    } else {
      for (const Datum& datum : inputs_.data) check(datum);
      say(R"(std::puts(rig::failed ? "wrong" : "right");)");
      say("return rig::failed ? 1 : 0;");
    }
    return assembled();
  }

 private:
  bool uses_module() const { return !inputs_.module_file.empty(); }
  void say(std::string_view statement) { main_ += indent(statement, std::string(2 * depth_, ' ')) + '\n'; }

  std::string assembled() {
    parts_.insert({"memory", "launch", case_.expect_error ? "calls that must fail" : "calls"});
    parts_.insert(uses_module() ? "module" : "kernel addresses");
    std::string text = rig_parts({"headers"});
    for (const std::string& header : headers_) text.insert(text.size() - 1, fmt::format("#include <{}>\n", header));
    if (parts_.contains("check") && !inputs_.reference.empty()) text += inputs_.reference + "\n\n";
    text += "namespace rig {\n\n";
    if (const auto& error = case_.expect_error)
      text += fmt::format("const int expected_error = {};  // {}\n\n", *error, cuda_error_name(*error));
    return fmt::format("{}{}{}}}  // namespace rig\n\nint main(int, char** argv) {{\n{}}}\n", text, rig_parts(parts_),
                       values_.empty() ? "" : values_ + '\n', main_);
  }

  // Defines a vector of the values, and returns its name.
  std::string define(const Datum& datum, std::string_view role, const ValueSource& source) {
    const std::string name = fmt::format("{}_{}", replace_all(datum.name, ".", "_"), role);
    std::string value = cpp_vector(datum, source);
    if (value.empty()) {
      save_npy(folder_ / (name + ".npy"), datum, source);
      value = fmt::format("load<{}>(\"{}.npy\", {})", vector_element(datum.type), name, datum.count);
      parts_.insert("files");
    }
    if (value.starts_with("from_bits")) parts_.insert("bits");
    values_ += fmt::format("const auto {} = {};\n", name, value);
    return "rig::" + name;
  }

  std::string surroundings_of(std::size_t index) const {
    const Datum& buffer = inputs_.data[index];
    std::array<std::uint32_t, poisons_for_any_type> words{};
    for (std::size_t n = 0; n < words.size(); ++n)
      words[n] = poison_word(buffer.type, poison_of_guards(buffer, static_cast<Poison>(n)));
    // The lowest bits tell the buffers apart, so that a stray copy from beside one to beside another shows.
    const std::size_t size = size_of(buffer.type);
    if (size > 1 || !is_floating(buffer.type))
      words[0] ^= static_cast<std::uint32_t>(index % 32) * (size == 1 ? 0x0101'0101 : size == 2 ? 0x0001'0001 : 1);
    const std::size_t alignment = alignment_of(buffer.name, case_.launches);
    return fmt::format("/*poisons*/ {{{:#x}}}{}", fmt::join(words, ", "),
                       alignment == texture_alignment ? fmt::format(", /*alignment*/ {}", alignment) : "");
  }

  void place(std::size_t index) {
    const Datum& datum = inputs_.data[index];
    if (datum.type == ElementType::f16) headers_.insert("cuda_fp16.h");
    if (datum.type == ElementType::bf16) headers_.insert("cuda_bf16.h");
    if (datum.type == ElementType::fp8_e4m3 || datum.type == ElementType::fp8_e5m2) headers_.insert("cuda_fp8.h");
    std::string values;
    if (!datum.pointers.empty()) {
      for (const DatumPlace& place : datum.pointers)
        values += fmt::format("{}uint64_t({})", values.empty() ? "" : ", ", arguments_.address_of(place));
      values = fmt::format(", std::vector<uint64_t>{{{}}}", values);
    } else if (datum.has_own_values()) {
      values = ", " + define(datum, "initial", datum.initial);
    }
    const std::string_view type = vector_element(datum.type);
    std::string array;
    if (datum.space == Datum::Space::symbol) {
      const std::string& symbol = inputs_.compiled.symbols[index];
      parts_.insert({"symbols", uses_module() ? "module" : "symbol addresses"});
      array = fmt::format("symbol<{}>(\"{}\", rig::address_of({}), {}{})", type, datum.name,
                          uses_module() ? quote_for_cpp(symbol) : demangle(symbol).name, datum.count, values);
    } else if (values.empty()) {
      parts_.insert({"buffers", "outputs"});
      array = fmt::format("output<{}>(\"{}\", {}, {})", type, datum.name, datum.count, surroundings_of(index));
    } else {
      parts_.insert("buffers");
      array = fmt::format("buffer(\"{}\"{}, {})", datum.name, values, surroundings_of(index));
    }
    say(fmt::format("const auto {} = rig::{};", cpp_name(datum), array));
  }

  void copy_fields(std::string_view function) {
    for (const Datum& structs : inputs_.data) {
      for (const auto& [field, offset] : structs.fields) {
        parts_.insert("structs");
        say(fmt::format("rig::{}({}, {}, /*offset*/ {}, /*stride*/ {});", function, cpp_name(inputs_.data[field]),
                        cpp_name(structs), offset, structs.item_bytes()));
      }
    }
  }

  std::string grid_text(const Launch& launch) const {
    std::array<std::string, 3> grid = launch.grid;
    for (std::string& blocks : grid) {
      if (inputs_.sm_count || !mentions(blocks, "sm_count"))
        blocks = std::to_string(evaluate_arithmetic(blocks, {{"sm_count", inputs_.sm_count.value_or(0)}}));
    }
    return dim3_text(grid, std::string("1"));
  }

  // Opens the loops that start at this launch, outermost first.
  void open_loops_at(std::size_t first) {
    for (std::size_t last = case_.launches.size(); last-- > first;) {
      for (const LaunchLoop& loop : std::views::reverse(case_.launches[last].loops)) {
        if (last + 1 - loop.launches != first) continue;
        say(fmt::format("for (int round{0} = 0; round{0} < {1}; ++round{0}) {{", depth_, loop.times));
        ++depth_;
      }
    }
  }

  void launch_all() {
    if (inputs_.uses_heap) {
      parts_.insert({"heap", "kernel addresses"});
      say("rig::poison_heap();");
    }
    if (!inputs_.sm_count && depends_on_sm_count(case_.launches)) {
      say("int sm_count = 0;");
      say("RIG_CHECK(cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, 0));");
    }
    if (inputs_.sought == Cause::timeout) {
      parts_.insert("deadline");
      headers_.insert({"csignal", "unistd.h"});
      say(fmt::format("rig::give_up_after({});", std::ceil(case_.timeout)));
    }
    for (std::size_t n = 0; n < case_.launches.size(); ++n) {
      const Launch& launch = case_.launches[n];
      const KernelInfo& kernel = inputs_.compiled.kernels[n];
      open_loops_at(n);
      std::vector<std::string> words{
          fmt::format("rig::function_of({})", uses_module() ? quote_for_cpp(kernel.symbol) : launch.kernel),
          grid_text(launch),
          dim3_text(launch.block, 1U),
          fmt::format("/*shared*/ {}", launch.shared),
          "/*cluster*/ " + dim3_text(launch.cluster.value_or(Extent{0, 1, 1}), 1U),
          fmt::format("/*cooperative*/ {}", launch.cooperative)};
      std::vector<std::string> statements;
      for (std::size_t k = 0; k < launch.args.size(); ++k)
        words.push_back(arguments_.expression(launch.args[k], kernel.parameters[k], statements));
      for (const std::string& statement : statements) say(statement);
      if (kernel.uses_scratch_memory || launch.shared > 0) {
        parts_.insert({"scratch memory", "kernel addresses"});
        say("rig::poison_scratch_memory();");
      }
      say(fmt::format("rig::launch({});", join(words, ", ")));
      for (std::size_t loop = 0; loop < launch.loops.size(); ++loop) {
        --depth_;
        say("}");
      }
    }
    say("RIG_CHECK(cudaDeviceSynchronize());");
  }

  void keep_structs_for_checks(const Datum& structs) {
    const auto reads_them = [&](const Datum& datum) { return mentions(datum.expect.check.text, structs.name); };
    if (structs.fields.empty() || std::ranges::none_of(inputs_.data, reads_them)) return;
    say(fmt::format(
        "using {0}_type = {1};\nconst auto {0}_before = rig::download(reinterpret_cast<{0}_type*>({0}.data), {2});",
        cpp_name(structs), structs.type_name, structs.items()));
  }

  // Returns C++ declarations of the names that a `check` mentions, and requests the headers that a `check` may need.
  std::string declarations_for(const std::string& code) {
    parts_.insert("check");
    headers_.insert({"algorithm", "array", "bit", "cfloat", "climits", "limits", "numeric", "span"});
    std::string text =
        mentions(code, "cuda_arch") ? fmt::format("  const int cuda_arch = {};\n", inputs_.cuda_arch) : "";
    for (const Datum& input : inputs_.data) {
      if (input.initial.kind != ValueSource::Kind::none && !input.is_field() && mentions(code, input.name))
        text += fmt::format("  const auto& {} = {}{}before;\n", input.name, cpp_name(input),
                            input.fields.empty() ? "." : "_");
    }
    return text;
  }

  void check(const Datum& datum) {
    parts_.insert("comparing");
    const Expectation& expect = datum.expect;
    const std::string array = cpp_name(datum);
    if (expect.kind == Expectation::Kind::unchanged) return say(fmt::format("rig::expect({0}, {0}.before);", array));
    std::string mask;
    if (expect.where)
      mask = define({.name = datum.name, .type = ElementType::boolean, .shape = datum.shape, .count = datum.count},
                    "where", expect.mask);
    // Where several answers are right, the answer must still not follow the poison.
    const bool allows_several = expect.kind == Expectation::Kind::check || !expect.tolerance.is_exact();
    if (allows_several || (expect.is_deterministic && expect.kind != Expectation::Kind::ignored)) {
      parts_.insert("bit patterns");
      say(fmt::format("rig::print_hash({}{});", array, mask.empty() ? "" : ", " + mask));
    }
    std::string expected = "{}";
    std::string declarations;
    std::string test = "true";
    if (expect.kind == Expectation::Kind::check) {
      declarations = declarations_for(expect.check.text);
      test = fmt::format("bool({})", trim(expect.check.text));
      if (contains(expect.check.text, "//")) test.insert(test.size() - 1, "\n");
    } else if (expect.kind == Expectation::Kind::values) {
      expected = define(datum, "expected", expect.values);
      if (expect.tolerance.is_exact() && !expect.where)
        return say(fmt::format("rig::expect({}, {});", array, expected));
      test = comparison_with(expected, expect.tolerance);
      if (expect.tolerance.nmse) {
        parts_.insert("nmse");
        say(fmt::format("rig::expect_nmse({}, {}, {}{});", array, expected, *expect.tolerance.nmse,
                        mask.empty() ? "" : ", " + mask));
      }
    }
    if (expect.where)
      declarations += fmt::format("  if (!{}[i]) return rig::same(got[i], {}.before[i]);\n", mask, array);
    say(fmt::format("rig::expect_each({}, {}, [&](const std::vector<{}>& got, int64_t i) {{\n{}  return {};\n}});",
                    array, expected, vector_element(datum.type), declarations, test));
  }

  std::string comparison_with(const std::string& expected, const Tolerance& tolerance) {
    if (tolerance.is_exact()) return fmt::format("rig::same(got[i], {}[i])", expected);
    parts_.insert("tolerance");
    return fmt::format("rig::within(got[i], {}[i], /*ulp*/ {}u, /*abs*/ {}, /*rel*/ {})", expected,
                       tolerance.ulp.value_or(0),
                       tolerance.bounds_elements() ? fmt::format("{}", tolerance.abs.value_or(0)) : "HUGE_VAL",
                       tolerance.rel.value_or(0));
  }

  const HostCodeInputs& inputs_;
  const Case& case_;
  const std::filesystem::path& folder_;
  std::set<std::string> parts_;
  std::set<std::string> headers_;
  std::string values_;
  std::string main_;
  CppArguments arguments_{inputs_.data, parts_};
  std::size_t depth_ = 1;
};

}  // namespace

std::string host_code(const HostCodeInputs& inputs, const std::filesystem::path& folder) {
  return HostCodeWriter(inputs, folder).write();
}

}  // namespace warpcheck
