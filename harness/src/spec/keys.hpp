// The keys of each map in a case or a config. A test checks that the JSON Schemas and the manual match these lists.
#pragma once

#include <string>
#include <vector>

namespace warpcheck::keys {

using List = std::vector<std::string>;

inline List joined(List first, const List& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline const List sources{"source", "files", "flags"};
inline const List reference = joined(sources, {"run"});
inline const List kernel_case_only{"buffers", "symbols", "expect", "reference", "deterministic"};
inline const List case_file =
    joined(joined(sources, kernel_case_only),
           {"description", "tags", "archs", "params", "launch", "expect_error", "expect_build_error", "program",
            "limits", "requires", "known", "incompatible", "timeout", "repeat", "seed", "timed"});
inline const List value_source{"values", "fill", "random", "file", "expr", "code"};
inline const List datum = joined({"type", "count"}, value_source);
inline const List tolerance{"ulp", "abs", "rel", "nmse"};
inline const List expectation = joined(joined(value_source, tolerance), {"golden", "check", "where", "ignore"});
inline const List launch{"kernel", "block", "grid", "threads", "args", "shared", "cluster", "cooperative", "times"};
inline const List launch_group{"times", "launch"};
inline const List tensor_map{"tensor_map", "box", "swizzle"};
inline const List texture{"texture", "channels", "filter", "address", "normalized", "as_float"};
inline const List program_without_cmake{"command",        "build",  "args",           "data",   "exit_code",
                                        "skip_exit_code", "stdout", "stdout_matches", "reports"};
inline const List program =
    joined(program_without_cmake, {"cmake", "env", "never_prints", "allow_cuda_errors", "parallel", "gpus", "jit"});
inline const List allowed_errors{"test", "errors"};
inline const List cmake{"source",  "folder", "preset",        "executables", "options",
                        "targets", "tests",  "exclude_tests", "labels",      "exclude_labels"};
inline const List limits{"registers", "spill_bytes"};
inline const List condition{"toolkit", "driver", "cc", "arch", "device", "library", "params"};
inline const List requirement = joined(condition, {"gpus"});
inline const List known = joined(condition, {"why", "cause", "test"});

inline const List config{"cases",     "toolkits", "archs",         "devices", "drivers",      "database", "pool",
                         "keep_days", "slurm",    "build_timeout", "known",   "incompatible", "timeout",  "flags"};
inline const List config_known = joined(known, {"case"});
inline const List toolkit{"name", "path", "version", "host_compiler", "flags"};
inline const List slurm{"partition", "nodes", "folder", "options", "pending_timeout"};

}  // namespace warpcheck::keys
