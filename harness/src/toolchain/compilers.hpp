#pragma once

#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"
#include "toolchain/host_compiler.hpp"

namespace warpcheck {

// What every build of a run shares.
class Compilers {
 public:
  Compilers(const Cache& cache, Seconds timeout) : builds(cache), timeout(timeout) {}

  // For references and the CPU run. It is looked for on first use, since a bundle needs none.
  const HostCompiler& host() {
    return host_.get(0, [&] { return default_host_compiler(builds); });
  }

  BuildCache builds;
  const Seconds timeout;

 private:
  Memo<int, HostCompiler> host_;
};

}  // namespace warpcheck
