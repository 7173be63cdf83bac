#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ModernKernels : public testing::Test, protected Sandbox {
 protected:
  // Returns the verdicts on the CPU, and keeps their details.
  Verdicts run_on_cpu() {
    Verdicts verdicts;
    for (const nlohmann::json& row : run({"--device", "cpu"}).rows()) {
      if (row.at("device") != "cpu") continue;
      verdicts[row.at("case_name")] = verdict_of(row);
      details_[row.at("case_name")] = row.at("detail").is_null() ? "" : row.at("detail");
    }
    return verdicts;
  }

  std::map<std::string, std::string> details_;
};

TEST_F(ModernKernels, EachFieldOfAStructIsPoisonedCheckedAndNamed) {
  add_case("s", R"(params: {fault: [0, 1, 2, 3, 4]}
source: |
  struct Item { char tag; double weight; short parts[3]; };
  __global__ void weigh(Item* items, int fault) {
    Item& item = items[threadIdx.x];
    const bool faulty = threadIdx.x == 2;
    item.weight = item.tag + 0.5;
    for (int n = 0; n < 3 - (faulty && fault == 1); ++n) item.parts[n] = n + (faulty && fault == 2 && n == 1);
    if (faulty && fault == 3) ++item.tag;
    if (faulty && fault == 4) items[5].weight = 0;
  }
buffers:
  items: {count: 4, type: {tag: {type: char, values: [1, 2, 3, 4]}, weight: double, parts: {type: short, count: 3}}}
launch: {kernel: weigh, block: 4, args: [items, $fault]}
expect: {items.weight: {expr: "items[i].tag + 0.4", abs: 0.2}, items.parts: {expr: i % 3}}
)");
  EXPECT_EQ(run_on_cpu(), (Verdicts{{"s[fault=0]", "pass"},
                                    {"s[fault=1]", "fail/unwritten"},
                                    {"s[fault=2]", "fail/mismatch"},
                                    {"s[fault=3]", "fail/mismatch"},
                                    {"s[fault=4]", "fail/overrun"}}));
  EXPECT_THAT(details_["s[fault=1]"], HasSubstr("first items[2].parts[2]"));
  EXPECT_THAT(details_["s[fault=2]"], HasSubstr("items[2].parts[1] is 2"));
  EXPECT_THAT(details_["s[fault=3]"], HasSubstr("items[2].tag is 4"));
  EXPECT_THAT(details_["s[fault=4]"], HasSubstr("(4 elements) changed, first at items[5]"));
}

TEST_F(ModernKernels, PointersLoopsAndFractionsReachTheKernel) {
  const auto add = [&](const std::string& name, std::string_view launch, std::string_view values) {
    add_case(name, fmt::format(R"(source: |
  __global__ void add(float** to, float amount) {{ *to[threadIdx.x] += amount; }}
  __global__ void twice(float* y, int count) {{ for (int n = 0; n < count; ++n) y[n] *= 2; }}
  __global__ void spoil(float** to) {{ to[0] = to[1]; }}
buffers: {{y: {{type: float, values: [0, 0, 1]}}, k: {{type: int, values: [0]}}}}
launch: {}
expect: {{y: {{values: {}}}}}
)",
                               launch, values));
  };
  add("fraction", "{kernel: add, block: 2, args: [{pointers: [y+1, y]}, 1/8]}", "[0.125, 1/8, 1]");
  add("root", "{kernel: add, args: [{pointers: y}, sqrt(2.25)*1e-1*10]}", "[1.5, 0, 1]");
  add("whole", "{kernel: twice, args: [y, 7/2]}", "[0, 0, 2]");
  add("loops",
      "[{times: 2, launch: [{kernel: add, args: [{pointers: y}, 1], times: 3}, {kernel: twice, args: [y, 3]}]}, "
      "{kernel: twice, args: [y, 1]}]",
      "[36, 0, 4]");
  add("spoilt", "{kernel: spoil, args: [{pointers: [y, y+1]}]}", "[0, 0, 1]");
  add("wrong-type", "{kernel: add, args: [{pointers: [y, k]}, 1]}", "[1, 0, 1]");
  EXPECT_EQ(run_on_cpu(), (Verdicts{{"fraction", "pass"},
                                    {"root", "pass"},
                                    {"whole", "pass"},
                                    {"loops", "pass"},
                                    {"spoilt", "fail/mismatch"},
                                    {"wrong-type", "fail/arguments"}}));
}

