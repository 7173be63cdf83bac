#include "history/record/record.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

#include "history/record/result_fields.hpp"
#include "support/errors.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

constexpr auto run_state_names = std::to_array<std::string_view>({"running", "complete", "interrupted"});

struct FieldWriter {
  rapidjson::Writer<rapidjson::StringBuffer>& json;

  void operator()(std::string_view text) const {
    if (text.empty()) {
      json.Null();
    } else if (is_valid_utf8(text)) {
      json.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
    } else {
      (*this)(valid_utf8(text));
    }
  }
  void operator()(Status status) const { (*this)(name_of(status)); }
  void operator()(Cause cause) const { (*this)(name_of(cause)); }
  void operator()(const std::optional<std::int64_t>& number) const { number ? json.Int64(*number) : json.Null(); }
  void operator()(const std::optional<double>& number) const {
    number&& std::isfinite(*number) ? json.Double(*number) : json.Null();
  }
};

template <class Value>
void read_key(const nlohmann::ordered_json& object, const char* key, Value& value) {
  if (object.contains(key) && !object.at(key).is_null()) object.at(key).get_to(value);
}

// Format versions 1 and 2 have only a run's arguments, and not its scope.
void add_old_argument(const std::string& word, Scope& scope) {
  static const std::map<std::string, std::set<std::string> Scope::*> flags{
      {"--toolkit", &Scope::toolkits}, {"--arch", &Scope::archs},
      {"--device", &Scope::devices},   {"--exclude-device", &Scope::excluded_devices},
      {"--driver", &Scope::drivers},   {"--failed", &Scope::tests}};
  const auto flag = flags.find(word.substr(0, word.find('=')));
  if (flag != flags.end()) {
    (scope.*flag->second).insert(word.substr(word.find('=') + 1));
  } else {
    (TestId::of(word).test.empty() ? scope.cases : scope.tests).insert(word);
  }
}

RunPart run_part_from(const nlohmann::ordered_json& object) {
  RunPart part;
  object.at("run").get_to(part.run);
  object.at("started").get_to(part.started);
  read_key(object, "label", part.label);
  read_key(object, "revision", part.revision);
  read_key(object, "host", part.host);
  read_key(object, "command", part.command);
  read_key(object, "warpcheck_version", part.warpcheck_version);
  read_key(object, "plan_hash", part.plan_hash);
  read_key(object, "pool", part.pool);
  read_key(object, "named_toolkits", part.named_toolkits);
  read_key(object, "named_targets", part.named_targets);
  read_key(object, "reruns", part.reruns);
  read_key(object, "chosen", part.chosen);
  if (object.contains("scope")) {
    for (const auto& [name, axis] : scope_axes) read_key(object.at("scope"), name, part.scope.*axis);
  } else {
    for (const std::string& word : part.chosen) add_old_argument(word, part.scope);
  }
  read_key(object, "shard", part.shard.number);
  read_key(object, "shards", part.shard.count);
  read_key(object, "shard_times", part.shard.times);
  read_key(object, "spread", part.is_spread);
  read_key(object, "sharing_gpus", part.sharing_gpus);
  read_key(object, "sanitize", part.sanitizer_tool);
  read_key(object, "lanes", part.lanes);
  read_key(object, "results", part.results);
  read_key(object, "ended_suites", part.ended_suites);
  read_key(object, "gaps", part.gaps);
  read_key(object, "packages", part.packages);
  for (const auto& entry : object.value("toolkits", nlohmann::ordered_json::array())) {
    auto& toolkit = part.toolkits.emplace_back();
    read_key(entry, "name", toolkit.name);
    read_key(entry, "version", toolkit.version);
    read_key(entry, "host_compiler", toolkit.host_compiler);
    read_key(entry, "flags", toolkit.flags);
  }
  for (const auto& entry : object.value("devices", nlohmann::ordered_json::array())) {
    auto& device = part.devices.emplace_back();
    read_key(entry, "id", device.id);
    read_key(entry, "name", device.name);
    std::string cc;
    read_key(entry, "cc", cc);
    device.cc = cc_from_text(cc);
    read_key(entry, "driver", device.driver);
    read_key(entry, "kernel_driver", device.kernel_driver);
    read_key(entry, "driver_name", device.driver_name);
  }
  const auto state = std::ranges::find(run_state_names, object.at("state").get<std::string>());
  if (state == run_state_names.end()) throw InputError("'state' must be running, complete or interrupted");
  part.state = static_cast<RunState>(state - run_state_names.begin());
  return part;
}

}  // namespace

