// How warpcheck calls a compiled reference. Bundles hold code built against this, so it may only grow at its end.
#pragma once

namespace warpcheck {

struct ReferenceCall {
  const void* const* data;  // the initial contents of each datum of the case that the code names
  const long long* counts;
  const void* got;
  void* out;  // element `first` goes at its start
  long long first;
  long long last;
  int cuda_arch;
};

using ReferenceFunction = void (*)(const ReferenceCall*);

}  // namespace warpcheck
