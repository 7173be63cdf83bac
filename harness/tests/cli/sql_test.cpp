
#include <unistd.h>

#include "cli/planted.hpp"
#include "model/result.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using Sql = Planted;

TEST_F(Sql, CannotWriteAnything) {
  const std::string before = read_file(box / "warpcheck.db");
  for (const char* query :
       {"DELETE FROM result_rows", "UPDATE cases SET name = id", "DROP VIEW results", "CREATE TEMP TABLE t (x)",
        "WITH one AS (SELECT 1) INSERT INTO cases (name) SELECT * FROM one", "SELECT 1; DELETE FROM tallies",
        "PRAGMA user_version = 7", "PRAGMA query_only = OFF", "PRAGMA journal_mode = DELETE", "COMMIT", "VACUUM",
        "VACUUM INTO 'other.db'", "ATTACH 'other.db' AS other", "UPDATE sqlite_master SET sql = ''", "ANALYZE main"}) {
    EXPECT_EQ(box.warpcheck({"sql", query}).exit_code, 2) << query;
  }
  EXPECT_EQ(read_file(box / "warpcheck.db"), before);
  EXPECT_FALSE(fs::exists(box / "other.db"));
}

TEST_F(Sql, KeepsTypesAndSortsVersions) {
  EXPECT_THAT(box.sql("SELECT 1 AS a, 2.5 AS a, NULL AS n, '1' AS t, x'00ff' AS b; -- a comment"),
              ElementsAre(json::parse(R"({"a": 1, "a:2": 2.5, "n": null, "t": "1", "b": "00ff"})")));
  EXPECT_EQ(text({"sql", "SELECT DISTINCT toolkit FROM results ORDER BY toolkit COLLATE version"}),
            "toolkit\n12.9\n12.10\n");
  EXPECT_THAT(box.warpcheck({"sql", "SELECT colour FROM results"}).errors, HasSubstr("no such column: colour"));
  EXPECT_THAT(box.warpcheck({"sql", "grid"}).errors, HasSubstr("latest-grid"));
}

TEST_F(Sql, EverySavedQueryGivesItsAnswerHereAndInPlainSqlite) {
  text({"import", source_folder() / "harness/tests/fixtures/record-1.jsonl"});
  const std::map<std::string, std::pair<std::size_t, json>> sizes_and_first_rows{
      {"latest-failures", {12, {{"case_name", "by-driver"}, {"status", "fail"}}}},
      {"latest-grid", {6, {{"toolkit_version", "12.9.1"}, {"passed", 9}, {"failed", 1}}}},
      {"pass-rate", {9, {{"run", "fixture"}, {"percent", 50.0}}}},
      {"slowest-cases", {10, {{"case_name", "math/erf[n=1,m=2]"}, {"slowest_ms", 2.5}}}},
      {"driver-rollout", {4, {{"host", "gpu-host"}, {"driver", "580.178.04"}}}},
      {"toolkits", {1, {{"run", "fixture"}, {"host_compiler", "g++ 12.2.0"}, {"flags", R"(["-lineinfo"])"}}}}};
  for (const auto& file : fs::directory_iterator(source_folder() / "results-schema/queries")) {
    const std::string name = file.path().stem();
    const auto& [size, first] = sizes_and_first_rows.at(name);
    const Rows answer = box.sql(name);
    ASSERT_EQ(answer.size(), size) << name;
    for (const auto& field : first.items()) EXPECT_EQ(answer.front().at(field.key()), field.value()) << name;
    const Outcome plain = box.execute({"sqlite3", "-json", "warpcheck.db", "\n" + read_file(file.path())});
    // The shell of SQLite 3.45 drops the backslash from a control character's escape.
    const std::string mended = replace_all(replace_all(plain.output, "\\u00", "u00"), "u00", "\\u00");
    EXPECT_EQ(json::parse(mended), json(answer)) << name;
  }
}

// Returns an export without the keys that later versions added, which must all be empty.
Rows with_the_keys_of(const Rows& record, Rows exported) {
  for (std::size_t n = 0; n < std::min(record.size(), exported.size()); ++n) {
    std::erase_if(exported[n].get_ref<json::object_t&>(), [&](const auto& field) {
      return !record[n].contains(field.first) && (field.second.empty() || field.second == 0);
    });
    if (record[n].contains("devices"))
      exported[n]["devices"] = with_the_keys_of(record[n]["devices"], exported[n]["devices"]);
  }
  return exported;
}

