#include <set>

#include "cli/planted.hpp"

namespace warpcheck::kit {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Queries = Planted;

std::set<std::string> distinct(const Rows& rows, const char* field) {
  std::set<std::string> values;
  for (const json& row : rows) values.insert(row.at(field).get<std::string>());
  return values;
}

TEST_F(Queries, BlameSaysItInWords) {
  EXPECT_THAT(text({"blame", "by-toolkit"}),
              HasSubstr("fails with toolkit 12.10.1 on all 4 GPUs; last good 12.9.1; the machine code changed"));
  EXPECT_THAT(text({"blame", "by-driver"}), HasSubstr("fails under driver 580.65 on 2 of 4 GPUs; last good 570.26"));
  EXPECT_THAT(text({"blame", "confounded"}),
              AllOf(HasSubstr("cannot tell device_name from device"),
                    HasSubstr("find another A30 and run: warpcheck run confounded --toolkit 12.9 --arch sm_80")));
  EXPECT_THAT(text({"blame", "by-driver", "--run", "night-6"}), HasSubstr("nothing has failed"));
}

TEST_F(Queries, BlameRowsHoldTheDocumentedFields) {
  const json row = rows({"blame", "by-driver"}).at(0);
  EXPECT_EQ(row["factors"], json({"driver"}));
  EXPECT_EQ(row["bad"], json::parse(R"({"driver": ["580.65"]})"));
  EXPECT_EQ(row["good"], json::parse(R"({"driver": ["570.26"]})"));
  EXPECT_EQ(row["cases"], json({"by-driver"}));
  EXPECT_EQ(rows({"blame", "confounded"}).size(), 2);
}

TEST_F(Queries, RegressionsDriftAndFlakyNameWhatWasPlanted) {
  json row = rows({"regressions", "by-driver"}).at(0);
  row.erase("detail");
  EXPECT_EQ(row, json::parse(R"({"kind": "status", "case_name": "by-driver", "toolkit": "12.9", "arch": "sm_80",
    "device": "GPU-2", "driver_name": null, "last_good_run": "night-6", "first_bad_run": "night-7", "changed": ["driver"],
    "changes": [{"field": "driver", "from": "570.26", "to": "580.65"}]})"));
  EXPECT_THAT(text({"regressions"}), HasSubstr("last good night-6, first bad night-7; changed: driver"));
  EXPECT_THAT(rows({"drift"}), ElementsAre(json::parse(R"({"case_name": "math/erf[n=1,m=2]", "factor": "toolkit",
    "from": "12.9.1", "to": "12.10.1", "max_ulp_before": 2, "max_ulp_after": 1})")));
  EXPECT_THAT(text({"drift"}), HasSubstr("2 → 1 ulp"));
  EXPECT_THAT(text({"flaky"}),
              AllOf(HasSubstr("math/erf"), HasSubstr("GPU-1 (A100 on node1)"), Not(HasSubstr("GPU-0"))));
  EXPECT_EQ(rows({"flaky"}).at(0)["rate"], 2.0 / 64);
}

TEST_F(Queries, HistoryShowAndDiffFollowACase) {
  EXPECT_THAT(text({"history", "by-driver"}),
              AllOf(HasSubstr("......FF  12.9, 12.10 · sm_80 · 2 models"), HasSubstr("driver 570.26 → 580.65")));
  EXPECT_THAT(distinct(rows({"history", "by-driver", "--last", "2"}), "run"), ElementsAre("night-7", "night-8"));
  EXPECT_THAT(distinct(rows({"show", "by-driver"}), "run"), ElementsAre("night-8"));
  EXPECT_THAT(text({"show", "by-driver"}), AllOf(HasSubstr("| second line"), Not(HasSubstr("\x1b")),
                                                 HasSubstr("warpcheck run by-driver --toolkit 12.9 --arch sm_80")));
  const Rows broke = rows({"diff", "night-6", "night-7"});
  EXPECT_EQ(broke.size(), 4);
  EXPECT_THAT(distinct(broke, "kind"), ElementsAre("broke"));
  EXPECT_THAT(distinct(rows({"diff", "night-7", "night-6"}), "kind"), ElementsAre("mended"));
  EXPECT_THAT(text({"diff", "night-6", "latest"}), HasSubstr("driver 570.26 → 580.65 on node2"));
  EXPECT_EQ(rows({"runs", "--last", "1"}).at(0)["fail"], 12);
  EXPECT_EQ(rows({"runs", "by-toolkit", "--run", "night-2"}).at(0)["results"], 8);
}

TEST_F(Queries, ChooseAsRunDoes) {
  const auto chosen = [&](Words words, const char* field) {
    words.insert(words.begin(), "show");
    return distinct(rows(words), field);
  };
  EXPECT_THAT(chosen({"by-*"}, "case_name"), ElementsAre("by-driver", "by-toolkit"));
  for (const char* name : {"math", "math/erf", "math/erf[n=1,m=2]"}) {
    EXPECT_THAT(chosen({name}, "case_name"), ElementsAre("math/erf[n=1,m=2]"));
  }
  EXPECT_THAT(chosen({"*", "--toolkit", "12.1"}, "toolkit"), ElementsAre());
  EXPECT_THAT(chosen({"*", "--toolkit", "12.10.1"}, "toolkit"), ElementsAre("12.10"));
  EXPECT_THAT(chosen({"*", "--device", "A1*", "--exclude-device", "GPU-1"}, "device"), ElementsAre("GPU-0", "GPU-2"));
  EXPECT_THAT(chosen({"*", "--arch", "sm_90"}, "arch"), ElementsAre());
  EXPECT_THAT(chosen({"*", "--run", "night-2"}, "run"), ElementsAre("night-2"));
  EXPECT_THAT(chosen({"*", "--label", "other"}, "run"), ElementsAre());

  box.add_case("by-driver", "tags: [fp64]\nsource: '__global__ void k() {}'");
  EXPECT_THAT(chosen({"cases/by-driver.yaml"}, "case_name"), ElementsAre("by-driver"));
  EXPECT_THAT(chosen({"cases"}, "case_name"), ElementsAre("by-driver"));
  EXPECT_THAT(chosen({"*", "--tag", "fp64"}, "case_name"), ElementsAre("by-driver"));
  EXPECT_THAT(chosen({"by-*", "--exclude-tag", "fp64"}, "case_name"), ElementsAre("by-toolkit"));
  EXPECT_THAT(text({"history", "by-drivr"}), HasSubstr("did you mean 'by-driver'"));
}

TEST_F(Queries, BadUsageIsExitTwoAndCreatesNothing) {
  for (const Words& query : std::vector<Words>{{"runs"},
                                               {"history", "a"},
                                               {"show", "a"},
                                               {"diff", "a", "b"},
                                               {"regressions"},
                                               {"blame"},
                                               {"drift"},
                                               {"flaky"},
                                               {"gate"},
                                               {"export"},
                                               {"prune"},
                                               {"sql", "SELECT 1"},
                                               {"report", "-o", "absent"}}) {
    Words words = query;
    words.insert(words.end(), {"--db", "absent/history.db"});
    EXPECT_EQ(box.warpcheck(words).exit_code, 2) << query.front();
  }
  EXPECT_FALSE(fs::exists(box / "absent"));
  EXPECT_THAT(box.warpcheck({"diff", "night", "latest"}).errors, HasSubstr("ambiguous"));
  EXPECT_THAT(box.warpcheck({"blame", "--device", "0"}).errors, HasSubstr("UUID or name"));
  EXPECT_EQ(box.warpcheck({"export", "-o", "warpcheck.db"}).exit_code, 2);
  EXPECT_EQ(box.warpcheck({"prune", "--keep-runs", "0"}).exit_code, 2);
  EXPECT_EQ(rows({"runs"}).size(), 8);
}

TEST_F(Queries, AnExportImportsAsTheSameHistory) {
  text({"export", "-o", "out/all.jsonl"});
  box.write("bad.jsonl", "{}\n");
  const Outcome outcome = box.warpcheck({"import", "bad.jsonl", "out/all.jsonl", "--db", "copy.db"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("bad.jsonl:1:"));
  EXPECT_EQ(text({"export", "--db", "copy.db"}), read_file(box / "out/all.jsonl"));
  EXPECT_EQ(rows({"export"}), box.sql("SELECT * FROM results ORDER BY run, case_name, toolkit COLLATE version, "
                                      "device_name COLLATE version, device"));
}

TEST_F(Queries, PruneDropsOnlyWhatItIsTold) {
  box.use_empty_cache();
  EXPECT_EQ(rows({"prune", "--keep-runs", "3", "--dry-run"}).at(0)["results"], 200);
  EXPECT_EQ(rows({"runs"}).size(), 8);
  EXPECT_THAT(text({"prune", "--keep-runs", "3"}), HasSubstr("dropped 5 runs"));
  EXPECT_THAT(distinct(rows({"runs"}), "run"), ElementsAre("night-6", "night-7", "night-8"));
}

TEST(TheCache, LiesInTheUsersCacheFolder) {
  Sandbox box;
  box.environment["WARPCHECK_CACHE"] = std::nullopt;
  box.environment["XDG_CACHE_HOME"] = box / "caches";
  box.add_copy_case("copy");
  EXPECT_EQ(box.warpcheck({"build", "--arch=sm_90"}).exit_code, 0);
  EXPECT_FALSE(fs::is_empty(box / "caches/warpcheck"));
}

TEST(RealResults, BlameDatesTheMax3BugAndDriftFindsBothChangesOfErf) {
  const Sandbox box;
  box.warpcheck({"import", source_folder() / "harness/tests/fixtures/h200-ten-toolkits.jsonl"});
  EXPECT_THAT(box.warpcheck({"blame", "toolkit-bugs/max3-negated"}).output,
              HasSubstr("toolkit 12.6.85 and later on the only GPU; last good 12.4.131; the machine code changed"));
  const Rows drift = box.warpcheck({"drift", "--json"}).rows();
  EXPECT_THAT(distinct(drift, "case_name"), ElementsAre("math/unary[fn=erff]"));
  EXPECT_THAT(distinct(drift, "to"), ElementsAre("12.1.105", "13.2.51"));
}

}  // namespace
}  // namespace warpcheck::kit
