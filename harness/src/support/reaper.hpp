#pragma once

#include <sys/types.h>

namespace warpcheck {

// A small process outlives this one and kills the process groups that are still listed when it dies, even by SIGKILL.
// PR_SET_PDEATHSIG would reach neither grandchildren, such as nvcc's, nor outlast the thread that started the child.
void reap_on_death(pid_t group);
void forget_group(pid_t group);

}  // namespace warpcheck
