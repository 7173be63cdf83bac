#include <re2/re2.h>

#include "kit/sandbox.hpp"
#include "model/cuda_error.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {

class DriverAbi : public testing::Test, protected Sandbox {
 protected:
  // Checks the syntax of a file, with the toolkit's headers. The sandbox's own headers go before warpcheck's.
  Outcome compile(const fs::path& file) const {
    return execute(
        {toolkit_folder() / "bin/nvcc", "-std=c++20", "-I.", "-I", source_folder() / "harness/src", "-c", file});
  }

  static std::string header(const char* name) { return read_file(toolkit_folder() / "include" / name); }

  const fs::path abi = source_folder() / "harness/tests/fixtures/driver_abi.cpp";
};

TEST_F(DriverAbi, AgreesWithTheToolkitsHeader) {
  const Outcome outcome = compile(abi);
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

TEST_F(DriverAbi, AWrongParameterOrValueOrAnObsoleteNameIsNoticed) {
  const std::string header = read_file(source_folder() / "harness/src/device/cuda_driver.hpp");
  for (const auto& [right, wrong] : Verdicts{{"std::size_t* bytes, int device", "int* bytes, int device"},
                                             {"cc_minor = 76", "cc_minor = 77"},
                                             {"cuMemAlloc_v2", "cuMemAlloc"}}) {
    write("device/cuda_driver.hpp", replace_all(header, right, wrong));
    EXPECT_THAT(compile(abi).text(), testing::HasSubstr("static assertion failed")) << wrong;
  }
}

TEST_F(DriverAbi, EachErrorHasItsRealCodeUnderBothOfItsNames) {
  std::string text = "#include <cuda.h>\n#include <driver_types.h>\n";
  const std::string headers = header("cuda.h") + header("driver_types.h");
  for (const std::string& name : cuda_error_names()) {
    // An older toolkit lacks some of the later codes.
    if (const int code = *cuda_error_named(name);
        (code == 47 || code == 226 || code == 227 || code == 721 || code > 912) && !mentions(headers, name))
      continue;
    text += "static_assert(int(" + name + ") == " + std::to_string(*cuda_error_named(name)) + ");\n";
  }
  write("errors.cpp", text);
  const Outcome outcome = compile("errors.cpp");
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

TEST_F(DriverAbi, EachErrorOfTheToolkitCanBeNamed) {
  const std::string headers = header("cuda.h") + header("driver_types.h");
  const RE2 enumerator(R"((?m)^\s*((?:CUDA_ERROR_|cudaError)\w+)\s*=\s*(\d+))");
  re2::StringPiece rest(headers);
  std::string name;
  int found = 0;
  for (int code = 0; RE2::FindAndConsume(&rest, enumerator, &name, &code); ++found) {
    // Some errors are the runtime's alone, and never come from the driver.
    if (name.starts_with("cudaError") && cuda_error_meaning(code).empty()) continue;
    EXPECT_EQ(cuda_error_named(name), code) << name;
  }
  EXPECT_GT(found, 150);
}

}  // namespace warpcheck::kit