// A later version must go on reading both. Add fixtures when the format changes; never rewrite these.
TEST(StoredFormats, TheFirstDatabaseAndRecordStillRead) {
  const Sandbox box;
  const fs::path fixtures = source_folder() / "harness/tests/fixtures";
  const Rows record = parse_json_lines(read_file(fixtures / "record-1.jsonl"));
  ASSERT_EQ(box.execute({"sqlite3", "old.db", "\n" + read_file(fixtures / "database-1.sql")}).exit_code, 0);
  EXPECT_EQ(with_the_keys_of(record, box.warpcheck({"export", "--db", "old.db"}).rows()), record);
  EXPECT_EQ(box.warpcheck({"gate", "--db", "old.db", "--json"}).rows().at(0)["gaps"], json::array());
  EXPECT_EQ(box.warpcheck({"import", fixtures / "record-1.jsonl", "--db", "old.db", "--json"}).rows().at(0)["added"],
            0);
  box.warpcheck({"import", fixtures / "record-1.jsonl"});
  EXPECT_EQ(with_the_keys_of(record, box.warpcheck({"export"}).rows()), record);
}

TEST(StoredFormats, TheFirstDatabaseIsReadInAFolderThatCannotBeWritten) {
  const Sandbox box;
  const fs::path fixtures = source_folder() / "harness/tests/fixtures";
  const Rows record = parse_json_lines(read_file(fixtures / "record-1.jsonl"));
  make_folders(box / "archive");
  ASSERT_EQ(box.execute({"sqlite3", "archive/old.db", "\n" + read_file(fixtures / "database-1.sql")}).exit_code, 0);
  const std::string before = read_file(box / "archive/old.db");
  box.execute({"chmod", "-R", "a-w", "archive"});
  Words words = box.command({"export", "--db", "archive/old.db"}).words;
  // Root obeys permissions only once it has given up this capability.
  if (geteuid() == 0) words.insert(words.begin(), {"setpriv", "--bounding-set=-dac_override"});
  const Outcome outcome = box.execute(words);
  box.execute({"chmod", "-R", "u+w", "archive"});
  EXPECT_EQ(with_the_keys_of(record, outcome.rows()), record) << outcome;
  EXPECT_EQ(read_file(box / "archive/old.db"), before);
}

TEST(StoredFormats, AReaderWhoCannotWriteTheDatabaseLeavesNothingBesideIt) {
  const Sandbox box;
  box.warpcheck({"import", source_folder() / "harness/tests/fixtures/record-1.jsonl"});
  fs::permissions(box / "warpcheck.db", fs::perms::owner_read);
  Words words = box.command({"runs"}).words;
  if (geteuid() == 0) words.insert(words.begin(), {"setpriv", "--bounding-set=-dac_override"});
  EXPECT_EQ(box.execute(words).exit_code, 0);
  EXPECT_FALSE(fs::exists(box / "warpcheck.db-wal") || fs::exists(box / "warpcheck.db-shm"));
}

TEST(StoredFormats, TheSchemaDescribesEveryKeyAndCause) {
  const json schema = json::parse(read_file(source_folder() / "results-schema/result.schema.json"))["definitions"];
  const Sandbox box;
  box.warpcheck({"import", source_folder() / "harness/tests/fixtures/record-1.jsonl"});
  const Rows lines = box.warpcheck({"export"}).rows();
  ASSERT_FALSE(lines.empty());
  for (const json& line : lines) {
    const json& described = schema[line.contains("case_name") ? "result" : "part"]["properties"];
    // An empty output is left out.
    EXPECT_EQ(line.size(), described.size() - described.count("output"));
    for (const auto& field : line.items()) EXPECT_TRUE(described.contains(field.key())) << field.key();
  }
  json causes = json::array();
  for (int cause = 1; cause <= static_cast<int>(Cause::host); ++cause)
    causes.push_back(name_of(static_cast<Cause>(cause)));
  causes.push_back(nullptr);
  EXPECT_EQ(schema["result"]["properties"]["cause"]["enum"], causes);
}

}  // namespace
}  // namespace warpcheck::kit
