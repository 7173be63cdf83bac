#include "run/station.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace warpcheck {

Station::Station(DeviceInfo device, std::unique_ptr<Worker> first, Station* sibling)
    : device_(std::move(device)),
      siblings_(sibling != nullptr ? sibling->siblings_ : std::make_shared<std::vector<Station*>>()) {
  siblings_->push_back(this);
  // An exclusive GPU takes one worker at a time, so the other drivers wait for their turn.
  if (sibling != nullptr && device_.is_exclusive) return;
  worker_ = std::move(first);
  opening_ = std::async(std::launch::async, [this] { open_device(); });
}

void Station::open_device() {
  const bool has_rested = std::exchange(needs_check_, false) && worker_;
  if (!worker_) worker_ = std::make_unique<Worker>(device_);
  Health health = worker_->open(device_);
  // Under MPS a fault ends the contexts of other processes too, so only a new process can condemn the GPU.
  health.is_busy |= has_rested && !health.complaint.empty();
  // An exclusive GPU is refused until its last process has ended, and an MPS server while it recovers from a fault.
  for (const auto deadline = deadline_after(Seconds(60)); health.is_busy && Clock::now() < deadline;) {
    worker_.reset();
    sleep_interruptibly(Seconds(0.25));
    worker_ = std::make_unique<Worker>(device_);
    health = worker_->open(device_);
  }
  if (!ecc_errors_) ecc_errors_ = health.ecc_errors;
  if (health.complaint.empty() && health.ecc_errors > *ecc_errors_) {
    health.complaint = fmt::format("it has had {} during this run",
                                   counted(health.ecc_errors - *ecc_errors_, "uncorrected ECC error"));
  }
  if (health.complaint.empty()) return;
  worker_.reset();
  resting_.reset();
  loss_ = Verdict::unknown(
      Cause::device_lost,
      fmt::format("{} ({}) is set aside{}: {}", device_.id, device_.name,
                  device_.driver_name.empty() ? "" : " under driver " + device_.driver_name, health.complaint));
}

std::optional<Verdict> Station::ensure_worker() {
  if (opening_.valid()) opening_.get();
  if ((worker_ && !needs_check_) || loss_) return loss_;
  if (device_.is_exclusive) release_device();
  open_device();
  return loss_;
}

void Station::stop_worker() {
  if (opening_.valid()) opening_.get();
  worker_.reset();
  resting_.reset();
}

void Station::change_worker() {
  // On the CPU a kernel can damage its process, which is also quick to start.
  if (device_.is_cpu() || device_.is_exclusive) return stop_worker();
  // A worker that has just taken over has not met the failure.
  if (!needs_check_) std::swap(worker_, resting_);
  needs_check_ = true;
}

void Station::expect_only_programs() {
  if (!opening_.valid()) return;
  opening_ = std::async(std::launch::async, [this, opening = std::move(opening_)]() mutable {
    opening.get();
    worker_.reset();
  });
}

std::optional<Verdict> Station::release_device() {
  for (Station* sibling : *siblings_) sibling->stop_worker();
  return loss_;
}

Attempt Station::execute(const SharedModule& module, Execution execution) {
  if (auto lost = ensure_worker()) return Attempt::of(std::move(*lost));
  // A large case may need the memory that the other worker keeps.
  if (total_bytes(execution.data) > device_.memory / 8) resting_.reset();
  Attempt attempt = worker_->execute(module, std::move(execution));
  if (attempt.spoiled) {
    worker_ = std::exchange(resting_, nullptr);
    needs_check_ = true;
  }
  return attempt;
}

}  // namespace warpcheck
