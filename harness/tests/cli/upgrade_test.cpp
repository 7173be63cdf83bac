#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using namespace kit;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Upgrade : public testing::Test, protected Sandbox {
 protected:
  // Imports one result for each case, toolkit and driver, after `plant` has changed it. It may drop one by clearing it.
  void add_night(int night, const std::function<void(json&)>& plant) const {
    std::string lines;
    for (const char* name : {"breaks", "mends", "drifts", "slows", "spills", "skips", "<b>steady"}) {
      for (const std::string toolkit : {"12.9.86", "13.5.37"}) {
        for (const std::string driver : {"580.178.04", "595.45.04"}) {
          json row{{"run", fmt::format("n{}", night)},
                   {"started", fmt::format("2026-11-{:02}T02:00:00Z", night)},
                   {"case_name", name},
                   {"case_hash", "a"},
                   {"toolkit", toolkit.substr(0, 4)},
                   {"toolkit_version", toolkit},
                   {"arch", "sm_90"},
                   {"device", "GPU-1"},
                   {"device_name", "H100"},
                   {"driver", driver},
                   {"driver_name", driver.starts_with("595") ? "595" : ""},
                   {"status", "pass"},
                   {"output_hash", "00"},
                   {"max_ulp", 1},
                   {"registers", 32},
                   {"spill_bytes", 0},
                   {"time_ms", 1 + 0.01 * (night % 3)}};
          plant(row);
          if (!row.empty()) lines += row.dump() + '\n';
        }
      }
    }
    write("night.jsonl", lines);
    ASSERT_EQ(warpcheck({"import", "night.jsonl"}).exit_code, 0);
  }

  static void worsen(json& row) {
    const std::map<std::string, json> changes{{"breaks", {{"status", "fail"}, {"cause", "mismatch"}}},
                                              {"drifts", {{"output_hash", "01"}, {"max_ulp", 3}}},
                                              {"slows", {{"time_ms", 7}}},
                                              {"spills", {{"spill_bytes", 8}}},
                                              {"skips", {{"status", "skip"}, {"cause", "requires"}}}};
    if (const auto change = changes.find(row["case_name"]); change != changes.end()) row.update(change->second);
  }

  int exit_code(const Words& words) const { return warpcheck(words).exit_code; }

  const std::map<std::string, std::string> case_by_setback{
      {"new", "breaks"}, {"coverage", "skips"}, {"slower", "slows"}, {"resources", "spills"}, {"drift", "drifts"}};
};

