#include <fmt/format.h>

#include "spec/scratch.hpp"

namespace warpcheck {
namespace {

using CaseMistake = Scratch;

std::string with_buffer(const std::string& x) {
  return "source: k\nbuffers:\n  y: {type: int, count: 4}\n  " + x + "\nlaunch: {kernel: k, args: [y]}\n";
}

std::string with_launch(const std::string& keys) {
  return "source: k\nsymbols: {s: {type: int, fill: 0, count: 1}}\nbuffers: {out: {type: int, count: 4}}\nlaunch: "
         "{kernel: k, " +
         keys + "}\n";
}

TEST_F(CaseMistake, MisspeltNamesGetASuggestion) {
  write("cases/kernel.cu", "");
  expect_mistake("§sorce: k", "unknown key 'sorce'; did you mean 'source'?");
  expect_mistake("files: §kernal.cu", "did you mean 'kernel.cu'?");
  expect_mistake(with_buffer("x: {type: §flaot, count: 1}"), "did you mean 'float'?");
  expect_mistake(with_buffer("x: {type: §half, count: 1}"), "did you mean '__half'?");
  expect_mistake(with_buffer("x: {type: int, count: 1, random: §edge}"), "did you mean 'edges'?");
  expect_mistake(with_launch("args: [§otu]"), "did you mean 'out'?");
  expect_mistake(with_launch("args: out") + "expect: {§ou: {fill: 1}}", "did you mean 'out'?");
  expect_mistake(small_case + "expect: {y: {fill: 1, §ulps: 2}}", "did you mean 'ulp'?");
  expect_mistake(small_case + "expect_error: §ILLEGAL_ADDRESS", "did you mean 'CUDA_ERROR_ILLEGAL_ADDRESS'?");
  expect_mistake("source: k\nknown: {why: w, cause: §mismach}", "did you mean 'mismatch'?");
}

TEST_F(CaseMistake, ACaseThatWouldPassWithoutChecking) {
  expect_mistake("source: k\nlaunch: §{kernel: k}", "checks nothing");
  expect_mistake("source: k\nbuffers: {x: {type: int, values: [1]}}\nlaunch: §{kernel: k, args: x}", "checks nothing");
  expect_mistake(replace_all(small_case, "launch: ", "launch: §") + "expect: {y: {ignore: true}}", "checks nothing");
  expect_mistake(with_buffer("x: §{type: int, values: [1]}") + "expect: {x: {fill: 1}}", "no launch has it");
  expect_mistake("source: k\n§buffers: {y: {type: int, count: 1}}", "does nothing in a case without 'launch'");
  expect_mistake("source: k\n§expect_error: cudaErrorAssert", "does nothing");
  expect_mistake(small_case + "expect_error: cudaErrorAssert\nexpect: §{y: {fill: 1}}", "not both");
  expect_mistake(small_case + "expect: {y: {fill: 1, ignore: §true}}", "no other key");
  expect_mistake(small_case + "expect: {y: {fill: 1, abs: §inf}}", "finite");
  expect_mistake(small_case + "§program: {}", "not both");
  expect_mistake("§tags: a", "needs 'source' or 'files'");
  expect_mistake("source: k\nrepeat: §0", "not between 1 and");
}

TEST_F(CaseMistake, AConditionThatCouldNeverHold) {
  expect_mistake("source: k\nrequires: {arch: §sm90}", "did you mean 'sm_90'?");
  expect_mistake("source: k\nrequires: {arch: §'sn_*'}", "no target matches");
  expect_mistake("source: k\nrequires: {arch: §native}", "stood for");
  expect_mistake("source: k\nrequires: {device: §gpu}", "name or UUID");
  expect_mistake("source: k\nrequires: {device: §H100}", "*H100*");
  expect_mistake("source: k\nrequires: {library: §cublass}", "did you mean 'cublas'?");
  expect_mistake("source: k\nrequires:\n  library: §cudart, cublas", "as a list");
  expect_mistake("source: k\nrequires: {toolkit: §'>=13.0, <12.0'}", "no toolkit can be");
  expect_mistake("source: k\nrequires: {driver: §'12.6'}", "no driver can be");
  expect_mistake("source: k\narchs: §sm_99", "no GPU has");
  expect_mistake("source: k\nknown: {why: w, test: §A.B}", "has none");
  expect_mistake("source: k\nprogram: {stdout_matches: §'PASSED|'}", "any output");
  expect_mistake("source: k\nrequires: {cc: §'>=80'}", "9.0 for sm_90");
  expect_mistake("source: k\nrequires: {toolkit: §twelve}", "not a version range");
  expect_mistake("source: k\nrequires: {arch: §[]}", "at least one");
  expect_mistake("source: k\nparams: {size: [1]}\nrequires: {params: {§sise: 1}}", "did you mean 'size'?");
  expect_mistake("source: k\nparams: {n: [1]}\nrequires: {params: {n: §2}}", "'n' is never '2'");
  expect_mistake("source: k\nknown: [§{toolkit: 12.6}]", "'why' is missing");
}

TEST_F(CaseMistake, InData) {
  expect_mistake(with_buffer("§x: {type: float, count: 1}"), "give a tolerance");
  expect_mistake(with_buffer("§self: {type: int, values: 1}"), "reserved");
  expect_mistake(with_buffer("§my-input: {type: int, values: 1}"), "not a C++ name");
  expect_mistake(with_buffer("x: §{type: int, fill: 1}"), "'count' is missing");
  expect_mistake(with_buffer("x: {type: int, count: §1.5}"), "whole number");
  expect_mistake(with_buffer("x: {type: int, count: §0}"), "not between");
  expect_mistake(with_buffer("x: {type: §float4, count: 1}"), "a vector is");
  expect_mistake(with_buffer("x: {type: signed char, values: [1, §200]}"), "outside the range");
  expect_mistake(with_buffer("x: {type: float, values: [§1/0]}"), "divides by zero");
  expect_mistake(with_buffer("x: {type: int, count: 3, values: §[1, 2]}"), "has 3 elements, but this gives 2");
  expect_mistake(with_buffer("x: {type: int, count: [1, 2], values: §[[1], [2]]}"), "has the shape [1, 2]");
  expect_mistake(with_buffer("x: {type: int, values: [[1, 2], §[3]]}"), "a row of 2");
  expect_mistake(with_buffer("x: {type: int, count: 1, fill: 1, §random: bits}"), "not both");
  expect_mistake(with_buffer("x: {type: int, count: 1, random: §[2, 1]}"), "wrong way round");
  expect_mistake(with_buffer("x: {type: float, count: 1, random: [0, §inf]}"), "finite");
  expect_mistake(with_buffer("x: {type: float, file: §c.yaml}"), "not a NumPy");
  expect_mistake(small_case + "symbols: {§y: {type: int, count: 1}}", "both a buffer and a symbol");
  expect_mistake(small_case + "expect: {y: {values: §[1]}}", "use 'fill'");
  expect_mistake(small_case + "expect: {y: §{check: x, ulp: 1}}", "does not apply to 'check'");
  expect_mistake(small_case + "expect: {y: {fill: 1, rel: §1e5}}", "such as 1e-5, and at most 1");
  expect_mistake(small_case + "expect: {y: {check: §'2 * x[i]'}}", "never reads the result");
  expect_mistake(small_case + "expect: {y: {check: §'5 <= got[i] < 6'}}", "does not chain");
  expect_mistake(small_case + "expect: {y: {check: §'got[i] == 7 || 8'}}", "compares nothing");
  EXPECT_EQ(mistakes_in(small_case + "expect: {y: {check: 'got[i] == 7 || 8 == got[i]'}}"), "accepted");
  EXPECT_EQ(mistakes_in(small_case + "expect: {y: {check: '1 << got[i] < 6 && 0 < got[i] >> 1'}}"), "accepted");
}

TEST_F(CaseMistake, InALaunch) {
  expect_mistake(with_launch("args: [§out+5]"), "outside 'out'");
  expect_mistake(with_launch("args: [§out + -1]"), "outside 'out'");
  expect_mistake(with_launch("args: [§s]"), "is a symbol");
  expect_mistake(with_launch("args: [[out, §3]]"), "needs its type");
  expect_mistake(with_launch("args: [{short: §70000}]"), "outside the range");
  expect_mistake(with_launch("grid: 1, §threads: 2"), "not both");
  expect_mistake(with_launch("block: §[1, 2, 3, 4]"), "[x, y, z]");
  expect_mistake(with_launch("block: §sm_count"), "unknown name");
  expect_mistake(with_launch("grid: §sm_count *"), "a number is missing");
  expect_mistake(with_launch("grid: §$n"), "unknown name '$n'");
}

TEST_F(CaseMistake, InFlagsAndPrograms) {
  for (const std::string flag : {"-arch=sm_90", "-gencode", "--generate-code=x", "-code", "--gpu-architecture sm_90"}) {
    expect_mistake("source: k\nflags: [-G, §" + flag + "]", "may not choose targets");
  }
  expect_mistake("source: k\nflags: §-DN=4 -O3", "[-DN=4, -O3]");
  expect_mistake("source: k\nflags: [§-I include]", "[-I, include]");
  expect_mistake("source: k\nflags: [§-ptx]", "what the compiler writes");
  EXPECT_EQ(mistakes_in("source: k\nflags: [-DT=long long, -DX=a - b, -Imy headers, -Xptxas, -v -O0]"), "accepted");
  expect_mistake("source: k\narchs: [§sm90]", "not a target");
  expect_mistake("source: k\nprogram: {stdout_matches: §'a('}", "not a regular expression");
  expect_mistake("source: k\nprogram: {skip_exit_code: §0}", "must differ");
  expect_mistake("source: k\nprogram: {data: §absent}", "there is no file");
  write("cases/in.txt", "");
  write("other/in.txt", "");
  expect_mistake("source: k\nprogram: {data: [in.txt, §../other/in.txt]}", "would both be copied to in.txt");
}

TEST_F(CaseMistake, InParameters) {
  expect_mistake("source: k\nparams: {n: [1, §1]}", "two instances would be named n=1");
  expect_mistake("source: k\nparams: {n: §[]}", "at least one");
  expect_mistake("source: k\nparams:\n  a, b: [[1, 2], §[3]]", "needs 2");
  expect_mistake("source: k\nparams:\n  a: 1\n  §b, a: [1, 2]", "bound twice");
  expect_mistake("source: k\nparams: {n: [1, §0, 2]}\nrepeat: $n", "(in [n=0])");
  expect_mistake("source: k\nparams: {n: [1, 2, 3]}\nrepeat: §x", "unknown name");
}

TEST_F(CaseMistake, PastALimit) {
  const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
  const std::string axes = fmt::format("params: {{a: {0}, b: {0}, c: {0}, d: {0}", ten);
  EXPECT_EQ(instances_of("source: k\n" + axes + "}").size(), 10000U);
  expect_mistake("source: k\n" + axes + ", §e: [0, 1]}", "more than 10,000 instances");
  EXPECT_THAT(mistakes_in("source: " + std::string(10000, 'k') + "\n" + axes + "}"), HasSubstr("exceeds 64 MiB"));
  const std::string uses = replace_all(std::string(1000, '.'), ".", "$x ");
  EXPECT_THAT(mistakes_in("params:\n  n, x: [1, " + std::string(100000, 'x') + "]\nsource: " + uses),
              HasSubstr("an instance 16 MiB"));
  expect_mistake(with_buffer("x: {type: int, count: §1e12}"), "more than 1024 GiB");
  expect_mistake(with_buffer("x: {type: int, count: §[1 << 32, 1 << 32]}"), "more than 1024 GiB");
}

TEST_F(CaseMistake, AllAreReportedAtOnce) {
  write("cases/a.yaml", "timeout: soon\nsource: k\nbogus: 1");
  write("cases/b.yaml", "source: k");
  write("cases/sub/z.yml", with_buffer("x: {type: what}\n  z: {type: int, count: -1}"));
  EXPECT_THAT(split(refusal([] { load_cases(load_config({}), {}); }), '\n'),
              ElementsAre(StartsWith("cases/a.yaml:1:10: "), StartsWith("cases/a.yaml:3:1: "),
                          StartsWith("cases/sub/z.yml:4:13: "), StartsWith("cases/sub/z.yml:5:25: ")));
}

}  // namespace
TEST_F(CaseMistake, InACaseThatRunsAProjectsOwnTests) {
  write("CMakeLists.txt", "");
  expect_mistake("program: {cmake: §.}", "there is no cases/CMakeLists.txt");
  expect_mistake("program: {cmake: {source: .., options: [§-Bother]}}", "warpcheck chooses");
  expect_mistake("program: {cmake: .., §reports: junit}", "not both");
  expect_mistake("program: {build: §make}", "needs a 'command'");
  expect_mistake("program: {command: §CUDA_VISIBLE_DEVICES=0 pytest}", "sets CUDA_VISIBLE_DEVICES itself");
  expect_mistake("program: {command: pytest}\n§archs: sm_90", "does nothing for a command without 'build'");
  expect_mistake("program: {cmake: ..}\n§source: k", "does nothing beside");
  expect_mistake("source: k\nflags: §-shared", "let the project build it");
  expect_mistake("files: §src/*.cu", "no file matches");
}

TEST_F(CaseMistake, InAModernArgument) {
  const auto with = [](std::string_view buffer, std::string_view argument) {
    return fmt::format(
        "source: k\nbuffers: {{y: {{type: int, count: 1}}, a: {{fill: 0, {}}}}}\nlaunch: {{kernel: k, args: [y, {}]}}",
        buffer, argument);
  };
  const char* matrix = "type: float, count: [64, 64]";
  expect_mistake(with("type: float, count: [64, 63]", "{tensor_map: §a, box: [8, 8]}"), "needs a multiple of 16");
  expect_mistake(with(matrix, "{tensor_map: a, box: §[8]}"), "a size for each axis");
  expect_mistake(with(matrix, "{tensor_map: a, box: §[8, 2]}"), "not a multiple of 16");
  expect_mistake(with(matrix, "{tensor_map: a, box: [§257, 8]}"), "between 1 and 256");
  expect_mistake(with(matrix, "{tensor_map: a, box: §[8, 64], swizzle: 128}"), "more than the 128");
  expect_mistake(with(matrix, "{tensor_map: §a+4, box: [8, 8]}"), "a whole buffer");
  expect_mistake(with(matrix, "{texture: a, address: §wrap}"), "needs normalized: true");
  expect_mistake(with(matrix, "{texture: a, channels: §4}"), "must hold the channels");
  expect_mistake(with("type: int, count: 4", "{texture: a, filter: §linear}"), "needs floating texels");
  expect_mistake(with("type: double, count: 4", "{texture: §a}"), "not double");
  expect_mistake(with(matrix, "{pointers: [a, §a+4097]}"), "is outside 'a'");
  expect_mistake(with(matrix, "§1/sqr(2)"), "the functions are sqrt");
  expect_mistake(with(matrix, "§sqrt(-1)"), "no finite value");
  expect_mistake(with("type: {d: §half}, count: 4", "a"), "did you mean '__half'?");
  expect_mistake(with_launch("args: out, times: §0"), "not between 1 and");
  expect_mistake("source: k\nlaunch: §{times: 1001, launch: {kernel: k, times: 1000}}", "more than 1,000,000 launches");
}

TEST_F(CaseMistake, InACheckOfAModernKind) {
  expect_mistake(small_case + "expect: {y: {fill: 1, nmse: §1}}", "zeros has an 'nmse' of 1");
  expect_mistake(small_case + "expect: {y: {golden: §y.txt}}", "ends in .npy");
  expect_mistake(small_case + "reference: {run: §f(z)}", "names no output");
  expect_mistake(small_case + "deterministic: true\nrepeat: §1", "at least 2");
  expect_mistake(with_buffer("x: {type: float, count: 1, random: {normal: §[0, 0]}}"), "above 0");
}

}  // namespace warpcheck
