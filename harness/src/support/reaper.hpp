#pragma once

#include <sys/types.h>

namespace warpcheck {

// Registers a process group with the reaper, a small process that kills every registered group when this process dies,
// even by SIGKILL. PR_SET_PDEATHSIG would not do: it misses grandchildren, such as nvcc's, and it fires as soon as the
// thread that started the child ends.
void reap_on_death(pid_t group);
void forget_group(pid_t group);

}  // namespace warpcheck
