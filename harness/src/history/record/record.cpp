#include "history/record/record.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

#include "history/record/result_fields.hpp"
#include "support/enum_names.hpp"
#include "support/errors.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

constexpr auto run_state_names = enum_names<RunState>(
    {{RunState::running, "running"}, {RunState::complete, "complete"}, {RunState::interrupted, "interrupted"}});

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

using Json = nlohmann::ordered_json;

// Calls `visit` with each key of a part's line that is one field as it stands.
void for_each_key(auto& part, const auto& visit) {
  visit("run", part.run);
  visit("started", part.started);
  visit("label", part.label);
  visit("revision", part.revision);
  visit("commit_time", part.commit.time);
  visit("branches", part.commit.branches);
  visit("job_url", part.links.job);
  visit("commit_url", part.links.commit);
  visit("host", part.host);
  visit("command", part.command);
  visit("warpcheck_version", part.warpcheck_version);
  visit("plan_hash", part.plan_hash);
  visit("pool", part.pool);
  visit("named_toolkits", part.named_toolkits);
  visit("named_targets", part.named_targets);
  visit("reruns", part.reruns);
  visit("chosen", part.chosen);
  visit("shard_times", part.shard.times);
  visit("sharing_gpus", part.sharing_gpus);
  visit("sanitize", part.sanitizer_tool);
  visit("lanes", part.lanes);
  visit("results", part.results);
  visit("ended_suites", part.ended_suites);
  visit("packages", part.packages);
  visit("gaps", part.gaps);
}

void for_each_device_key(auto& device, const auto& visit) {
  visit("id", device.id);
  visit("name", device.name);
  visit("driver", device.driver);
  visit("kernel_driver", device.kernel_driver);
  visit("driver_name", device.driver_name);
}

auto reader_of(const Json& object) {
  return [&](const char* key, auto& value) {
    if (object.contains(key) && !object.at(key).is_null()) object.at(key).get_to(value);
  };
}

auto writer_to(Json& object) {
  return [&](const char* key, const Json& value) { object[key] = value == "" ? Json() : value; };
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

RunPart run_part_from(const Json& object) {
  RunPart part;
  const auto read = reader_of(object);
  for_each_key(part, read);
  read("shard", part.shard.number);
  read("shards", part.shard.count);
  read("spread", part.is_spread);
  if (object.contains("scope")) {
    for (const auto& [name, axis] : scope_axes) reader_of(object.at("scope"))(name, part.scope.*axis);
  } else {
    for (const std::string& word : part.chosen) add_old_argument(word, part.scope);
  }
  for (const Json& entry : object.value("toolkits", Json::array())) {
    part.toolkits.push_back({entry.value("name", ""), entry.value("version", ""), entry.value("host_compiler", "")});
    reader_of(entry)("flags", part.toolkits.back().flags);
  }
  for (const Json& entry : object.value("devices", Json::array())) {
    for_each_device_key(part.devices.emplace_back(), reader_of(entry));
    std::string cc;
    reader_of(entry)("cc", cc);
    part.devices.back().cc = cc_from_text(cc);
  }
  const auto state = run_state_names.find(object.at("state").get<std::string>());
  if (!state) throw InputError("'state' must be running, complete or interrupted");
  part.state = *state;
  return part;
}

}  // namespace

std::string_view name_of(RunState state) { return run_state_names.of(state); }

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
  Json line;
  for_each_key(part, writer_to(line));
  line.update({{"state", name_of(part.state)},
               {"shard", part.shard.count > 1 ? Json(part.shard.number) : Json()},
               {"shards", part.shard.count > 1 ? Json(part.shard.count) : Json()},
               {"spread", part.is_spread ? Json(true) : Json()},
               {"scope", Json::object()},
               {"toolkits", Json::array()},
               {"devices", Json::array()}});
  for (const auto& [name, axis] : scope_axes) {
    if (!(part.scope.*axis).empty()) line["scope"][name] = part.scope.*axis;
  }
  for (const auto& [name, version, compiler, flags] : part.toolkits)
    line["toolkits"].push_back({{"name", name}, {"version", version}, {"host_compiler", compiler}, {"flags", flags}});
  for (const DeviceInfo& device : part.devices) {
    const auto write = writer_to(line["devices"].emplace_back());
    for_each_device_key(device, write);
    write("cc", device.cc_text());
  }
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

RunPart parse_run_part(std::string_view line) {
  // Copying a JSON value is recursive, so the depth is limited to protect the stack.
  const auto refuse_depth = [](int depth, auto /*event*/, const auto& /*value*/) {
    if (depth > 8) throw InputError("this line about a run is nested too deeply");
    return true;
  };
  try {
    return run_part_from(Json::parse(line, refuse_depth));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("this line about a run is malformed:{}", what.substr(what.find(']') + 1)));
  }
}

}  // namespace warpcheck
