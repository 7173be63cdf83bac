#pragma once

#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {

// A name that is markup in HTML, XML, Markdown, SQL and a shell.
inline const std::string awkward_name = "odd/<img src=x onerror=document.title='run'></script>&\"'`|*é[n=0.5]";
inline const std::string awkward_detail = "\x1b[31merror\x1b[0m: ]]> <b>bold</b> | `a` \x01\uFFFE\nsecond line";

// Eight nights of two toolkits on four GPUs, in which the last two GPUs get a new driver on night 7.
class Planted : public testing::Test {
 protected:
  Planted() {
    std::string lines;
    for (int night = 1; night <= 8; ++night) {
      for (const std::string& name :
           Words{"by-driver", "by-toolkit", "confounded", "math/erf[n=1,m=2]", awkward_name}) {
        for (const char* toolkit : {"12.9", "12.10"}) {
          for (int gpu = 0; gpu < 4; ++gpu) lines += result(night, name, toolkit, gpu).dump() + '\n';
        }
      }
    }
    box.write("nights.jsonl", lines);
    const Outcome imported = box.warpcheck({"import", "nights.jsonl"});
    EXPECT_EQ(imported.exit_code, 0) << imported;
  }

  std::string text(const Words& words) const {
    const Outcome outcome = box.warpcheck(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    return outcome.output;
  }

  Rows rows(Words words) const {
    words.emplace_back("--json");
    return parse_json_lines(text(words));
  }

  Sandbox box;

 private:
  static nlohmann::json result(int night, const std::string& name, const std::string& toolkit, int gpu) {
    const bool upgraded = gpu >= 2 && night >= 7;
    const bool is_math = name.starts_with("math");
    const bool fails = (name == "by-driver" && upgraded) || (name == "by-toolkit" && toolkit == "12.10") ||
                       (name == "confounded" && gpu == 3) || (name == awkward_name && night == 8 && gpu == 0);
    const bool flakes = is_math && night == 3 && gpu == 1;
    const bool drifts = is_math && toolkit == "12.10";
    nlohmann::json row{{"run", fmt::format("night-{}", night)},
                       {"started", fmt::format("2026-03-0{}T02:00:00Z", night)},
                       {"label", "nightly"},
                       {"case_name", name},
                       {"toolkit", toolkit},
                       {"toolkit_version", toolkit + ".1"},
                       {"arch", "sm_80"},
                       {"host", gpu < 2 ? "node1" : "node2"},
                       {"device", fmt::format("GPU-{}", gpu)},
                       {"device_name", gpu == 3 ? "A30" : "A100"},
                       {"driver", upgraded ? "580.65" : "570.26"},
                       {"status", "pass"},
                       {"max_ulp", drifts ? 1 : 2},
                       {"output_hash", drifts ? "bb" : "aa"},
                       {"code_hash", toolkit},
                       {"registers", 32},
                       {"time_ms", is_math ? 2.5 : 0.5}};
    if (fails || flakes) {
      row.update({{"status", fails ? "fail" : "flaky"}, {"cause", "mismatch"}, {"detail", awkward_detail}});
    }
    return row;
  }
};

}  // namespace warpcheck::kit