TEST_F(Upgrade, TwoToolkitsDifferInEveryWayAndTwoDriversInNone) {
  add_night(1, [](json& row) {
    if (row["toolkit"] == "13.5") worsen(row);
    if (row["toolkit"] == "12.9" && row["case_name"] == "mends")
      row.update({{"status", "xfail"}, {"cause", "mismatch"}});
  });
  const Outcome outcome = warpcheck({"diff", "toolkit=12.9", "toolkit=13", "--markdown", "m.md"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(first_line(outcome.output),
            "From toolkit 12.9.86 to toolkit 13.5.37? No: 1 test broke, 1 no longer checked, 1 slower, 1 with more "
            "registers or spills, 1 with other bits, 1 fixed.");
  for (const std::string& text : {outcome.output, read_file(path() / "m.md")})
    EXPECT_THAT(text, AllOf(HasSubstr("6.93× the time"), HasSubstr("1 → 3 ulp"), HasSubstr("0 → 8 bytes spilled")));
  for (const auto& [setback, name] : case_by_setback) {
    EXPECT_EQ(exit_code({"diff", "toolkit=12.9", "toolkit=13.5", name, "<b>steady", "--fail-on", setback}), 1)
        << setback;
    EXPECT_EQ(exit_code({"diff", "toolkit=12.9", "toolkit=13.5", name, "<b>steady", "--fail-on", "new"}),
              setback == "new" ? 1 : 0)
        << setback;
    EXPECT_EQ(warpcheck({"diff", "toolkit=12.9", "toolkit=13.5", name, "--json"}).rows().at(0)["setback"], setback);
  }
  EXPECT_THAT(warpcheck({"diff", "driver=system", "driver=595"}).output, HasSubstr("? Yes: nothing of note changed."));
  EXPECT_EQ(exit_code({"diff", "driver=580", "driver=595", "--fail-on", "new,slower,coverage"}), 0);
  EXPECT_EQ(exit_code({"diff", "driver=580", "driver=595", "--fail-on", "any"}), 1);
  EXPECT_EQ(exit_code({"diff", "toolkit=12.9", "toolkit=13.5", "skips", "--fail-on", "new"}), 3);
  for (const char* side : {"toolkit=11", "toolkit=12.9.86", "driver=595", "latest"})
    EXPECT_EQ(exit_code({"diff", "toolkit=12.9", side}), 2) << side;

  ASSERT_EQ(exit_code({"report", "-o", "site", "--diff", "toolkit=13.5", "toolkit=12.9"}), 0);
  EXPECT_THAT(read_file(path() / "site/index.html"), HasSubstr("warpcheck-upgrades/3.html"));
  EXPECT_THAT(read_file(path() / "site/warpcheck-upgrades/2.html"),
              AllOf(HasSubstr(">6.93×<"), HasSubstr("&lt;b&gt;steady"), Not(HasSubstr("<b>steady"))));
}

TEST_F(Upgrade, TwoModelsAreComparedEachOnItsOwnTarget) {
  add_night(1, [](json& row) {
    const bool is_new = row["driver_name"] == "595";
    row.update({{"driver_name", ""}, {"cc", "9.0"}});
    if (is_new)
      row.update(
          {{"device", "GPU-2"}, {"device_name", "NVIDIA B200"}, {"cc", "10.0"}, {"arch", "sm_100"}, {"time_ms", 0.5}});
  });
  EXPECT_THAT(warpcheck({"diff", "device_name=H100", "device_name=B200"}).output,
              HasSubstr("From H100 to NVIDIA B200? Yes: 7 tests faster."));
}

TEST_F(Upgrade, TheGateNamesEachSetbackAndFailsOnlyOnThoseAskedFor) {
  for (int night = 1; night <= 7; ++night) add_night(night, [](json&) {});
  add_night(8, [](json& row) {
    if (row["case_name"] != "breaks") worsen(row);
    if (row["case_name"] == "mends") row.clear();
  });
  EXPECT_EQ(exit_code({"gate", "n7", "--fail-on", "new,coverage,slower,resources,drift"}), 0);
  const Outcome plain = warpcheck({"gate", "--markdown", "m.md"});
  EXPECT_EQ(plain.exit_code, 0);
  EXPECT_THAT(plain.output, HasSubstr("pass → absent"));
  for (const auto& [setback, name] : case_by_setback) {
    if (setback == "new") continue;
    EXPECT_THAT(plain.output, HasSubstr(name));
    EXPECT_THAT(read_file(path() / "m.md"), HasSubstr(name));
    EXPECT_EQ(exit_code({"gate", "--fail-on", "new," + setback, "--junit", "j.xml"}), 1) << setback;
    EXPECT_THAT(read_file(path() / "j.xml"), HasSubstr("type=\"" + setback + "\""));
  }
  EXPECT_EQ(exit_code({"gate", "--fail-on", "any,new"}), 2);
}

TEST_F(Upgrade, WhatVariesByItselfIsNoSetback) {
  for (int night = 1; night <= 8; ++night)
    add_night(night, [&](json& row) {
      row.update({{"time_ms", night % 2 == 0 ? 1.5 : 1}, {"output_hash", std::to_string(night)}});
    });
  EXPECT_EQ(exit_code({"gate", "--fail-on", "slower,drift"}), 0);
}

TEST_F(Upgrade, APartialRunLosesNoCoverageAndAnotherTargetDoes) {
  use_fake_gpus("9.0");
  add_copy_case("a");
  add_copy_case("b");
  const auto run_against_whole = [&](Words words) {
    words.insert(words.end(), {"--fail-on", "coverage", "--baseline", "whole"});
    return run(words).exit_code;
  };
  ASSERT_EQ(run({"--run-id", "whole"}).exit_code, 0);
  EXPECT_EQ(run_against_whole({"a"}), 0);
  add_copy_case("b", "copy", "archs: [sm_80]");
  EXPECT_EQ(run_against_whole({"--device", "gpu"}), 1);
  EXPECT_EQ(warpcheck({"regressions", "--json"}).result("b")["kind"], "coverage");
  fs::remove(path() / "cases/b.yaml");
  EXPECT_EQ(run_against_whole({}), 1);
}

// Release 1.1 wrote these fixtures. Every later version must read them, so never rewrite them.
class SecondFormat : public testing::Test, protected Sandbox {
 protected:
  SecondFormat() {
    EXPECT_EQ(execute({"sqlite3", "warpcheck.db", "\n" + read_file(fixtures / "database-2.sql")}).exit_code, 0);
  }

  void expect_every_line_in(const std::string& database) const {
    const std::map<std::string, json> tests{{"copy", nullptr},
                                            {"wrong", nullptr},
                                            {"whole[fn=ns::sin]", nullptr},
                                            {"unit::adds", "adds"},
                                            {"unit::later", "later"},
                                            {"unit::ns::sorts[a::b]", "ns::sorts[a::b]"},
                                            {"suite[type=std::byte]::adds", "adds"},
                                            {"suite[type=std::byte]::later", "later"},
                                            {"suite[type=std::byte]::ns::sorts[a::b]", "ns::sorts[a::b]"}};
    const Rows exported = warpcheck({"export", "--db", database}).rows();
    Rows lines = parse_json_lines(read_file(record));
    ASSERT_EQ(exported.size(), lines.size());
    // An export's opening line is made from the closing one.
    lines.erase(lines.begin());
    for (json& line : lines) {
      if (line.contains("case_name")) line["test"] = tests.at(line["case_name"]);
      const auto has_its_fields = [&](const json& row) {
        json merged = row;
        merged.update(line);
        return merged == row;
      };
      EXPECT_TRUE(std::ranges::any_of(exported, has_its_fields)) << line;
    }
    EXPECT_EQ(warpcheck({"gate", "--db", database, "--json"}).rows().at(0)["gaps"], json::array());
  }

  const fs::path fixtures = source_folder() / "harness/tests/fixtures";
  const fs::path record = fixtures / "record-2.jsonl";
};

TEST_F(SecondFormat, TheDatabaseOpensWholeAndAgreesWithItsRecord) {
  expect_every_line_in("warpcheck.db");
  EXPECT_THAT(warpcheck({"import", record}).output, HasSubstr("0 results added to run fixture, 18 there already"));
}

TEST_F(SecondFormat, TheRecordImportsWhole) {
  ASSERT_EQ(warpcheck({"import", record, "--db", "new.db"}).exit_code, 0);
  expect_every_line_in("new.db");
}

TEST_F(SecondFormat, TheAcceptedFileStillCoversEachFailure) {
  configure("known: known.yaml");
  write("known.yaml", read_file(fixtures / "known-2.yaml"));
  const auto accepted = [&] { return warpcheck({"accept", "--why", "Again.", "--json"}).rows().at(0)["added"]; };
  EXPECT_EQ(accepted(), 0);
  write("known.yaml", "");
  EXPECT_EQ(accepted(), 8);
}

}  // namespace
}  // namespace warpcheck