TEST_F(ModernKernels, AFailureSaysWhichToleranceWouldPassAndItDoes) {
  const auto add = [&](const std::string& name, std::string_view tolerance, const char* last = "0.001f") {
    add_case(name,
             fmt::format(
                 R"(source: "__global__ void k(float* y, float last) {{ y[0] = 1000.01f; y[1] = 1100; y[2] = last; }}"
buffers: {{y: {{type: float, count: 3}}}}
launch: {{kernel: k, args: [y, {}]}}
expect: {{y: {{values: [1000, 1000, 0.002], {}}}}}
)",
                 last, tolerance));
  };
  add("abs", "abs: 1e-4");
  add("rel", "rel: 1e-6");
  add("nmse", "nmse: 0.004");
  add("nmse-and-abs", "nmse: 0.004, abs: 110");
  add("nan", "nmse: 0.5", "nan");
  add("advised-abs", "abs: 110");
  add("advised-rel", "rel: 0.51");
  add("advised-nmse", "nmse: 0.0051");
  add("wide", "abs: 1000");
  EXPECT_EQ(run_on_cpu(), (Verdicts{{"abs", "fail/mismatch"},
                                    {"rel", "fail/mismatch"},
                                    {"nmse", "fail/mismatch"},
                                    {"nmse-and-abs", "fail/mismatch"},
                                    {"nan", "fail/mismatch"},
                                    {"advised-abs", "pass"},
                                    {"advised-rel", "pass"},
                                    {"advised-nmse", "pass"},
                                    {"wide", "error/reference"}}));
  EXPECT_THAT(details_["abs"],
              AllOf(HasSubstr("worst: y[1]"), HasSubstr("largest errors: abs 100, rel 0.5, 8,388,608 ULP, nmse 0.005"),
                    HasSubstr("ulp: 8388608 or abs: 110 or rel: 0.51 or nmse: 0.0051")));
  EXPECT_THAT(details_["rel"], HasSubstr("worst: y[2]"));
  EXPECT_THAT(details_["nan"], HasSubstr("no tolerance would pass"));
  EXPECT_EQ(details_["advised-abs"], "");
  EXPECT_THAT(details_["wide"], HasSubstr("the tolerance of y is so wide that zeros would pass"));
}

TEST_F(ModernKernels, NmseIsJudgedEvenWhereRightValuesLookLikePoison) {
  add_case("bytes", R"(source: "__global__ void k(unsigned char* y) { y[0] = 0xCD; y[1] = 0xFF; y[2] = 100; }"
buffers: {y: {type: uint8_t, count: 3}}
launch: {kernel: k, args: [y]}
expect: {y: {values: [0xCD, 0xFF, 0], nmse: 0.01}}
)");
  EXPECT_EQ(run_on_cpu(), (Verdicts{{"bytes", "fail/mismatch"}}));
}

TEST_F(ModernKernels, OtherBitsWithinTheToleranceFailOnlyADeterministicCase) {
  use_fake_gpus("9.0");
  const auto add = [&](std::string_view kernel, std::string_view deterministic) {
    add_kit_case("c", fmt::format("buffers: {{out: {{type: int, count: 8}}, in: {{type: int, count: 8, fill: 7}}}}\n"
                                  "launch: {{kernel: {}, block: 8, args: [out, in]}}\nexpect: {{out: {{fill: 7, abs: "
                                  "1}}}}\ndeterministic: {}\n",
                                  kernel, deterministic));
  };
  add("wrong", "true");
  EXPECT_EQ(verdict_of(run().result("c")), "pass");
  add("flaky", "true");
  const nlohmann::json result = run().result("c");
  EXPECT_EQ(verdict_of(result), "flaky/mismatch");
  EXPECT_THAT(result.at("detail"), HasSubstr("out: not deterministic; execution 2"));
}

// The fake driver's `copy` reads through whatever its second argument stands for.
TEST_F(ModernKernels, TexturesAndTensorMapsShowWhatTheirBuffersHold) {
  use_fake_gpus("9.0");
  const auto add = [&](const std::string& name, std::string_view parameter, std::string_view view) {
    add_case(name, fmt::format(R"(source: |
  #include <cuda.h>
  __global__ void fill(int* out, int value) {{}}
  __global__ void copy(int* out, {} in) {{}}
buffers: {{in: {{type: int, count: [2, 4]}}, out: {{type: int, count: 8}}}}
launch: [{{kernel: fill, block: 8, args: [in, 5]}}, {{kernel: copy, block: 8, args: [out, {}]}}]
expect: {{in: {{fill: 5}}, out: {{fill: 5}}}}
)",
                               parameter, view));
  };
  add("texture", "cudaTextureObject_t", "{texture: in}");
  add("map", "CUtensorMap", "{tensor_map: in, box: [2, 4]}");
  add("texture-for-map", "CUtensorMap", "{texture: in}");
  add("map-for-texture", "cudaTextureObject_t", "{tensor_map: in, box: [2, 4]}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"texture", "pass"},
                                          {"map", "pass"},
                                          {"texture-for-map", "fail/arguments"},
                                          {"map-for-texture", "fail/arguments"}}))
      << outcome;
}

}  // namespace
}  // namespace warpcheck::kit
