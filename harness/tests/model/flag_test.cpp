#include "model/flag.hpp"

#include <gmock/gmock.h>

namespace warpcheck {

using testing::ElementsAre;

TEST(Flags, EachSpellingOfAnOptionGivesItsValues) {
  const std::vector<std::string> words{"-Ia",        "-I",      "b",        "-I=c,d", "--include-path", "e",
                                       "-Xcompiler", "-O2,-If", "-isystem", "g",      "-DI=-Ih"};
  EXPECT_THAT(flag_values(words, {Flag::Kind::include_folder}), ElementsAre("a", "b", "c", "d", "e", "f"));
  EXPECT_EQ(words_of(parse_flags(words)), words);
}

TEST(Flags, AValueOrALongerNameIsNotTakenForAnOption) {
  EXPECT_THAT(flag_values({"-lineinfo", "-Xptxas", "-lx", "-lm", "-l:libd.a"}, {Flag::Kind::library}),
              ElementsAre("m", ":libd.a"));
  EXPECT_FALSE(has_flag({"-Xcompiler", "-G"}, Flag::Kind::line_info));
  EXPECT_TRUE(asks_for_separate_compilation({"-rdc", "true"}));
  EXPECT_FALSE(asks_for_separate_compilation({"-rdc=false", "-DX=-rdc=true"}));
}

TEST(Flags, ANewValueKeepsTheSpelling) {
  const std::vector<Flag> flags = parse_flags({"-Ia", "--include-path", "a", R"(-DL=1\,2,M)"});
  EXPECT_THAT(words_of({flags[0].with_value("b"), flags[1].with_value("b")}),
              ElementsAre("-Ib", "--include-path", "b"));
  EXPECT_THAT(flags[2].values(), ElementsAre("L=1,2", "M"));
}

}  // namespace warpcheck
