#include "data/npy.hpp"

#include "data/elements.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

fs::path saved_by_numpy(const std::string& name) {
  return fs::path(WARPCHECK_SOURCE_DIR) / "harness/tests/fixtures/npy" / name;
}

Texts contents(const std::string& name, ElementType type, std::uint64_t first = 0) {
  Elements elements((inspect_npy(saved_by_numpy(name), type).count - first) * size_of(type));
  read_npy(saved_by_numpy(name), type, first, elements);
  return texts_of(type, elements);
}

TEST(Npy, WritesTheHeaderThatNumpyDoes) {
  EXPECT_THAT(read_file(saved_by_numpy("version-1.npy")), testing::StartsWith(npy_header(f32, {2, 3})));
  EXPECT_THAT(read_file(saved_by_numpy("bool.npy")), testing::StartsWith(npy_header(boolean, {2})));
}

TEST(Npy, ReadsEachVersionByteOrderAndType) {
  const std::vector<std::pair<std::string, ElementType>> files{
      {"version-1.npy", f32}, {"version-2.npy", f32}, {"version-3.npy", f32}, {"big-endian.npy", f32},
      {"half.npy", f16},      {"bfloat16.npy", bf16}, {"e4m3.npy", fp8_e4m3}, {"e5m2.npy", fp8_e5m2}};
  for (const auto& [name, type] : files) {
    EXPECT_EQ(elements_of(type, contents(name, type)), elements_of(type, {"1.5", "-2", "3", "4", "5", "0.25"})) << name;
    EXPECT_THAT(inspect_npy(saved_by_numpy(name), type).shape, testing::ElementsAre(2, 3));
  }
  EXPECT_EQ(contents("big-endian.npy", f32, 4), (Texts{"5", "0.25"}));
  EXPECT_EQ(contents("scalar.npy", i64), Texts{"-7"});
  EXPECT_EQ(contents("bool.npy", boolean), (Texts{"1", "0"}));
}

TEST(Npy, SaysWhyItRefusesAFile) {
  const std::map<std::string, std::string> files{
      {"fortran.npy", "Fortran order"}, {"half.npy", "holds float16 values, not float"},
      {"empty.npy", "no elements"},     {"objects.npy", "holds 'O' values"},
      {"records.npy", "records"},       {"complex.npy", "holds 'c8' values"},
      {"archive.npz", ".npz archive"},  {"README.md", "not a NumPy"}};
  for (const auto& [name, why] : files) {
    EXPECT_THAT([&] { inspect_npy(saved_by_numpy(name), f32); }, ThrowsMessage<InputError>(HasSubstr(why))) << name;
  }
}

TEST(Npy, RefusesAFileCutAnywhereOrGrown) {
  const std::string whole = read_file(saved_by_numpy("version-2.npy"));
  for (std::size_t size = 6; size < whole.size(); ++size) {
    EXPECT_THAT([&] { parse_npy_header(whole.substr(0, size), size, f32); },
                ThrowsMessage<InputError>(HasSubstr("cut short")));
  }
  EXPECT_THROW(parse_npy_header(whole + whole, 2 * whole.size(), f32), InputError);
}

TEST(Npy, RefusesAShapeWhoseProductWraps) {
  const std::string file = replace_all(read_file(saved_by_numpy("version-1.npy")), "(2, 3), }" + std::string(18, ' '),
                                       "(2, 9223372036854775811), }");
  EXPECT_THAT([&] { parse_npy_header(file, file.size(), f32); },
              ThrowsMessage<InputError>(HasSubstr("shape is damaged")));
}

}  // namespace
}  // namespace warpcheck
