#pragma once

#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"
#include "toolchain/host_compiler.hpp"

namespace warpcheck {

// The build cache, timeout and host compiler that all the builds of a run share.
class Compilers {
 public:
  Compilers(const Cache& cache, Seconds timeout) : builds(cache), timeout(timeout) {}

  // Returns the compiler for references and the CPU run. It is located on first use, because running a bundle needs no
  // compiler.
  const HostCompiler& host() {
    return host_.get(0, [&] { return default_host_compiler(builds); });
  }

  BuildCache builds;
  const Seconds timeout;
  std::vector<fs::path> outputs;  // what the run itself writes, which is no input of a project's build

 private:
  Memo<int, HostCompiler> host_;
};

}  // namespace warpcheck
