#include "lifecycle/run_links.hpp"

#include "support/system.hpp"

namespace warpcheck {

RunLinks links_from_ci_variables(std::string_view revision) {
  const auto value = [](const char* name) { return environment_variable(name).value_or(""); };
  // The cases may come from a bundle or from another checkout than the job's own.
  const auto commit_link = [&](const std::string& commits, const std::string& commit) {
    return !commit.empty() && revision.starts_with(commit) ? commits + commit : "";
  };
  if (const auto run = environment_variable("GITHUB_RUN_ID")) {
    const std::string project = value("GITHUB_SERVER_URL") + "/" + value("GITHUB_REPOSITORY");
    return {project + "/actions/runs/" + *run, commit_link(project + "/commit/", value("GITHUB_SHA"))};
  }
  if (const auto job = environment_variable("CI_JOB_URL"))
    return {*job, commit_link(value("CI_PROJECT_URL") + "/-/commit/", value("CI_COMMIT_SHA"))};
  return {value("BUILD_URL")};
}

}  // namespace warpcheck
