#include "cli/planted.hpp"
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
  document.querySelector(".card a").click();
  while (!document.querySelector("#case svg")) await new Promise((resolve) => setTimeout(resolve, 10));
  Object.assign(seen, {name: texts("#case h1"), lanes: texts(".timeline canvas").length,
                       lines: texts(".plot path").length, evidence: texts("#case pre")[0],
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
  box.write("site/visit.html", read_file(box / "site/index.html").append(visit_script));
  const Outcome browser =
      box.execute({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
                   "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + (box / "profile").string(),
                   "--virtual-time-budget=60000", "--dump-dom", "file://" + (box / "site/visit.html").string()});
  const auto start = browser.output.find("SEEN%");
  ASSERT_NE(start, std::string::npos) << browser.errors;
  const json seen =
      json::parse(percent_decoded(browser.output.substr(start + 4, browser.output.rfind("END") - start - 4)));
  EXPECT_EQ(seen, json({{"headings", {"Newly", "Still", "Toolkit", "Outputs", "Flaky", "Can", "Cases"}},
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

}  // namespace
}  // namespace warpcheck::kit
