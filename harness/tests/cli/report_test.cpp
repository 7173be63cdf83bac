#include "cli/planted.hpp"
#include "report/result_words.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using HtmlReport = Planted;

// Uses the page as a person would, and leaves what it saw in the document.
constexpr std::string_view visit_script = R"(<script>
(async () => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const seen = {headings: texts("#overview h2").map((text) => text.split(" ")[0]), toolkits: texts("#grid th[scope=col]"),
                drivers: texts("#grid th.driver"), all: texts("#cases a").length};
  const search = (words) => {
    byId("search").value = words;
    byId("search").dispatchEvent(new Event("input"));
    return texts("#cases a");
  };
  seen.searched = search("BY-*kit");
  search("");
  document.querySelector("#grid button").click();
  seen.inCell = texts("#cases a");
  seen.fixed = texts("#fixed a");
  seen.trends = texts("#trends b");
  const follow = (link) => new Promise((resolve) => {
    addEventListener("hashchange", resolve, {once: true});
    link.click();
  });
  byId("status").value = "flaky";
  await follow([...document.querySelectorAll("#runs a")].find((link) => link.textContent === "night-3"));
  seen.flakyInNight3 = texts("#cases a");
  document.querySelector(".card a").click();
  while (!document.querySelector("#case svg")) await new Promise((resolve) => setTimeout(resolve, 10));
  Object.assign(seen, {name: texts("#case h1"), lanes: texts(".timeline canvas").length,
                       lines: texts("#case .plot path").length, evidence: texts("#case pre")[0],
                       injected: texts("img, pre b").length, title: document.title});
  document.body.textContent = `SEEN${encodeURIComponent(JSON.stringify(seen))}END`;
})();
</script>)";

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '%' ? 3 : 1) {
    plain += text[i] == '%' ? static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16)) : text[i];
  }
  return plain;
}

json seen_in_chromium(const Sandbox& box, std::string_view script) {
  box.write("site/visit.html", read_file(box / "site/index.html").append(script));
  const Outcome browser =
      box.execute({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
                   "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + (box / "profile").string(),
                   "--virtual-time-budget=60000", "--dump-dom", "file://" + (box / "site/visit.html").string()});
  const auto start = browser.output.find("SEEN%");
  if (start == std::string::npos) throw std::runtime_error(browser.errors);
  return json::parse(percent_decoded(browser.output.substr(start + 4, browser.output.rfind("END") - start - 4)));
}

TEST_F(HtmlReport, LeadsWithWhatIsNewlyBrokenAndNeedsNoNetwork) {
  text({"report", "-o", "site"});
  const std::string page = read_file(box / "site/index.html");
  EXPECT_THAT(page, testing::ContainsRegex("Newly broken.*the one card GPU-0.*Still failing"));
  EXPECT_THAT(replace_all(page, "http://www.w3.org/2000/svg", ""),
              AllOf(Not(HasSubstr("://")), Not(HasSubstr("<img")), HasSubstr("toolkit 12.9.1 → 12.10.1")));
  text({"report", "-o", "site", "--label", "none"});
  EXPECT_THAT(read_file(box / "site/index.html"), HasSubstr("no such runs"));
  EXPECT_TRUE(fs::is_empty(box / "site/warpcheck-cases"));
}

TEST_F(HtmlReport, WorksInChromiumFromAFile) {
  if (!find_program("chromium")) GTEST_SKIP() << "there is no chromium";
  text({"report", "-o", "site"});
  const json seen = seen_in_chromium(box, visit_script);
  EXPECT_EQ(
      seen,
      json({{"fixed", json::array()},
            {"trends", {"Pass rate"}},
            {"flakyInNight3", {"math/erf[n=1,m=2]"}},
            {"headings", {"Newly", "Still", "Fixed", "Runs", "Slowest", "Toolkit", "Outputs", "Flaky", "Can", "Cases"}},
            {"toolkits", {"12.9.1", "12.10.1"}},
            {"drivers", {"driver 570.26", "driver 580.65"}},
            {"all", 5},
            {"searched", {"by-toolkit"}},
            {"inCell", {awkward_name}},
            {"name", {awkward_name}},
            {"lanes", 4},
            {"lines", 12},
            {"evidence", "error: ]]> <b>bold</b> | `a` \uFFFD\uFFFD\nsecond line"},
            {"injected", 0},
            {"title", "warpcheck: night-8 failed"}}));
}

