#include <fmt/format.h>

#include "kit/sandbox.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

// A copy of the shipped cases of modern hardware.
class RealHardware : public testing::Test, protected Sandbox {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    use_real_gpus();
    fs::copy(source_folder() / "cases/hardware", path() / "cases");
  }

  void plant(const std::string& file, std::string_view sound, std::string_view faulty) const {
    const std::string text = read_file(path() / "cases" / file);
    ASSERT_TRUE(contains(text, sound)) << sound;
    write("cases/" + file, replace_all(text, sound, faulty));
  }

  // Runs every case, and then the reproducer of each that this GPU has executed.
  void expect_of_all(const std::string& status, const std::string& of_reproducer) const {
    Rows rows = run({"--device", "0"}).rows();
    std::erase_if(rows, [](const nlohmann::json& row) { return row.at("device").is_null(); });
    ASSERT_GE(rows.size(), 14);
    parallel_for(rows.size(), [&](std::size_t n, unsigned) {
      EXPECT_EQ(rows[n].at("status"), status) << rows[n];
      const Outcome repro = warpcheck({"repro", rows[n].at("case_name"), "-o", fmt::format("out{}", n)});
      EXPECT_THAT(try_read_file(path() / fmt::format("out{}/README.md", n)).value_or(""),
                  testing::HasSubstr("`run.sh` " + of_reproducer))
          << repro;
    });
  }
};

TEST_F(RealHardware, CasesAndTheirReproducersPass) { expect_of_all("pass", "exits with 0"); }

TEST_F(RealHardware, APlantedFaultInEachIsCaughtAndReproduces) {
  plant("tiles.cu", "start_copy(tiles.b, b, 64 * step,", "start_copy(tiles.b, b, 0,");
  plant("textures.yaml", "const int i = threadIdx.x;\n    y[i]", "const int i = threadIdx.x ^ 1;\n    y[threadIdx.x]");
  plant("texture-pipeline.yaml", "row = threadIdx.x / 16", "row = threadIdx.x / 17");
  plant("pointer-batch.yaml", "from[blockIdx.x][threadIdx.x]", "from[0][threadIdx.x]");
  plant("blocks.cu", "__float2int_rn", "__float2int_rz");
  plant("blocks.cu", "j < 8; ++j", "j < 7; ++j");
  plant("layernorm.cu", "rstd[blockIdx.x] = r;", "rstd[blockIdx.x] = r * 1.001f;");
  plant("jacobi.yaml", "times: 100", "times: 99");
  plant("graphs-and-streams.yaml", "0, second>>>(x + 2, x)", "0, second>>>(x + 1, x)");
  expect_of_all("fail", "exits with 1");
}

TEST_F(RealHardware, CasesAreCleanUnderMemcheckAndCanBeTimed) {
  fs::remove(path() / "cases/graphs-and-streams.yaml");
  for (const auto& file : fs::directory_iterator(path() / "cases")) {
    if (file.path().extension() == ".yaml") write(file.path(), read_file(file.path()) + "timed: true\n");
  }
  const Outcome outcome =
      run({"--device", "0", "--sanitize", "memcheck", "t*-p*", "quant*", "pointer*", "jacobi", "*mode=wrap*"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  for (const nlohmann::json& row : outcome.rows())
    EXPECT_EQ(row.at("time_ms").is_null(), row.at("device").is_null()) << row;
}

TEST_F(RealHardware, AFloatingSumByAtomicsIsNotDeterministic) {
  add_case(
      "sum",
      R"-(source: "__global__ void total(const float* x, float* s) { atomicAdd(s, x[blockIdx.x * 256 + threadIdx.x]); }"
buffers: {x: {type: float, count: 1 << 18, random: [0, 1]}, s: {type: float, count: 1, fill: 0}}
launch: {kernel: total, threads: 1 << 18, block: 256, args: [x, s]}
expect: {s: {expr: "std::accumulate(x.begin(), x.end(), 0.0)", rel: 1e-4}}
deterministic: true
)-");
  EXPECT_THAT(run({"sum", "--device", "0"}).result("sum").at("detail"), testing::HasSubstr("not deterministic"));
  EXPECT_EQ(warpcheck({"repro", "sum", "-o", "out"}).exit_code, 0);
  EXPECT_THAT(read_file(path() / "out/README.md"), testing::HasSubstr("two executions differ"));
}

}  // namespace
}  // namespace warpcheck::kit
