#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "gpus/station.hpp"
#include "model/config.hpp"
#include "plan/device_choice.hpp"

namespace warpcheck {

// The workers on one device, and who holds it.
struct Card {
  std::mutex mutex;
  std::condition_variable freed;
  std::deque<Station> stations;  // one for each driver
  std::list<Station> idle_spares;
  std::list<Station> leased_spares;
  bool is_leased = false;
  bool is_wanted_whole = false;
};

// The right to use a device, which the destructor gives back.
class Lease {
 public:
  Station& station() const { return *station_; }
  // Stops all the device's workers, so that another process has it to itself. The lease must be for the whole GPU.
  // Returns the device_lost error if the device has been set aside.
  std::optional<Verdict> clear_gpu() const;
  // See Station::ensure_worker().
  std::optional<Verdict> check_health() const;

 private:
  friend class GpuPool;
  Lease(Card& card, Station& station, std::function<void()> give_back);

  Card* card_;
  std::shared_ptr<Station> station_;
  std::vector<Lease> partners_;
};

enum class Needs { worker, whole_gpu };

// The one owner of this host's chosen devices. Any thread may ask it for a lease.
class GpuPool {
 public:
  // Makes a pool of devices that are known already. Each is opened when it is first used.
  explicit GpuPool(const std::vector<DeviceInfo>& devices = {});
  // Returns once the devices are known, while their contexts are still being created. A driver error is recorded in
  // choice().gaps instead of being thrown. Devices and drivers that the selection leaves open are the config's.
  GpuPool(const Config& config, const Selection& selection);

  // A GPU is here once for each driver.
  const DeviceChoice& choice() const { return choice_; }

  // Waits for the device. Its drivers take turns, so that none disturbs another's times.
  Lease acquire(const DeviceInfo& device, Needs needs);
  // Waits for the whole of each of these GPUs.
  Lease acquire(const DeviceInfo& device, std::vector<const DeviceInfo*> partners);
  // Waits for one of at most `most` further workers, which may run beside the device's own. Returns nullopt if the
  // device has no room for one, or if somebody needs the whole of it.
  std::optional<Lease> acquire_spare(const DeviceInfo& device, std::size_t most);
  void stop_spares();
  // See Station::expect_only_programs(). Call this before any lease is taken.
  void expect_only_programs();

 private:
  void add_devices(const DeviceInfo& driver, std::unique_ptr<Worker> scout, const Selection& selection);

  DeviceChoice choice_;
  std::map<std::string, Card> cards_;
};

// Returns the words of --driver, or else the config's. Throws an InputError if one can be no driver.
std::vector<std::string> drivers_chosen(const Config& config, const Selection& selection);

}  // namespace warpcheck
