// Holds the JSON Schemas and the manual to the keys that the readers take.
#include <nlohmann/json.hpp>

#include "spec/keys.hpp"
#include "spec/scratch.hpp"

namespace warpcheck {
namespace {

using testing::UnorderedElementsAreArray;

std::string project_file(const std::string& name) { return read_file(fs::path(WARPCHECK_SOURCE_DIR) / name); }

nlohmann::json schema_of(const std::string& kind) {
  return nlohmann::json::parse(project_file("results-schema/" + kind + ".schema.json"));
}

void expect_in_step(const std::string& kind, const std::string& manual, const std::map<std::string, keys::List>& maps) {
  const nlohmann::json schema = schema_of(kind);
  for (const auto& [name, keys] : maps) {
    const nlohmann::json& map = name.empty() ? schema : schema.at("definitions").at(name);
    Names described;
    for (const auto& property : map.at("properties").items()) described.push_back(property.key());
    EXPECT_THAT(described, UnorderedElementsAreArray(keys)) << name;
    EXPECT_EQ(map.at("additionalProperties"), false) << name;
    for (const std::string& key : keys)
      EXPECT_TRUE(contains(manual, "`" + key + "`")) << key << " is not in the manual";
  }
  EXPECT_THAT(schema.at("definitions").at("cause").at("enum").get<Names>(),
              UnorderedElementsAreArray(failure_cause_names()));
}

TEST(Schema, OfACaseHasTheKeysAndTypesOfTheReader) {
  expect_in_step("case", project_file("docs/cases.md"),
                 {{"", keys::case_file},
                  {"reference", keys::reference},
                  {"launch_group", keys::launch_group},
                  {"datum", keys::datum},
                  {"expectation", keys::expectation},
                  {"launch", keys::launch},
                  {"program", keys::program},
                  {"cmake", keys::cmake},
                  {"allowed_errors", keys::allowed_errors},
                  {"limits", keys::limits},
                  {"condition", keys::requirement},
                  {"known", keys::known}});
  EXPECT_THAT(schema_of("case").at("definitions").at("type").at("enum").get<Names>(),
              UnorderedElementsAreArray(element_type_names()));
}

TEST(Schema, OfAConfigHasTheKeysOfTheReader) {
  expect_in_step(
      "config", project_file("docs/running.md") + project_file("docs/cases.md"),
      {{"", keys::config}, {"toolkit", keys::toolkit}, {"slurm", keys::slurm}, {"known", keys::config_known}});
}

TEST(ExampleConfigs, HaveNoMistakes) {
  int examples = 0;
  for (const auto& entry : fs::directory_iterator(fs::path(WARPCHECK_SOURCE_DIR) / "configs")) {
    if (entry.path().extension() != ".yaml") continue;
    EXPECT_NO_THROW(load_config(entry.path()));
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace warpcheck
