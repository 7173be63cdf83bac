#include <future>

#include "history/store/database.hpp"
#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class NetworkHistory : public testing::Test, protected Sandbox {
 protected:
  NetworkHistory() {
    use_fake_gpus("9.0");
    add_case("a", "program: {command: 'true'}");
  }

  // From here on, every file seems to lie on NFS.
  void mount() {
    write("nfs.c", R"(#include <sys/vfs.h>
int statfs(const char* path, struct statfs* about) { about->f_type = 0x6969; return 0; })");
    ASSERT_EQ(execute({"cc", "-shared", "-fPIC", "nfs.c", "-o", "nfs.so"}).exit_code, 0);
    environment["LD_PRELOAD"] = path() / "nfs.so";
    environment["ASAN_OPTIONS"] = "verify_asan_link_order=0";
  }

  std::string journal_mode() const { return execute({"sqlite3", "warpcheck.db", "PRAGMA journal_mode"}).output; }
};

TEST_F(NetworkHistory, RunsAndQueriesShareItWithoutAWriteAheadLog) {
  mount();
  std::vector<std::future<Outcome>> runs(6);
  for (auto& each : runs) each = std::async(std::launch::async, [&] { return run({"--fail-on", "new"}); });
  for (auto& each : runs) {
    const Outcome outcome = each.get();
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
  }
  EXPECT_EQ(sql("SELECT * FROM results").size(), runs.size());
  for (const Words& command :
       {Words{"run", "--resume", "latest"}, {"report", "-o", "report.html"}, {"prune", "--keep-runs", "1"}})
    EXPECT_EQ(warpcheck(command).exit_code, 0) << command[0];

  // To the file server, the disk is local.
  environment.erase("LD_PRELOAD");
  EXPECT_EQ(run().exit_code, 0);
  EXPECT_EQ(journal_mode(), "delete\n");
}

TEST_F(NetworkHistory, AnEarlierLogIsEndedOnceNobodyUsesIt) {
  run();
  EXPECT_EQ(journal_mode(), "wal\n");
  mount();
  {
    const HistoryDatabase reader(path() / "warpcheck.db", HistoryDatabase::Access::read);
    const Outcome refused = run();
    EXPECT_EQ(refused.exit_code, 3);
    EXPECT_THAT(refused.errors, HasSubstr("move it to a local disk"));
  }
  EXPECT_EQ(run().exit_code, 0);
  EXPECT_EQ(journal_mode(), "delete\n");
  EXPECT_EQ(sql("SELECT * FROM results").size(), 2);
}

}  // namespace
}  // namespace warpcheck::kit