TEST(HtmlReportOfASuite, ShowsTheAssertionTheLogsWhatWasFixedAndTheTimes) {
  if (!find_program("chromium")) GTEST_SKIP() << "there is no chromium";
  const Sandbox box;
  std::string lines;
  for (int night = 1; night <= 3; ++night) {
    for (const std::string test : {"breaks", "heals", "quick", "slow"}) {
      json row{{"run", fmt::format("night-{}", night)},
               {"started", fmt::format("2026-03-0{}T02:00:00Z", night)},
               {"case_name", "unit::" + test},
               {"device", "GPU-0"},
               {"device_name", "A100"},
               {"status", "pass"},
               {"duration_ms", test == "slow" ? 9000 : 1000}};
      if ((test == "breaks" && night == 3) || (test == "heals" && night < 3)) {
        row.update({{"status", "fail"},
                    {"cause", "mismatch"},
                    {"detail", "def test():\nE   assert 1 == 2"},
                    {"output", fmt::format("{} in night {}", test, night)}});
      }
      lines += row.dump() + '\n';
    }
    // This one only stops being checked where it failed.
    for (const std::string toolkit : {"12.9", "13.0"}) {
      json row{{"run", fmt::format("night-{}", night)},
               {"started", fmt::format("2026-03-0{}T02:00:00Z", night)},
               {"case_name", "hides"},
               {"toolkit", toolkit},
               {"device", "GPU-0"},
               {"device_name", "A100"},
               {"status", "pass"}};
      if (toolkit == "12.9")
        row.update({{"status", night < 3 ? "fail" : "skip"}, {"cause", night < 3 ? "mismatch" : "requires"}});
      lines += row.dump() + '\n';
    }
  }
  box.write("nights.jsonl", lines);
  ASSERT_EQ(box.warpcheck({"import", "nights.jsonl"}).exit_code, 0);
  ASSERT_EQ(box.warpcheck({"report", "-o", "site"}).exit_code, 0);
  const json seen = seen_in_chromium(box, R"(<script>
(async () => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const seen = {evidence: texts(".card pre"), fixed: texts("#fixed a"), slowest: texts("#slowest td").slice(0, 2),
                time: texts("#runs td")[4], folded: texts("#cases a")};
  document.querySelector("#cases .folder").click();
  seen.unfolded = texts("#cases a").length;
  document.querySelector("#fixed a").click();
  while (!document.querySelector("#case .card")) await new Promise((resolve) => setTimeout(resolve, 10));
  seen.log = document.querySelector("#case .card a").getAttribute("href");
  document.body.textContent = `SEEN${encodeURIComponent(JSON.stringify(seen))}END`;
})();
</script>)");
  EXPECT_EQ(seen, json({{"evidence", {"assert 1 == 2"}},
                        {"fixed", {"unit::heals"}},
                        {"slowest", {"unit::slow", "9 s"}},
                        {"time", "12 s"},
                        {"folded", {"unit::breaks", "hides"}},
                        {"unfolded", 5},
                        {"log", "warpcheck-cases/1.txt?night-3"}}));
  EXPECT_THAT(read_file(box / "site/warpcheck-cases/1.txt"), HasSubstr("heals in night 1"));
}

TEST(HtmlReportOfCiJobs, LinksEachRunToItsJobAndItsOwnCommit) {
  if (!find_program("chromium")) GTEST_SKIP() << "there is no chromium";
  Sandbox box;
  box.use_fake_gpus("9.0");
  box.add_copy_case("copy");
  const auto run_in = [&](Words words) {
    words.insert(words.begin(), "env");
    words.insert(words.end(), {build_folder() / "warpcheck", "run", "--revision=abc123"});
    EXPECT_EQ(box.execute(words).exit_code, 0);
  };
  run_in({"BUILD_URL=javascript:alert(1)"});
  run_in({"BUILD_URL=http://jenkins.example/1"});
  run_in({"CI_JOB_URL=https://lab.example/2", "CI_PROJECT_URL=https://lab.example/p", "CI_COMMIT_SHA=fff000"});
  run_in({"CI_JOB_URL=https://lab.example/3", "CI_PROJECT_URL=https://lab.example/p", "CI_COMMIT_SHA=abc123"});
  run_in(
      {"GITHUB_RUN_ID=4\"><b>", "GITHUB_SERVER_URL=https://hub.example", "GITHUB_REPOSITORY=a/b", "GITHUB_SHA=abc123"});
  ASSERT_EQ(box.warpcheck({"report", "-o", "site"}).exit_code, 0);
  const json seen = seen_in_chromium(box, R"(<script>
const links = [...document.links].map((link) => link.getAttribute("href")).filter((href) => href[0] !== "#");
document.body.textContent = `SEEN${encodeURIComponent(JSON.stringify(links))}END`;
</script>)");
  const std::string commit = "https://hub.example/a/b/commit/abc123";
  const std::string job = "https://hub.example/a/b/actions/runs/4\"><b>";
  EXPECT_EQ(seen, json({commit, job, commit, job, "https://lab.example/p/-/commit/abc123", "https://lab.example/3",
                        "https://lab.example/2", "http://jenkins.example/1"}));
}

TEST(Headline, IsTheAssertionWhereTheFrameworkPrintsOne) {
  EXPECT_EQ(headline_of("out: 2 of 8 elements differ\nfirst: an error"), "out: 2 of 8 elements differ");
  EXPECT_EQ(headline_of("def test():\n>   assert a == 2\nE   assert 1 == 2\nE    + where"), "assert 1 == 2");
  EXPECT_EQ(headline_of("ctest says that the test failed\noutput:\n  t.cu:3: Failure\n  Value of: f()\n    Actual: 1\n "
                        " [  FAILED  ] A.b"),
            "Value of: f() / Actual: 1");
  EXPECT_EQ(headline_of("ctest says that the test failed\noutput:\n  Adding\n  Verification failed at 0!\n  Done"),
            "Verification failed at 0!");
  EXPECT_EQ(headline_of("def test():\nE   AssertionError: \nE   Not equal to tolerance\nE   more"),
            "AssertionError: / Not equal to tolerance");
  EXPECT_EQ(headline_of("timed out after 60 s\noutput:\n  t.cu:3: Failure\n  Value of: f()"), "timed out after 60 s");
  EXPECT_EQ(headline_of("ctest says that the test failed\n  Note: Google Test filter = Fails.X\n  [ RUN ] Fails.X\n  "
                        "max error 0\n  FAILED: 3 > 0"),
            "FAILED: 3 > 0");
  EXPECT_EQ(headline_of("ctest says that the test failed\noutput:\n  Adding"), "ctest says that the test failed");
}

}  // namespace
}  // namespace warpcheck::kit
