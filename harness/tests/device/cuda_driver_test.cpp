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
  for (const std::string& name : cuda_error_names()) {
    // Toolkits before 12.8 lack these two.
    if (cuda_error_named(name) == 226 || cuda_error_named(name) == 721) continue;
    text += "static_assert(int(" + name + ") == " + std::to_string(*cuda_error_named(name)) + ");\n";
  }
  write("errors.cpp", text);
  const Outcome outcome = compile("errors.cpp");
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

}  // namespace warpcheck::kit
