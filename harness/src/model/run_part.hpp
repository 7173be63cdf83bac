#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/device_info.hpp"

namespace warpcheck {

enum class RunState { running, complete, interrupted };

// One of the jobs that share a run's tests under --shard.
struct Shard {
  unsigned number = 1;
  unsigned count = 1;
  std::string times;  // a digest of how --times has placed the tests
};

// What a run was asked to check, by its flags or else by the config. An empty set stands for the default. The words are
// only ever compared with those of another run.
struct Scope {
  std::set<std::string> cases;  // names and tags
  std::set<std::string> tests;  // names, and arguments for the framework
  std::set<std::string> toolkits;
  std::set<std::string> archs;
  std::set<std::string> devices;
  std::set<std::string> excluded_devices;
  std::set<std::string> drivers;

  auto operator<=>(const Scope&) const = default;
};

using Packages = std::map<std::string, std::string>;  // versions by name

// Where the commit of a run stands in its repository.
struct CommitPlace {
  // Seconds since 1970, and a thousandth for each commit of its line in that second. It is 0 if git was not at hand.
  double time = 0;
  std::set<std::string> branches;  // whose newest commit it is
};

// The web pages of a run, where its CI service has told them.
struct RunLinks {
  std::string job;
  std::string commit;
};

// One host's share of a run. Hosts that use the same run id each add a part.
struct RunPart {
  struct UsedToolkit {
    std::string name;
    std::string version;
    std::string host_compiler;  // its name and version
    std::vector<std::string> flags;
  };
  std::string run;
  std::string started;
  std::string label;
  std::string revision;
  CommitPlace commit;
  RunLinks links;
  std::string host;
  std::string command;  // "run" or "build"
  std::string warpcheck_version;
  std::string plan_hash;  // of the cases and the matrix; resuming requires the same hash

  std::vector<UsedToolkit> toolkits;
  std::vector<DeviceInfo> devices;  // only the fields that a result also has are stored
  std::map<std::string, int> pool;  // the number of GPUs that each host must provide

  // The toolkits and targets that the user named, each of which must check something.
  std::vector<std::string> named_toolkits;
  std::vector<std::string> named_targets;
  std::vector<std::string> chosen;  // the arguments that narrowed the config, for people; empty for a whole run
  Scope scope;
  Shard shard;
  bool is_spread = false;
  // These GPUs, by Slot::place(), may have no result of their own, since they shared their work with others.
  std::set<std::string> sharing_gpus;
  std::string sanitizer_tool;
  std::string reruns;                            // the run whose failures this one repeats
  std::uint64_t lanes = 0;                       // how many were planned
  std::map<std::string, std::uint64_t> results;  // how many were written, by Slot::place()
  std::vector<std::string> ended_suites;         // see LaneKey::text(); --resume has nothing to add to these
  RunState state = RunState::running;
  std::vector<std::string> gaps;  // descriptions of lost coverage: "toolkit 12.4 is not installed"
  // What the programs and tests have loaded, by TestId::instance and then by Result::toolkit. Several versions of one
  // package are joined by ", ".
  std::map<std::string, std::map<std::string, Packages>> packages;
};

inline constexpr auto scope_axes = std::to_array<std::pair<const char*, std::set<std::string> Scope::*>>(
    {{"cases", &Scope::cases},
     {"tests", &Scope::tests},
     {"toolkits", &Scope::toolkits},
     {"archs", &Scope::archs},
     {"devices", &Scope::devices},
     {"excluded_devices", &Scope::excluded_devices},
     {"drivers", &Scope::drivers}});

}  // namespace warpcheck
