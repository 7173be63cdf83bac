#include "gpus/station.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace warpcheck {

void Station::open_ahead(std::unique_ptr<Worker> first) {
  worker_ = std::move(first);
  opening_ = std::async(std::launch::async, [this] { open_device(); });
}

void Station::open_device() {
  const bool has_rested = std::exchange(needs_check_, false) && worker_;
  if (!worker_) worker_ = std::make_unique<Worker>(device_);
  Health health = worker_->open(device_);
  // Under MPS a fault ends the contexts of other processes too, so only a new process can condemn the GPU.
  health.is_busy |= has_rested && !health.complaint.empty();
  while (waits_out(health.is_busy)) {
    worker_.reset();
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
  if (device_.is_exclusive) stop_worker();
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

// An exclusive GPU is refused until its last process has ended, and an MPS server while it recovers from a fault.
bool Station::waits_out(bool is_refused, Seconds limit) {
  refused_since_ = is_refused ? std::optional(refused_since_.value_or(Clock::now())) : std::nullopt;
  if (!refused_since_ || Clock::now() - *refused_since_ >= std::min(limit, Seconds(60))) return false;
  sleep_interruptibly(Seconds(0.25));
  return true;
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