std::string_view name_of(RunState state) { return run_state_names.at(static_cast<std::size_t>(state)); }

std::string record_line(const Result& result) {
  rapidjson::StringBuffer buffer(nullptr, 1024);
  rapidjson::Writer json(buffer);
  json.StartObject();
  for (const ResultField& field : result_fields) {
    if (field.name == "output" && result.output.empty()) continue;
    json.Key(field.name.data(), static_cast<rapidjson::SizeType>(field.name.size()));
    std::visit([&](auto member) { FieldWriter{json}(result.*member); }, field.member);
  }
  json.EndObject();
  buffer.Put('\n');
  return {buffer.GetString(), buffer.GetSize()};
}

std::string record_line(const RunPart& part) {
  using Json = nlohmann::ordered_json;
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  auto toolkits = Json::array();
  for (const auto& [name, version, host_compiler, flags] : part.toolkits) {
    toolkits.push_back({{"name", name}, {"version", version}, {"host_compiler", host_compiler}, {"flags", flags}});
  }
  auto devices = Json::array();
  for (const DeviceInfo& device : part.devices) {
    devices.push_back({{"id", device.id},
                       {"name", text(device.name)},
                       {"cc", text(device.cc_text())},
                       {"driver", text(device.driver)},
                       {"kernel_driver", text(device.kernel_driver)},
                       {"driver_name", text(device.driver_name)}});
  }
  auto scope = Json::object();
  for (const auto& [name, axis] : scope_axes) {
    if (!(part.scope.*axis).empty()) scope[name] = part.scope.*axis;
  }
  const Json line{{"run", part.run},
                  {"started", part.started},
                  {"label", text(part.label)},
                  {"revision", text(part.revision)},
                  {"host", text(part.host)},
                  {"state", name_of(part.state)},
                  {"command", text(part.command)},
                  {"warpcheck_version", text(part.warpcheck_version)},
                  {"plan_hash", text(part.plan_hash)},
                  {"toolkits", toolkits},
                  {"devices", devices},
                  {"pool", part.pool},
                  {"named_toolkits", part.named_toolkits},
                  {"named_targets", part.named_targets},
                  {"reruns", text(part.reruns)},
                  {"chosen", part.chosen},
                  {"scope", scope},
                  {"shard", part.shard.count > 1 ? Json(part.shard.number) : Json()},
                  {"shards", part.shard.count > 1 ? Json(part.shard.count) : Json()},
                  {"shard_times", text(part.shard.times)},
                  {"spread", part.is_spread ? Json(true) : Json()},
                  {"sharing_gpus", part.sharing_gpus},
                  {"sanitize", text(part.sanitizer_tool)},
                  {"lanes", part.lanes},
                  {"results", part.results},
                  {"ended_suites", part.ended_suites},
                  {"packages", part.packages.empty() ? Json() : Json(part.packages)},
                  {"gaps", part.gaps}};
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

RunPart parse_run_part(std::string_view line) {
  // Copying a JSON value is recursive, so the depth is limited to protect the stack.
  const auto refuse_depth = [](int depth, auto /*event*/, const auto& /*value*/) {
    if (depth > 8) throw InputError("this line about a run is nested too deeply");
    return true;
  };
  try {
    return run_part_from(nlohmann::ordered_json::parse(line, refuse_depth));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("this line about a run is malformed:{}", what.substr(what.find(']') + 1)));
  }
}

}  // namespace warpcheck
