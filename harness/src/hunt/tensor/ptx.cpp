#include <fmt/format.h>

#include <algorithm>

#include "hunt/tensor/kernel.hpp"
#include "support/text.hpp"

namespace warpcheck::tensor {
namespace {

// A tile is followed by its mbarrier, and the next tile is aligned again.
constexpr std::size_t tile_stride = 4 * matrix_words + 128;

// Wrong code of this kind can be a race, which need not show each time.
constexpr int executions = 10;

class PtxWriter {
 public:
  explicit PtxWriter(const TensorKernel& kernel) : kernel_(kernel), type_(input_types.at(kernel.type)) {}

  std::string code() const {
    std::string body = opening() + steps_in(Section::before);
    if (kernel_.has_loop()) {
      body += "loop:\n" +
              indent(
                  "setp.gt.u32 not_first, round, 0; add.u32 next, round, 1; setp.lt.u32 not_last, next, %2; "
                  "and.b32 t, round, 1; setp.eq.u32 odd, t, 1;\n" +
                      steps_in(Section::loop) + "mov.b32 round, next; @not_last bra loop;",
                  "  ") +
              "\n";
    }
    return fmt::format(
        R"cuda((const uint32_t* in, uint32_t* out, uint32_t rounds) {{
  __shared__ __align__(128) char tiles[{}];
  asm volatile(R"({{
{}
  }})" :: "l"(__cvta_generic_to_global(in)), "l"(__cvta_generic_to_global(out)), "r"({}),
         "r"(uint32_t(__cvta_generic_to_shared(tiles))), "r"(threadIdx.x) : "memory");
}}
)cuda",
        kernel_.stages * tile_stride, indent(trim(body + steps_in(Section::after)), "    "),
        kernel_.has_fixed_rounds ? std::to_string(kernel_.rounds) : "rounds");
  }

 private:
  std::size_t registers_in(const Storage& place) const { return place.space == 'd' ? kernel_.columns / 2 : 4; }

  std::string opening() const {
    std::set<std::string> matrices;
    bool has_mbarriers = false;
    for (const Step& step : kernel_.steps) {
      has_mbarriers |= step.instruction->queue == Queue::bulk_loads;
      for (const Storage& place : step.places) {
        if (place.space != 's')
          matrices.insert(fmt::format("{}{}_<{}>, ", place.space, place.index, registers_in(place)));
      }
    }
    std::string text = fmt::format(
        ".reg .b32 {}b<4>, s<4>, t, id, lane, row, word, tiles, round, next, phases;\n"
        ".reg .b64 in, out, p, q; .reg .pred leader, done, not_first, not_last, odd;\n"
        "mov.b64 in, %0; mov.b64 out, %1; mov.b32 tiles, %3; mov.b32 id, %4; mov.b32 round, 0; mov.b32 phases, -1;\n"
        "and.b32 lane, id, 31; shl.b32 row, id, 4; mad.lo.s32 word, lane, -12, row; setp.eq.u32 leader, id, 0;\n",
        join({matrices.begin(), matrices.end()}, ""));
    for (std::size_t n = 0; has_mbarriers && n < kernel_.stages; ++n)
      text += fmt::format("@leader mbarrier.init.shared.b64 [tiles+{}], 1; ", n * tile_stride + 4 * matrix_words);
    return has_mbarriers ? text + "fence.proxy.async; bar.sync 0;\n" : text;
  }

  std::string steps_in(Section section) const {
    std::string text;
    for (const Step& step : kernel_.steps) {
      if (step.section != section) continue;
      const char* guard = std::array{"", "not_first", "not_last", "odd"}.at(static_cast<std::size_t>(step.guard));
      text += step.guard == Guard::always ? text_of(step) + "\n"
                                          : fmt::format("{{ @!{} bra over; {} over: }}\n", guard, text_of(step));
    }
    return text;
  }

  std::string text_of(const Step& step) const {
    std::string text;
    for (std::size_t n = 0; n < step.places.size(); ++n) {
      const Storage& tile = step.places[n];
      if (tile.space != 's') continue;
      text += tile.rotates ? fmt::format("add.u32 t, round, {}; rem.u32 t, t, {}; mad.lo.u32 s{}, t, {}, tiles; ",
                                         tile.index, kernel_.stages, n, tile_stride)
                           : fmt::format("add.u32 s{}, tiles, {}; ", n, tile.index % kernel_.stages * tile_stride);
    }
    const std::vector<std::string> parts = split(step.instruction->code, '|');
    const std::size_t registers = step.places.empty() ? 0 : registers_in(step.places[0]);
    text += filled(parts[0], step, 0, registers);
    if (parts.size() == 1) return text;
    std::vector<std::string> repeats;
    for (std::size_t reg = 0; reg < registers; reg += step.instruction->stride)
      repeats.push_back(filled(parts[1], step, reg, step.instruction->stride));
    return text + join(repeats, " ") + (parts.size() > 2 ? filled(parts[2], step, 0, 0) : "");
  }

  // `$x`, `$y`, `$z` and `$w` are the operands' registers of number `$n`, or the tiles' addresses. `$X` and `$Y` are
  // vectors of `count` registers from there on, and `$A` is the inputs' registers in the order that a product takes.
  std::string filled(std::string text, const Step& step, std::size_t reg, std::size_t count) const {
    const auto set = [&](std::string_view name, const auto& value) {
      text = replace_all(text, fmt::format("${}", name), fmt::to_string(value));
    };
    const bool is_integer = type_.is_integer();
    const char* adds = std::array{"1", "1", "not_first", "0"}.at(step.number % 4);
    if (step.number % 4 == 2 && step.section != Section::loop)
      adds = step.section == Section::after && kernel_.has_loop() ? "1" : "0";
    set("scales", fmt::format("{}{}", adds, is_integer ? "" : step.number >= 4 ? ", -1, 1" : ", 1, 1"));
    set("major", type_.bits == 16 ? ", 0" : "");
    set("reduction", std::array{"add.s32", "min.s32", "max.s32", "xor.b32"}.at(step.number % 4));
    set("to_int", is_integer ? "mov.b32" : "cvt.rni.s32.f32");
    set("to_sum", is_integer ? "mov.b32" : "cvt.rn.f32.s32");
    set("sum", is_integer ? "s32" : "f32");
    set("input", type_.name);
    set("signs", fmt::format("{:#x}", type_.signs));
    set("depth", 256 / type_.bits);
    set("columns", kernel_.columns);
    set("k", step.number);
    set("n", reg);
    for (std::size_t n = 0; n < step.places.size(); ++n) {
      const Storage& place = step.places[n];
      const auto name = [&](std::size_t number) {
        return fmt::format("{}{}_{}", place.space, place.index, number % registers_in(place));
      };
      std::vector<std::string> vector;
      while (vector.size() < count) vector.push_back(name(reg + vector.size()));
      set(std::string(1, "xyzw"[n]), place.space == 's' ? fmt::format("s{}", n) : name(reg));
      set(std::string(1, "XYZW"[n]), "{" + join(vector, ", ") + "}");
      if (place.space == 'a') set("A", "{" + join({name(0), name(2), name(1), name(3)}, ", ") + "}");
    }
    return text;
  }

  const TensorKernel& kernel_;
  const InputType& type_;
};

}  // namespace

GeneratedKernel written(const TensorKernel& kernel) {
  using enum KernelData::Role;
  const Words in = kernel.input();
  const Words out = kernel.output().value();
  GeneratedKernel result{.attributes = fmt::format("__launch_bounds__({}, {}) ", threads, kernel.blocks_per_sm),
                         .code = PtxWriter(kernel).code(),
                         .block = threads,
                         .repeat = executions,
                         .data = {{input, "in", ElementType::u32, {in.begin(), in.end()}},
                                  {zeroed_output, "out", ElementType::i32, {out.begin(), out.end()}},
                                  {parameter, "rounds", ElementType::u32, {kernel.rounds}}},
                         .statements = kernel.steps.size(),
                         .shape = {"tensor"}};
  for (const Step& step : kernel.steps) {
    const Instruction& instruction = *step.instruction;
    if (!instruction.idea.empty()) result.shape.insert(instruction.idea);
    if (step.section == Section::loop) result.shape.insert("rounds");
    if (step.guard != Guard::always) result.shape.insert("guard");
    if (instruction.ordering == Ordering::wait && step.places.empty() && step.number > 0)
      result.shape.insert("pending");
  }
  return result;
}

}  // namespace warpcheck::tensor
