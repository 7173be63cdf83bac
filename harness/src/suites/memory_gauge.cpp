#include "suites/memory_gauge.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "device/nvml.hpp"

namespace warpcheck {

MemoryGauge::MemoryGauge(const std::string& gpu)
    : reading_(open_file(folder_ / "reading", O_RDWR | O_CREAT)),
      child_({{own_executable(), "gauge", gpu}}, {{STDOUT_FILENO, reading_.get()}}) {}

double MemoryGauge::taken() const {
  double part = 0;
  return pread(reading_.get(), &part, sizeof part, 0) == sizeof part ? part : 0;
}

int serve_as_gauge(const std::string& gpu) {
  for (double most = 1; const auto bytes = free_memory(gpu); std::this_thread::sleep_for(Seconds(0.05))) {
    most = std::max(most, static_cast<double>(*bytes));
    const double taken = 1 - static_cast<double>(*bytes) / most;
    write_at(STDOUT_FILENO, 0, std::as_bytes(std::span(&taken, 1)), "the reading");
  }
  return 0;
}

}  // namespace warpcheck
