#include "data/literal.hpp"
#include "spec/scratch.hpp"

namespace warpcheck {
namespace {

using ReadCase = Scratch;
using testing::FieldsAre;

TEST_F(ReadCase, Settings) {
  const Case read = case_of(small_case + R"(
description: Words.
tags: [a, b]
archs: [sm_90a, sm_75+compute_80]
limits: {registers: 32, spill_bytes: 0}
requires: {toolkit: ">=12.6, <13.1", cc: [8.0, 9], device: "*H100*", library: cublas}
known: {driver: "<580", cause: [crash, timeout], why: A bug.}
incompatible: fail
timeout: 0.5
repeat: 3
timed: yes
)");
  EXPECT_EQ(read.description, "Words.");
  EXPECT_THAT(read.tags, ElementsAre("a", "b"));
  EXPECT_EQ(read.archs.at(1).text(), "sm_75+compute_80");
  EXPECT_THAT(read.limits, FieldsAre(32, 0));
  EXPECT_EQ(read.requirement.cc.size(), 2U);
  EXPECT_THAT(read.requirement.library, ElementsAre("cublas"));
  EXPECT_THAT(read.known,
              ElementsAre(FieldsAre(testing::_, Cause::crash, "A bug.", testing::IsEmpty(), std::nullopt, ""),
                          FieldsAre(testing::_, Cause::timeout, "A bug.", testing::IsEmpty(), std::nullopt, "")));
  EXPECT_EQ(read.incompatible, Incompatible::fail);
  EXPECT_EQ(read.timeout, 0.5);
  EXPECT_EQ(read.repeat, 3);
  EXPECT_TRUE(read.timed);
}

TEST_F(ReadCase, DataAndExpectations) {
  const Case read = case_of(R"(source: k
symbols:
  table: {type: short, values: [[1, 2, 3], [4, 5, 2 * 3]]}
buffers:
  x: {type: float, count: 1e6, random: [-1.0f, 1]}
  y: {type: double, count: [2, 8]}
  sorted: {type: long long, count: (9 + 3) / 4}
  scratch: {type: float, count: 1}
  unlisted: {type: int, count: 1}
launch: {kernel: k, args: [x, y, sorted, scratch, unlisted]}
expect:
  y: {expr: "x[i]", ulp: 2, abs: 1e-6, where: i > 0}
  sorted:
    check: |
      got[i] >= 0
  scratch: {ignore: true}
)");
  using Kind = Expectation::Kind;
  std::vector<Kind> kinds;
  for (const Datum& datum : read.data) kinds.push_back(datum.expect.kind);
  EXPECT_THAT(kinds,
              ElementsAre(Kind::unchanged, Kind::unchanged, Kind::values, Kind::check, Kind::ignored, Kind::cpu_run));
  EXPECT_EQ(read.data[0].space, Datum::Space::symbol);
  EXPECT_THAT(read.data[0].shape, ElementsAre(2, 3));
  EXPECT_EQ(read.data[0].initial.literals, std::string("\1\0\2\0\3\0\4\0\5\0\6\0", 12));
  EXPECT_EQ(read.data[1].count, 1000000U);
  EXPECT_EQ(read.data[1].initial.literals,
            parse_literal(ElementType::f32, "-1") + parse_literal(ElementType::f32, "1"));
  EXPECT_THAT(read.data[2].expect.tolerance, FieldsAre(2U, 1e-6, std::nullopt, std::nullopt));
  EXPECT_EQ(read.data[2].expect.where->text, "i > 0");
  EXPECT_EQ(read.data[2].expect.values.code.at.text(), "c.yaml:12:14");
  EXPECT_EQ(read.data[3].expect.check.at.text(), "c.yaml:15:7");
  EXPECT_EQ(read.data[3].count, 3U);
}

TEST_F(ReadCase, TheSeedChoosesTheRandomStream) {
  const std::string yaml =
      "source: k\nbuffers: {x: {type: int, count: 1, random: bits}}\nlaunch: {kernel: k, args: x}\nexpect: {x: }\n";
  EXPECT_NE(case_of(yaml).data[0].initial.stream, case_of(yaml + "seed: 1").data[0].initial.stream);
}

TEST_F(ReadCase, LaunchesAndArguments) {
  const Case read = case_of(R"(source: k
buffers: {y: {type: int, count: 64}}
launch:
  - {kernel: "ns::k<float, 4>", threads: [1000, 17], block: [256, 4], shared: 64 << 10, cluster: 2, cooperative: true}
  - {kernel: k, threads: sm_count * 100, block: 32, args: [y + 2 * 8, null, -0.5f, 6 * 7, true, {float: 0.5}, [y, {int: [1, 2]}]]}
)");
  const Launch& first = read.launches.at(0);
  EXPECT_THAT(first, FieldsAre("ns::k<float, 4>", ElementsAre(256, 4, 1), ElementsAre("4", "5", "1"),
                               testing::IsEmpty(), 65536U, Extent{2, 1, 1}, true, testing::IsEmpty()));
  EXPECT_EQ(read.launches.at(1).grid[0], "((sm_count * 100) + 31) / 32");
  using Kind = Argument::Kind;
  const auto is = [](Kind kind, const std::string& text) {
    return testing::AllOf(testing::Field(&Argument::kind, kind), testing::Field(&Argument::text, text));
  };
  const std::vector<Argument>& args = read.launches[1].args;
  ASSERT_THAT(args,
              ElementsAre(is(Kind::buffer, "y"), is(Kind::null, ""), is(Kind::number, "-0.5f"), is(Kind::number, "42"),
                          is(Kind::number, "1"), is(Kind::typed, "0.5"), is(Kind::structure, "")));
  EXPECT_EQ(args[0].offset, 16U);
  EXPECT_EQ(args[5].type, ElementType::f32);
  EXPECT_THAT(args[6].fields.at(1).fields, ElementsAre(is(Kind::typed, "1"), is(Kind::typed, "2")));
}

TEST_F(ReadCase, AProgram) {
  write("cases/in/a.txt", "");
  const Case read = case_of(R"(source: k
program: {args: [-n, 3, ""], env: {A: 1}, data: in, exit_code: 2, skip_exit_code: 77, stdout: "", stdout_matches: o+k,
          allow_cuda_errors: true, reports: gtest})");
  const Program& program = read.program.value();
  EXPECT_THAT(std::tie(program.args, program.env, program.data),
              FieldsAre(ElementsAre("-n", "3", ""), ElementsAre(testing::Pair("A", "1")), ElementsAre("in")));
  EXPECT_THAT(std::tie(program.exit_code, program.skip_exit_code, program.stdout_text, program.stdout_matches),
              FieldsAre(2, 77, "", "o+k"));
  EXPECT_TRUE(program.allows(0));
  EXPECT_EQ(program.reports, Program::Reports::gtest);
  EXPECT_THAT(read.own_files, ElementsAre(fs::absolute("cases/in/a.txt")));
  EXPECT_TRUE(case_of("source: k\nprogram:\n").program);
  EXPECT_TRUE(case_of("source: k").is_build_only());
}

TEST_F(ReadCase, ParametersMakeNamedInstances) {
  const std::vector<Case> read = instances_of(R"(
params:
  n: [1, 1000]
  fn, extra, shape: [[sinf, [], 2], [expf, [-G, -DX], [2, 3]]]
source: $fn ${n}u $nn $ ${n $shape
flags: [-DN=$n, $extra]
buffers: {y: {type: int, count: $shape}}
launch: {kernel: k, args: [y]}
requires: {params: {n: [1000]}}
known: {params: {shape: 2}, why: A bug.}
)");
  ASSERT_THAT(names_of(read),
              ElementsAre("c[n=1,fn=sinf]", "c[n=1,fn=expf]", "c[n=1000,fn=sinf]", "c[n=1000,fn=expf]"));
  EXPECT_EQ(read[3].sources.source->text, "expf 1000u $nn $ ${n 2,3");
  EXPECT_THAT(read[0].sources.flags, ElementsAre("-DN=1"));
  EXPECT_THAT(read[3].sources.flags, ElementsAre("-DN=1000", "-G", "-DX"));
  EXPECT_EQ(read[3].data[0].count, 6U);
  EXPECT_FALSE(read[0].requirement.params_hold);
  EXPECT_TRUE(read[2].requirement.params_hold);
  EXPECT_TRUE(read[2].known.at(0).when.params_hold);
  EXPECT_FALSE(read[3].known.at(0).when.params_hold);
}

TEST_F(ReadCase, InstancesWithOneSourceShareTheirInstantiationsWhicheverAreChosen) {
  instances_of(R"(
params: {t: [int, float], d: [1, 2]}
source: $d
launch: [{kernel: "k<$t, $d>"}, {kernel: plain}]
expect_error: cudaErrorAssert
)");
  EXPECT_THAT(*load_cases(load_config({}), {"c[t=int,d=2]"}).at(0).instantiations,
              ElementsAre("k<float, 2>", "k<int, 2>"));
}

using CaseHash = Scratch;

TEST_F(CaseHash, CoversTheDefinitionButNotItsLabels) {
  const std::string hash = case_of(small_case).hash;
  EXPECT_EQ(case_of(small_case + "description: d\ntags: t\nknown: {why: w}").hash, hash);
  EXPECT_NE(case_of(small_case + "seed: 1").hash, hash);
  EXPECT_NE(case_of(replace_all(small_case, "[y]", "[[y]]")).hash, hash);
  EXPECT_NE(case_of(replace_all(small_case, "4", "5")).hash, hash);
  write("warpcheck.yaml", "timeout: 5\nknown: {why: w}");
  EXPECT_EQ(case_of(small_case).hash, hash);
  write("warpcheck.yaml", "flags: -G");
  EXPECT_NE(case_of(small_case).hash, hash);
}

TEST_F(CaseHash, IsUnchangedByOtherValuesOfAnAxis) {
  EXPECT_EQ(case_of("params: {n: [1]}\nsource: $n").hash, case_of("params: {n: [1, 2]}\nsource: $n").hash);
}

TEST_F(CaseHash, CoversEachOwnFileWhereverTheProjectIs) {
  const std::map<std::string, std::string> files{{"cases/k.cu", "# include \"sub/a.h\"\n#include <vector>"},
                                                 {"cases/sub/a.h", "#include \"b.h\"\n#include \"a.h\""},
                                                 {"cases/sub/b.h", "#include <c.h>"},
                                                 {"include/c.h", ""},
                                                 {"cases/forced.h", ""},
                                                 {"cases/inline.h", ""},
                                                 {"cases/ref.cpp", ""}};
  for (const auto& [name, text] : files) write(name, text);
  const std::string yaml = replace_all(small_case, "source: k", "source: '#include \"inline.h\"'") +
                           "files: k.cu\nflags: [-I../include, -include, forced.h]\nreference: {files: ref.cpp}";
  std::string hash = case_of(yaml).hash;
  EXPECT_EQ(case_of(yaml).own_files.size(), files.size());
  for (const auto& [name, text] : files) {
    write(name, text + "\n// changed");
    const std::string changed = case_of(yaml).hash;
    EXPECT_NE(std::exchange(hash, changed), changed) << name;
  }
  fs::create_directory("moved");
  for (const std::string folder : {"cases", "include"}) fs::rename(folder, "moved/" + folder);
  EXPECT_EQ(load_cases(load_config({}), {"moved"}).at(0).hash, hash);
}

}  // namespace
using FileGlobs = Scratch;

TEST_F(FileGlobs, NameEachFileOnceInOrder) {
  for (const char* file : {"src/b.cu", "src/a.cu", "src/deep/c.cu", "src/.hidden.cu", "src/a.cuh"}) write(file, "");
  EXPECT_THAT(case_of("files: ../src/*.cu").sources.files, ElementsAre("../src/a.cu", "../src/b.cu"));
  EXPECT_THAT(case_of("files: [../src/b.cu, ../src/**/*.cu]").sources.files,
              ElementsAre("../src/b.cu", "../src/a.cu", "../src/deep/c.cu"));
}

}  // namespace warpcheck
