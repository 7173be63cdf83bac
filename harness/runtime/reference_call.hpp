// This is the interface through which warpcheck calls a compiled reference. Existing bundles hold code built against
// it, so fields may only be added at the end of the struct.
#pragma once

namespace warpcheck {

struct ReferenceCall {
  const void* const* data;  // the initial contents of each datum of the case that the code names
  const long long* counts;
  const void* got;
  void* out;  // the result for element `first` is written at the start of this buffer
  long long first;
  long long last;
  int cuda_arch;
};

using ReferenceFunction = void (*)(const ReferenceCall*);

}  // namespace warpcheck
