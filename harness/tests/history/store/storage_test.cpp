#include <sys/resource.h>

#include <csignal>
#include <limits>
#include <thread>

#include "history/made_up.hpp"
#include "history/store/lane_bounds.hpp"

namespace warpcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Storage = MadeUpHistory;

void run_foreign_sql(const fs::path& file, const char* sql) {
  sqlite3* connection = nullptr;
  sqlite3_open(file.c_str(), &connection);
  ASSERT_EQ(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(connection);
}

TEST_F(Storage, EveryFieldComesBack) {
  Result full = with_status(sound_result("a'); DROP TABLE cases;--"), Status::fail);
  full.detail = "two\nlines";
  full.max_ulp = std::numeric_limits<std::int64_t>::max();
  full.toolkit = "12.10";
  full.case_name += "::" + (full.test = "ns::sorts");
  full.duration_ms = 0.1;
  Result bare{
      .run = full.run, .started = full.started, .label = full.label, .revision = full.revision, .case_name = "b"};
  store({full, bare});
  EXPECT_THAT(stored(), ElementsAre(full, bare));
  EXPECT_EQ(open().prepare("SELECT count(*) FROM results WHERE device IS NULL AND cause IS NULL").find(), 1);
}

TEST_F(Storage, EveryStatusAndFormOfHashComesBack) {
  std::vector<Result> results;
  const std::array hashes{"", "0", "00", "0123456789abcdef", "ABCD", "1e10", "12", "not hex"};
  for (const Status status : all_statuses) {
    results.push_back(with_status(sound_result(std::string(name_of(status))), status));
    results.back().output_hash = hashes.at(id_of(status));
  }
  store(results);
  EXPECT_EQ(stored(), results);
}

TEST_F(Storage, TheViewHasTheFieldsOfARecord) {
  store({sound_result()});
  const auto database = open();
  const auto view = database.prepare("SELECT * FROM results");
  ASSERT_EQ(sqlite3_column_count(view.get()), result_columns.size());
  int column = 0;
  for (const ResultField& field : result_columns) EXPECT_EQ(sqlite3_column_name(view.get(), column++), field.name);
}

TEST_F(Storage, AVerdictReplacesAnErrorAndAPassNeverHidesAFailure) {
  store(
      {with_status(sound_result("a"), Status::error), with_status(sound_result("b"), Status::fail), sound_result("c")});
  store({sound_result("a"), sound_result("b"), with_status(sound_result("c"), Status::flaky)});
  EXPECT_EQ(find_run(open(), "latest").counts.text(), "1 pass, 1 fail, 1 flaky");
  EXPECT_EQ(stored().at(0), sound_result("a"));
}

TEST_F(Storage, AnOutputComesBackByteForByteAndGoesWithItsResult) {
  Result error = with_status(sound_result("suite::\xff"), Status::error);
  error.output = std::string("a\0\xff\n", 4);
  Result failure = with_status(error, Status::fail);
  failure.output = "another";
  Recorder recorder(file);
  recorder.write({error});
  EXPECT_EQ(stored().at(0).output, "");
  EXPECT_EQ(recorder.output_of(error), error.output);
  recorder.write({failure, error});
  EXPECT_EQ(recorder.output_of(stored().at(0)), "another");
  failure.host = "node2";
  EXPECT_EQ(recorder.output_of(failure), "");
  run_foreign_sql(file, "UPDATE result_outputs SET output = substr(output, 1, 9)");
  EXPECT_THAT(recorder.output_of(error), HasSubstr("damaged"));
  recorder.remove(stored());
  EXPECT_EQ(open().prepare("SELECT count(*) FROM result_outputs").find(), 0);
}

TEST_F(Storage, TheMigrationSplitsNamesAsTheReaderOfRecordsDoes) {
  run_foreign_sql(file, read_file(WARPCHECK_SOURCE_DIR "/harness/tests/fixtures/database-2.sql").c_str());
  run_foreign_sql(file,
                  "WITH RECURSIVE letters(c) AS (VALUES ('é'), (':'), ('['), (']')), "
                  "names(name) AS (VALUES ('') UNION ALL SELECT name || c FROM names, letters WHERE length(name) < 7) "
                  "INSERT INTO cases (name) SELECT name FROM names;"
                  "UPDATE result_rows SET attempts = 2 WHERE lane IN (SELECT id FROM lanes WHERE case_id = 1)");
  const auto database = open();
  int names = 0;
  for (auto rows = database.prepare("SELECT name, test FROM cases"); rows.next(); ++names)
    ASSERT_EQ(rows.view(1), TestId::of(rows.view(0)).test) << rows.view(0);
  EXPECT_GT(names, 20'000);
  EXPECT_EQ(database.prepare("SELECT count(*) FROM lanes WHERE statuses_seen & ?").find(LaneBounds::retry_bit), 2);
}

TEST_F(Storage, ARunIsCompleteOnlyWhenEveryPartIs) {
  Result other = sound_result();
  other.device = "GPU-1";
  store(part_for(sound_result(), RunState::running));
  store(part_for(other, RunState::running));
  store(part_for(other, RunState::complete));
  EXPECT_EQ(find_run(open(), "latest").state, RunState::running);
  store(part_for(sound_result(), RunState::interrupted));
  EXPECT_EQ(find_run(open(), "latest").state, RunState::interrupted);
  store(part_for(sound_result(), RunState::complete));
  EXPECT_EQ(find_run(open(), "latest").state, RunState::complete);
  EXPECT_EQ(parts_of(open(), find_run(open(), "latest")).size(), 2);
}

TEST_F(Storage, ConcurrentRunsLoseNothing) {
  std::vector<std::jthread> runs;
  for (int night = 1; night <= 8; ++night) {
    runs.emplace_back([&, night] {
      Recorder recorder(file);
      for (int i = 0; i < 20; ++i) recorder.write(std::vector{sound_result(std::to_string(i), night)});
    });
  }
  runs.clear();
  EXPECT_EQ(open().prepare("SELECT count(*) FROM results").find(), 160);
  EXPECT_EQ(open().prepare("SELECT count(*) FROM lanes WHERE lowest_run = 1 AND highest_run = 8").find(), 20);
}

TEST_F(Storage, AnOpenQueryDoesNotHoldUpARun) {
  store({sound_result("a")});
  const auto reader = open();
  EXPECT_EQ(reader.prepare("SELECT count(*) FROM results").find(), 1);
  store({sound_result("b")});
  EXPECT_EQ(reader.prepare("SELECT count(*) FROM results").find(), 1);
  EXPECT_EQ(stored().size(), 2);
}

TEST_F(Storage, AFullDiskIsAHostErrorAndTheRecorderRecovers) {
  Recorder recorder(file);
  Result large = sound_result("large");
  large.detail.assign(1 << 20, 'x');
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{1 << 19, limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(recorder.write(std::vector{sound_result(), large}), HostError);
  setrlimit(RLIMIT_FSIZE, &limit);
  recorder.write(std::vector{large});
  EXPECT_THAT(stored(), ElementsAre(large));
}

TEST_F(Storage, AQueryNeverCreatesADatabase) {
  EXPECT_THAT(input_error_of([&] { open(); }), HasSubstr("no history"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(Storage, OtherFilesAreRefusedUntouched) {
  store({sound_result()});
  run_foreign_sql(file, "PRAGMA user_version = 99");
  run_foreign_sql(folder / "other.db", "CREATE TABLE results (x)");
  write_file(folder / "notes.db", std::string(500, 'n'));
  for (const auto& [name, complaint] : std::map<std::string, std::string>{
           {"history.db", "later version"}, {"other.db", "another program"}, {"notes.db", "not a database"}}) {
    const fs::path path = folder / name;
    const std::string before = read_file(path);
    EXPECT_THAT(input_error_of([&] { Recorder{path}; }), HasSubstr(complaint));
    EXPECT_THAT(input_error_of([&] { HistoryDatabase(path, HistoryDatabase::Access::read); }), HasSubstr(complaint));
    EXPECT_EQ(read_file(path), before);
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 3);
}

TEST_F(Storage, APathMayHoldAnyCharacter) {
  file = folder / "a b?mode=memory#%41.db";
  store({sound_result()});
  EXPECT_TRUE(fs::exists(file));
}

TEST_F(Storage, ARunIsNamedByIdPrefixOrLatest) {
  store({sound_result("a", 20), sound_result("a", 10), sound_result("a", 11)});
  EXPECT_EQ(find_run(open(), "latest").name, "night-20");
  EXPECT_EQ(find_run(open(), "night-2").name, "night-20");
  EXPECT_THAT(input_error_of([&] { find_run(open(), "night-1"); }), HasSubstr("ambiguous"));
  EXPECT_THAT(input_error_of([&] { find_run(open(), "day"); }), HasSubstr("no run 'day'"));
  EXPECT_THAT(input_error_of([&] { find_run(open(), ""); }), HasSubstr("no run"));
}

}  // namespace
}  // namespace warpcheck
